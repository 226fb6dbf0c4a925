"""The engines of the commands that draw. They return data or tell a `Reporter`, and never print."""
