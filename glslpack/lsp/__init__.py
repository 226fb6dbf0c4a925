"""The language server: `editor/` behind the Language Server Protocol."""
