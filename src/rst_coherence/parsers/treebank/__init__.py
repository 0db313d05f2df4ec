"""Training the built-in parser on GUM, and scoring any parser against gold trees."""
