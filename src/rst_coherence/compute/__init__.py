"""Devices, threads, workers and compiled kernels."""
