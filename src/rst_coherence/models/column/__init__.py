"""Another system's scores, from a column of the corpus."""
