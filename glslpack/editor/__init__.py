"""Answers an editor's requests, with no protocol. A `Span` here holds a real path."""
