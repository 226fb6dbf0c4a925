"""What code means: symbols, types, constant values, precision, effects and the interface."""
