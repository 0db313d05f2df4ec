"""Linear models over a frozen pretrained encoder."""
