"""The compiled training engine: the modules' arithmetic, one document per step."""
