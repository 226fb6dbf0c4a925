"""The web page, its assets and its server."""
