"""The config: its file, its schema, the settings that it gives, and editing it."""
