"""One module a rewrite. docs/optimizing.md shows each with its before and after."""
