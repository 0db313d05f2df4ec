"""Punctuation repair, and splitting into paragraphs, sentences and words."""
