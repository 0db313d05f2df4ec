"""Word vectors, from GloVe or derived from the encoder."""
