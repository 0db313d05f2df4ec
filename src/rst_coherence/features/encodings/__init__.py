"""Documents, sentences and EDUs through a frozen pretrained encoder."""
