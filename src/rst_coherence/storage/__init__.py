"""Files, tables and caches."""
