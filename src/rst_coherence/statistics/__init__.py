"""Metrics, intervals and comparisons. Arrays are seeds x documents throughout."""
