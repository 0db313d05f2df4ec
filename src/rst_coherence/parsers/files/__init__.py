"""Trees made elsewhere, read from a folder."""
