"""RST-Recursive, ParSeq and their ensembles."""
