"""Parses preprocessed GLSL into the full tree."""

import contextlib
import functools
import os
import sys
import threading
from collections.abc import Iterator, Sequence, Set
from typing import TYPE_CHECKING, Any, NamedTuple

from glslpack.diagnostics import Code
from glslpack.syntax import tree
from glslpack.syntax.faults import Fault
from glslpack.syntax.memos import memo
from glslpack.syntax.origins import Extent
from glslpack.syntax.tokens import TOKEN, closing_bracket

if TYPE_CHECKING:
    from lark import Lark, Token

    from glslpack.syntax.lexer import Lexer

MAX_WEBGL_NESTING = 256
MAX_NESTING = 300
_FRAMES_NEEDED = 1000 + MAX_NESTING * 16


class ParseError(Exception):
    """The text cannot be parsed. `parse_leniently` gives the errors' places and messages."""


class _GrammarError(ParseError):
    """The grammar rejects the text."""


class NestingError(ParseError):
    """The code nests more than `MAX_NESTING` levels deep."""


class Parsed(NamedTuple):
    """The top-level declarations of a text, and its syntax errors."""

    nodes: Sequence[tree.Node]
    faults: Sequence[Fault[Extent]] = ()
    damaged: Sequence[Extent] = ()
    """For each fault, the range around it whose tree may not be what the author meant."""


_recursion_lock = threading.Lock()
_earlier_limits: list[int] = []


@contextlib.contextmanager
def deep_recursion() -> Iterator[None]:
    """Raises Python's recursion limit for a while, so that the deepest tree can be walked.

    All threads share the limit, so the last one to leave restores what the first one found.
    """
    with _recursion_lock:
        _earlier_limits.append(sys.getrecursionlimit())
        sys.setrecursionlimit(max(_earlier_limits[-1], _FRAMES_NEEDED))
    try:
        yield
    finally:
        with _recursion_lock:
            sys.setrecursionlimit(_earlier_limits.pop())


def parse(text: str) -> list[tree.Node]:
    """The top-level declarations in comment-free, macro-free text. Raises ParseError."""
    return parse_tokens(lexer().tokens(text))


def try_parse(text: str) -> list[tree.Node] | None:
    """The top-level declarations in a text; None if it does not parse."""
    try:
        return parse(text)
    except ParseError:
        return None


def parse_tokens(tokens: Sequence["Token"]) -> list[tree.Node]:
    """The top-level declarations in the lexer's tokens. Raises ParseError."""
    nodes: list[tree.Node] = _parse(tokens, "unit")
    return nodes


def parse_expression(text: str) -> tree.Expression:
    """The tree of one expression. Raises ParseError."""
    expression: tree.Expression = _parse(lexer().tokens(text), "expression")
    return expression


@memo(maxsize=4096)
def parse_leniently(text: str, types: frozenset[str] = frozenset()) -> Parsed:
    """Parses a text into trees, even if it is broken. The trees are shared: never change them.

    The grammar alone cannot tell `vec2;`, which declares nothing, from `x;`. Given the `types` in
    the text, such a declaration gets a declarator with an empty name.
    """
    try:
        if not _has_bare_type(tokens := lexer().tokens(text, types), types):
            with contextlib.suppress(_GrammarError):
                return Parsed(parse_tokens(tokens))
        from glslpack.syntax.recovery import recover

        return recover(text, types)
    except NestingError:
        return Parsed((), [nesting_fault(text, 0)], [(0, len(text))])


def nesting_fault(text: str, start: int) -> Fault[Extent]:
    """The error for a declaration that begins at `start` and nests too deep for WebGL."""
    at = next(TOKEN.finditer(text, start)).span()
    message = f"WebGL allows code to nest at most {MAX_WEBGL_NESTING} deep"
    help = "split long expressions with variables, and long chains with 'switch'"
    note = "each operator in a chain adds one level, and each 'else if' two"
    return Fault(at, Code.WEBGL_LIMIT, message, help, notes=(note,))


def _has_bare_type(tokens: list["Token"], types: Set[str]) -> bool:
    """Whether a type, with any sizes, stands right before a `;` or a `,`."""
    for index in [index for index, token in enumerate(tokens) if token in types]:
        after = index + 1
        while after < len(tokens) and tokens[after].type == "LSQB":
            after = closing_bracket(tokens, after) + 1
        if after < len(tokens) and tokens[after] in ";," and tokens[index - 2] != "precision":
            return True
    return False


def load_grammar(builder: object = None) -> "Lark":
    """The Lark parser of glsl.lark. `builder` has a method for each rule, which makes its value."""
    # Imported late: loading Lark takes longer than many a whole build that needs no tree.
    from lark import Lark
    from platformdirs import user_cache_dir

    # Lark would cache its tables in the shared temporary folder, where anyone can put a pickle.
    folder = user_cache_dir("glslpack", appauthor=False)
    with contextlib.suppress(OSError):
        os.makedirs(folder, exist_ok=True)
    return Lark.open(
        "glsl.lark",
        rel_to=__file__,
        start=["unit", "expression"],
        parser="lalr",
        lexer="basic",
        transformer=builder,
        cache=os.path.join(folder, f"grammar.{sys.implementation.cache_tag}.tables"),
    )


@functools.cache
def _parser() -> "Lark":
    from glslpack.syntax.builder import TreeBuilder

    return load_grammar(TreeBuilder())


@functools.cache
def lexer() -> "Lexer":
    """The lexer for the grammar."""
    from glslpack.syntax.lexer import Lexer

    return Lexer({terminal.pattern.value: terminal.name for terminal in _parser().terminals})


def _parse(tokens: Sequence["Token"], start: str) -> Any:
    from lark import UnexpectedInput

    parser = _parser().parse_interactive("", start)
    feed = parser.feed_token
    try:
        for token in tokens:
            feed(token)
        result = parser.feed_eof()  # type: ignore[no-untyped-call]
    except UnexpectedInput:
        raise _GrammarError from None
    nodes = result if start == "unit" else [result]
    if len(tokens) > MAX_NESTING and tree.depth(*nodes) > MAX_NESTING:  # Each level takes a token.
        raise NestingError
    return result
