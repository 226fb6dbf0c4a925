"""Unrolls the loops that three.js would."""

import functools
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

from glslpack.hosts.adapter import Origin
from glslpack.syntax.outline import Directive, OutlinePiece, outline

_INDEX = re.compile(r"(?<=\[)\s*i\s*(?=\])|UNROLLED_LOOP_INDEX")
# By the pragma above a loop, the text that ends it. Releases before r115 have only the second.
_ENDS = {"unroll_loop_start": "unroll_loop_end", "unroll_loop": "}"}
# More iterations than this would show no new fault.
_MAX_ITERATIONS = 64


def with_loops_unrolled(
    pieces: Iterable[tuple[OutlinePiece, Origin]],
    patterns: Sequence[re.Pattern[str]],
    counts: Mapping[str, str | None],
) -> Iterator[tuple[OutlinePiece, Origin]]:
    """The pieces with each loop that matches a pattern unrolled. `counts` has the named bounds."""
    loop: list[tuple[OutlinePiece, Origin]] = []
    end = None
    for piece, origin in pieces:
        if not end and isinstance(piece, Directive) and piece.name == "pragma":
            end = _ENDS.get(piece.subject)
        if not end:
            yield piece, origin
            continue
        loop.append((piece, origin))
        if end in piece.text:
            yield from _unrolled(loop, patterns, counts)
            loop, end = [], None
    yield from loop


def _unrolled(
    loop: list[tuple[OutlinePiece, Origin]],
    patterns: Sequence[re.Pattern[str]],
    counts: Mapping[str, str | None],
) -> Iterator[tuple[OutlinePiece, Origin]]:
    text = "".join(piece.text for piece, _ in loop)
    match = next(filter(None, (pattern.match(text) for pattern in patterns)), None)
    bounds = [counts.get(bound) or bound for bound in match.group(1, 2)] if match else []
    if not (match and all(bound.isdecimal() and len(bound) < 9 for bound in bounds)):
        yield from loop
        return
    pragma, origin = loop[0]

    def at(offset: int, code: str) -> Iterator[tuple[OutlinePiece, Origin]]:
        *above, head = text[:offset].split("\n")
        placed = " " * len(head) + code.removesuffix("\n") + "\n"
        return ((piece, origin) for piece in outline(placed, pragma.line + len(above)))

    for index in range(*map(int, bounds))[:_MAX_ITERATIONS]:
        yield from at(match.start(3), _INDEX.sub(functools.partial(_numbered, index), match[3]))
    yield from at(match.end(), text[match.end() :])


def _numbered(index: int, match: re.Match[str]) -> str:
    """The index, padded so that later code keeps its place, unless it is inside a name."""
    after = match.string[match.end() : match.end() + 1]
    return str(index).ljust(0 if after.isalnum() or after == "_" else len(match[0]))
