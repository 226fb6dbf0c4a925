"""Entries, configuration, the cache, watching, and writing the output folder."""
