"""The shipped scorer: its network, and how it is trained."""
