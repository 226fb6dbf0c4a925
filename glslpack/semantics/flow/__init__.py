"""Flow analysis: control flow, definite assignment, signs, and uniformity between pixels."""
