"""One module an output format. Each turns plain data into text."""
