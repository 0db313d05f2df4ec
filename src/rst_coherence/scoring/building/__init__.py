"""Rebuilding the shipped scorer, and the figures of its model card."""
