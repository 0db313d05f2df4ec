"""Files that are not plain text, and the text that a reader sees in them."""
