"""The rewrites, one per module. docs/optimizing.md shows each with its before and after."""
