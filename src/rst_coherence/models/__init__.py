"""The two families of coherence model."""
