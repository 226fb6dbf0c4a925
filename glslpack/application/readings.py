"""Lists the readings of a program: its texts under each outcome of the code's conditions.

`(fog ? "#define FOG" : "") + body` has two readings, one with the macro and one without.
"""

import itertools
from collections.abc import Callable, Iterator, Sequence

from glslpack.application.strings import settled
from glslpack.application.values import (
    Choice,
    Decide,
    Decisions,
    Record,
    Text,
    Value,
    chosen,
    has_entry_point,
)

MAX_READINGS = 16

Reading = tuple[Text | None, ...]
"""A text without choices for each stage; None for one that is not a string."""


def readings(stages: Sequence[Value], decisions: Decisions, most: int) -> Iterator[Reading]:
    """Yields up to `most` readings for each of up to `2 * most` choices of whole shaders."""
    between = _outcomes(stages, decisions, True, has_entry_point)
    for _, outer in itertools.islice(between, 2 * most):
        ways = list(itertools.islice(_outcomes(stages, outer, True), most + 1))
        # If there are too many, half have most conditions true, and half have most of them false.
        if len(ways) > most:
            half = most // 2
            ways[half:] = itertools.islice(_outcomes(stages, outer, False), half)
        for values, _ in ways:
            yield tuple(value if isinstance(value, Text) else None for value in values)


def table_readings(tables: Sequence[Value], decisions: Decisions) -> Iterator[dict[str, Value]]:
    """Yields the merged fields of some objects, for a limited number of their readings."""
    for objects, outer in itertools.islice(_outcomes(tables, decisions, True), MAX_READINGS):
        records = (table for table in objects if isinstance(table, Record))
        fields = {name: value for record in records for name, value in record.fields.items()}
        for values, _ in itertools.islice(_outcomes([*fields.values()], outer, True), MAX_READINGS):
            yield dict(zip(fields, values, strict=True))


def first_reading(text: Text) -> Text:
    """A string as it is if all its conditions hold."""
    return settled(text, lambda _: True)


def _outcomes(
    values: Sequence[Value],
    given: Decisions,
    preferred: bool,
    matters: Callable[[Choice], bool] = lambda _: True,
) -> Iterator[tuple[list[Value], Decisions]]:
    """Yields the values and the decisions for each outcome of the choices that `matters` picks.

    It backtracks depth first, and tries the `preferred` outcome of each condition first.
    """
    made: dict[str, bool] = {}

    def decide(choice: Choice) -> bool | None:
        outcome = given.get(choice.condition, made.get(choice.condition))
        is_new = outcome is None and matters(choice)
        return made.setdefault(choice.condition, preferred) if is_new else outcome

    while True:
        yield [_decided(value, decide) for value in values], {**given, **made}
        # The last choice that has not yet gone the other way does so now.
        untried = [condition for condition, outcome in made.items() if outcome == preferred]
        if not untried:
            return
        while made.popitem()[0] != untried[-1]:
            pass
        made[untried[-1]] = not preferred


def _decided(value: Value, decide: Decide) -> Value:
    value = chosen(value, decide)
    return settled(value, decide) if isinstance(value, Text) else value
