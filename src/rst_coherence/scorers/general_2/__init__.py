"""The scorer that reads meaning: it judges each sentence against those before it."""
