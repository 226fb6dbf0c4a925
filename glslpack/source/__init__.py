"""Source files, the include resolver and the include graph."""
