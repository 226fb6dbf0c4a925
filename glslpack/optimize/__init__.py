"""Shaking and minifying."""
