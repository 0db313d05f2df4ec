"""Plain stage functions: settings and paths in, files out."""
