"""The networks of the scorers that ship with the product."""
