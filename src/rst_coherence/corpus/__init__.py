"""Rated texts, read from GCDC, a table or the demonstration."""
