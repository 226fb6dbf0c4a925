"""The formatter. It works on tokens, changes only white space, and proves that."""

from glslpack.format.errors import FormatError
from glslpack.format.formatter import TextEdit, format_edits, format_text
from glslpack.format.indent import Indent, indent_for

__all__ = ["FormatError", "Indent", "TextEdit", "format_edits", "format_text", "indent_for"]
