"""Finds a name in the application's code, and classifies each occurrence, for the editor."""

import ast
import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from glslpack.application.python import extent_of, parse_python
from glslpack.application.trees import Grammar, grammar_of, nodes_at, parse
from glslpack.application.values import Site
from glslpack.diagnostics import Span
from glslpack.source.code_files import MARKUP_SUFFIXES, is_python_file
from glslpack.source.files import Source

Role = Literal["property", "shorthand", "string", "variable", "prose", "unparsed"]
"""A shorthand, as in `{ uTime }`, is a property and a variable. Prose includes comments."""

_ROLES: dict[str, Role] = {
    "property_identifier": "property",
    "shorthand_property_identifier": "shorthand",
    "shorthand_property_identifier_pattern": "shorthand",
    **dict.fromkeys(("string", "template_string", "regex"), "string"),
    **dict.fromkeys(("comment", "jsx_text", "import_statement"), "prose"),
    **dict.fromkeys(("identifier", "type_identifier", "private_property_identifier"), "variable"),
}
_NAMES_OF_ELEMENTS = ("id", "class", "for", "style", "src", "href")


class CodeWord(NamedTuple):
    """One occurrence of the name. Its span has the file's real path."""

    span: Span
    role: Role
    is_quoted: bool
    """Whether it is a whole string."""


def code_words(file: Source, name: str) -> list[CodeWord]:
    """Returns each occurrence of a name, as a whole word, in a code file."""
    text, path = file.text, file.path.lower()
    found = list(re.finditer(rf"(?:(?<![\w$])|(?<=\\[nt])){name}(?![\w$])", text))
    starts = [word.start() for word in found]
    if not found:
        return []
    if is_python_file(path):
        roles = _in_python(file, starts, name)
    elif path.endswith(MARKUP_SUFFIXES):
        roles = _in_page(text, starts)
    else:
        roles = _in_script(text, starts, grammar_of(path))
    return [
        CodeWord(Site(file, word.span()).span, role, _is_quoted(word))
        for word, role in zip(found, roles, strict=True)
    ]


def _is_quoted(word: re.Match[str]) -> bool:
    before, after = word.string[: word.start()][-1:], word.string[word.end() :][:1]
    return before == after and before in ("'", '"', "`")


def _in_script(text: str, offsets: list[int], grammar: Grammar) -> Iterator[Role]:
    root = parse(text, grammar)
    for offset in offsets:
        kinds = [node.type for node in nodes_at(root, offset)]
        role: Role = next((_ROLES[kind] for kind in kinds[:2] if kind in _ROLES), "variable")
        if "import_statement" in kinds:
            role = "prose"
        yield "unparsed" if "ERROR" in kinds and role == "variable" else role


def _in_page(text: str, offsets: list[int]) -> Iterator[Role]:
    root = parse(text, "html")
    for offset in offsets:
        nodes = {node.type: node for node in reversed(nodes_at(root, offset))}
        if "script_element" in nodes and (code := nodes.get("raw_text")):
            script = text[code.start_byte : code.end_byte]
            yield from _in_script(script, [offset - code.start_byte], "tsx")
        elif attribute := nodes.get("attribute"):
            # A component's attributes are code.
            key = text[attribute.start_byte : attribute.end_byte].partition("=")[0]
            yield "prose" if key in _NAMES_OF_ELEMENTS else "string"
        else:
            is_member = text[:offset].endswith((".", '["', "['"))
            is_text = "comment" in nodes or "style_element" in nodes or not is_member
            yield "prose" if is_text else "property"


def _in_python(file: Source, offsets: list[int], name: str) -> Iterator[Role]:
    try:
        nodes = list(ast.walk(parse_python(file.text)))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        for _ in offsets:
            yield "unparsed"
        return

    def extent(node: ast.expr | ast.keyword) -> range:
        return range(*extent_of(node, file.line_index))

    docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
    texts = (n for n in nodes if isinstance(n, ast.Constant) and n not in docstrings)
    strings = [extent(n) for n in texts if isinstance(n.value, str | bytes)]
    keys = {extent(n).start for n in nodes if isinstance(n, ast.keyword) and n.arg == name}
    members = (n for n in nodes if isinstance(n, ast.Attribute) and n.attr == name)
    keys |= {extent(member).stop - len(name) for member in members}
    variables = {extent(n).start for n in nodes if isinstance(n, ast.Name) and n.id == name}
    for offset in offsets:
        if offset in keys or offset in variables:
            yield "property" if offset in keys else "variable"
        else:
            yield "string" if any(offset in string for string in strings) else "prose"
