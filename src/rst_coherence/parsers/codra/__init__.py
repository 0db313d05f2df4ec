"""CODRA (Joty et al. 2015) in a pool of containers."""
