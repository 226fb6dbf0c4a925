"""The readings of a program: its texts under each way to settle the application's choices."""

import itertools
from collections.abc import Iterator, Sequence

from glslpack.application import strings
from glslpack.application.values import Choice, Decisions, Text, Value, narrow, texts_in

MAX_READINGS = 16
_MAX_PROGRAMS = 32

Reading = tuple[Text | None, ...]
"""A text without choices for each stage; None for one that is not a string."""


def readings(stages: Sequence[Value], decisions: Decisions) -> Iterator[Reading]:
    """Every choice between shaders, and for each up to `MAX_READINGS` choices inside them."""
    settled = _settled(stages, decisions)
    for whole in itertools.islice(_ways(settled, (True, False), is_inside=False), _MAX_PROGRAMS):
        # Where there are too many, those with nearly all conditions true, or false, will do.
        ways = list(itertools.islice(_ways(whole, (True, False)), MAX_READINGS + 1))
        if len(ways) > MAX_READINGS:
            ways[MAX_READINGS // 2 :] = itertools.islice(
                _ways(whole, (False, True)), MAX_READINGS // 2
            )
        for way in ways:
            yield tuple(value if isinstance(value, Text) else None for value in way)


def _settled(values: Sequence[Value], decisions: Decisions) -> list[Value]:
    narrowed = (narrow(value, decisions) for value in values)
    return [strings.settled(v, decisions) if isinstance(v, Text) else v for v in narrowed]


def _ways(
    values: Sequence[Value], order: Sequence[bool], *, is_inside: bool = True
) -> Iterator[Sequence[Value]]:
    """Settles the choices depth first. Unless `is_inside`, only those between entry points."""
    pending: list[tuple[Sequence[Value], Decisions]] = [(values, {})]
    while pending:
        values, decisions = pending.pop()
        values = _settled(values, decisions)
        choices = (choice for value in values for choice in _choices(value))
        if choice := next((c for c in choices if is_inside or _has_entry_point(c)), None):
            ways = ({**decisions, choice.condition: outcome} for outcome in reversed(order))
            pending += [(values, way) for way in ways]
        else:
            yield values


def _choices(value: Value) -> Iterator[Choice]:
    pieces = value.pieces if isinstance(value, Text) else [value]
    return (piece for piece in pieces if isinstance(piece, Choice))


def _has_entry_point(choice: Choice) -> bool:
    return any(literal.has_entry_point for text in texts_in(choice) for literal in text.literals)
