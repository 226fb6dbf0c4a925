"""The formatter. It works on tokens, changes only white space, and proves that."""

from glslpack.format.errors import FormatError
from glslpack.format.formatter import (
    TextEdit,
    format_bytes,
    format_edits,
    format_string,
    format_text,
)
from glslpack.format.indent import Indent, indent_for

__all__ = [
    "FormatError",
    "Indent",
    "TextEdit",
    "format_bytes",
    "format_edits",
    "format_string",
    "format_text",
    "indent_for",
]
