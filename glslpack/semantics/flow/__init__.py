"""Flow analysis: where control goes, which variables are written, and what pixels share."""
