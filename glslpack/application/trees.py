"""Parses JavaScript, TypeScript and HTML with tree-sitter."""

import functools
import re
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal, Protocol

from glslpack.application import web_trees

if TYPE_CHECKING:
    import tree_sitter

Grammar = Literal["tsx", "typescript", "html"]

# The grammar refuses a bare `&` in JSX's text. A `|` in its place parses there and in code alike.
_AMPERSAND_IN_PROSE = re.compile(r"(?<=\s)&(?=\s)")
_NOT_ASCII = re.compile(r"[^\x00-\x7f]")


class Node(Protocol):
    """The part of tree-sitter's node that glslpack uses. Its offsets count characters."""

    @property
    def type(self) -> str: ...

    @property
    def start_byte(self) -> int: ...

    @property
    def end_byte(self) -> int: ...

    @property
    def has_error(self) -> bool: ...

    @property
    def named_children(self) -> Sequence["Node"]: ...

    def child_by_field_name(self, name: str, /) -> "Node | None": ...


def parse(text: str, grammar: Grammar) -> Node:
    """The root of the text's tree. What does not parse is in nodes of the type ERROR."""
    if grammar == "tsx":
        text = _AMPERSAND_IN_PROSE.sub("|", text)
    if sys.platform == "emscripten":
        return web_trees.parse(as_ascii(text), grammar)
    return _parser(grammar).parse(as_ascii(text).encode()).root_node


def grammar_of(path: str) -> Grammar:
    """The grammar for a script. All but plain TypeScript may have JSX."""
    return "typescript" if path.lower().endswith((".ts", ".mts", ".cts")) else "tsx"


def nodes_at(node: Node, offset: int) -> list[Node]:
    """The nodes that hold an offset, the innermost first."""
    nodes = [node]
    while inner := [n for n in nodes[0].named_children if n.start_byte <= offset < n.end_byte]:
        nodes.insert(0, inner[0])
    return nodes


def as_ascii(text: str) -> str:
    """The text with a letter or a space for each non-ASCII character, so that offsets agree."""
    return _NOT_ASCII.sub(lambda other: " " if other[0].isspace() else "x", text)


@functools.cache
def _parser(grammar: Grammar) -> "tree_sitter.Parser":
    import tree_sitter
    import tree_sitter_html
    import tree_sitter_typescript

    languages = {
        "tsx": tree_sitter_typescript.language_tsx,
        "typescript": tree_sitter_typescript.language_typescript,
        "html": tree_sitter_html.language,
    }
    return tree_sitter.Parser(tree_sitter.Language(languages[grammar]()))
