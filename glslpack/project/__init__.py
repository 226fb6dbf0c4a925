"""A project in memory: finding its programs, planning, the cache, watching, and the `Session`."""
