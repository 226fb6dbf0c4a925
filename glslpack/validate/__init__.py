"""Decides whether a bundle compiles on its target."""
