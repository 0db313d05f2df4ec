"""Pretrained networks, word vectors and encodings."""
