"""The roles of tokens, which decide the white space around them.

These are plain constants, since looking up an enum's member is slow for a loop over tokens.
"""

from typing import NewType

Role = NewType("Role", str)

WORD = Role("word")
KEYWORD = Role("keyword")
"""A word such as `if` or `return`, after which an operand begins."""
OPEN = Role("(")
CLOSE = Role(")")
HEADER_END = Role("header's end")
"""The `)` of `if (...)` and its like."""
BEGIN = Role("{")
END = Role("}")
SEPARATOR = Role(",")
"""A comma, a semicolon, or the colon of a label."""
DOT = Role(".")
BINARY = Role("binary")
PREFIX = Role("prefix")
POSTFIX = Role("postfix")
COMMENT = Role("comment")

OPENING = frozenset({OPEN, BEGIN})
CLOSING = frozenset({CLOSE, HEADER_END, END})
