"""Reads the JavaScript, HTML and Python of the user's application, and never runs any of it."""
