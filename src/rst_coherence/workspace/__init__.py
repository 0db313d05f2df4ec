"""Making, checking and upgrading a study's folder."""
