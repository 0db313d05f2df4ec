"""Text to trees, behind one interface."""
