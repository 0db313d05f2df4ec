"""The built-in RST parser: frozen MiniLM, a learned segmenter and a learned tree builder."""
