"""The first shipped scorer. Only what scores with it is kept, and its scores never change."""
