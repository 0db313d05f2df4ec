"""Building general-2 from labelled texts and edited prose."""
