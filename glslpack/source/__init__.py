"""Source files: finding, reading and caching them, and following their includes."""
