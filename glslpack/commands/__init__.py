"""What the commands beyond `build` do. They return data or tell a `Reporter`, and never print."""
