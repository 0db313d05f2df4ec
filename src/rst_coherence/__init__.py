"""Rate the coherence of a text from its rhetorical (RST) tree."""
