"""What an editor asks about a project, with no protocol. A `Span` here holds a real path."""
