"""The formatter. It works on tokens, changes only white space, and proves that."""

from glslpack.format.errors import FormatError
from glslpack.format.formatter import Edit, format_bytes, format_edits, format_string, format_text
from glslpack.format.indent import Indent, indent_for

__all__ = [
    "Edit",
    "FormatError",
    "Indent",
    "format_bytes",
    "format_edits",
    "format_string",
    "format_text",
    "indent_for",
]
