"""What every other subpackage stands on: errors, files, tables and caches."""
