"""Models over a frozen pretrained encoder, and simple baselines."""
