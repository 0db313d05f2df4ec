"""`rst_coherence.evaluate` and `rst_coherence.compare`, which the commands call."""
