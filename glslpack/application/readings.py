"""The readings of a program: its texts under each way to settle the application's choices."""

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
    """Twice `most` choices between shaders, and for each up to `most` choices inside them."""
    between = _ways(stages, decisions, True, has_entry_point)
    for _, outer in itertools.islice(between, 2 * most):
        ways = list(itertools.islice(_ways(stages, outer, True), most + 1))
        # Where there are too many, those with nearly all conditions true, or false, will do.
        if len(ways) > most:
            half = most // 2
            ways[half:] = itertools.islice(_ways(stages, outer, False), half)
        for values, _ in ways:
            yield tuple(value if isinstance(value, Text) else None for value in values)


def table_readings(tables: Sequence[Value], decisions: Decisions) -> Iterator[dict[str, Value]]:
    """The fields of some objects, joined, under up to `MAX_READINGS` ways to settle them."""
    for objects, outer in itertools.islice(_ways(tables, decisions, True), MAX_READINGS):
        records = (table for table in objects if isinstance(table, Record))
        fields = {name: value for record in records for name, value in record.fields.items()}
        for values, _ in itertools.islice(_ways([*fields.values()], outer, True), MAX_READINGS):
            yield dict(zip(fields, values, strict=True))


def first_reading(text: Text) -> Text:
    """A string as it is if all its conditions hold."""
    return settled(text, lambda _: True)


def _ways(
    values: Sequence[Value],
    given: Decisions,
    preferred: bool,
    matters: Callable[[Choice], bool] = lambda _: True,
) -> Iterator[tuple[list[Value], Decisions]]:
    """The values under each way to decide the choices that matter, depth first, with that way."""
    made: dict[str, bool] = {}

    def decide(choice: Choice) -> bool | None:
        outcome = given.get(choice.condition, made.get(choice.condition))
        is_new = outcome is None and matters(choice)
        return made.setdefault(choice.condition, preferred) if is_new else outcome

    while True:
        yield [_settled(value, decide) for value in values], {**given, **made}
        # The last choice that has not yet gone the other way does so now.
        untried = [condition for condition, outcome in made.items() if outcome == preferred]
        if not untried:
            return
        while made.popitem()[0] != untried[-1]:
            pass
        made[untried[-1]] = not preferred


def _settled(value: Value, decide: Decide) -> Value:
    value = chosen(value, decide)
    return settled(value, decide) if isinstance(value, Text) else value
