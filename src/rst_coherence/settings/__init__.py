"""params.yaml: its schema, presets and editing."""
