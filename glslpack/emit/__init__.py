"""The output formats, one per module. Each turns plain data into text."""
