"""Lints: checks of code that compiles, and may draw something else on another device."""
