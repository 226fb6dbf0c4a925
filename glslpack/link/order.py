"""Repairs the order of adjacent includes, where a chunk uses a name that a later one defines."""

import itertools
import re
from collections.abc import Iterator, Mapping, Sequence, Set

from glslpack.link.bundle import Bundle
from glslpack.semantics.builtins import PRECISIONS
from glslpack.source.files import Source
from glslpack.syntax.free_names import free_names
from glslpack.syntax.outline import Directive, Piece
from glslpack.syntax.unit import Item, TranslationUnit

_FLOATS = re.compile(r"\b(?:float|vec[234]|mat[234x]+)\s+\w")
_MAX_ANSWERS = 64
_answers: dict[object, list[set[str] | None]] = {}


def in_dependency_order(
    source: Source, needs: Mapping[Directive, Set[Directive]]
) -> Sequence[Piece]:
    """The source's pieces, with each include after those that it needs."""
    if not needs or needs.keys().isdisjoint(source.runs):
        return source.pieces
    moved: dict[Piece, Piece] = {}
    for include, run in source.runs.items():
        if include is run[0]:
            moved.update(zip(run, _sorted_run(run, needs), strict=True))
    return [moved.get(piece, piece) for piece in source.pieces]


def _sorted_run(run: list[Directive], needs: Mapping[Directive, Set[Directive]]) -> list[Directive]:
    done: dict[Directive, None] = {}
    entered: set[Directive] = set()
    pending = run[::-1]
    while pending:
        include = pending[-1]
        if include in entered:
            done.setdefault(pending.pop())
            continue
        entered.add(include)
        needed = [each for each in needs.get(include, ()) if each not in entered]
        pending += sorted(needed, key=lambda each: -each.line)
    return list(done)


def unmet_needs(bundle: Bundle) -> Iterator[tuple[Directive, Directive]]:
    """Pairs of includes in one run, of which the first needs the second to come before it."""
    if all(len(run) < 2 for source in bundle.sources for run in source.runs.values()):
        return
    unit = bundle.unit
    defined_at = _definition_lines(unit)
    end = _end_of_chunks(bundle)
    last_defined = {name: lines[-1] for name, lines in defined_at.items() if lines[0] < end}

    def pairs(name: str, line: int) -> list[tuple[Directive, Directive]]:
        later = [each for each in defined_at[name] if each > line]
        return [pair for each in later if (pair := _includes_apart(bundle, line, each))]

    # Comparing names is cheap and rarely finds anything; only then is a declaration parsed.
    suspects: dict[Item, dict[str, list[tuple[Directive, Directive]]]] = {}
    items = list(itertools.takewhile(lambda each: each.line < end, unit.items))
    for item in items:
        for name in sorted(item.declaration.names & last_defined.keys()):
            if last_defined[name] > item.last_line and (found := pairs(name, item.first_line)):
                suspects.setdefault(item, {})[name] = found
    free = _free_names(unit, items, list(suspects)) if suspects else []
    for (item, candidates), unknown in zip(suspects.items(), free, strict=True):
        if unknown is None:
            unknown = {name for name in candidates if defined_at[name][0] > item.last_line}
        for name in sorted(unknown & candidates.keys()):
            is_overloaded = any(each.declaration.function for each in unit.definers.get(name, ()))
            yield from candidates[name] if is_overloaded else candidates[name][:1]
    if (lines := _float_before_precision(unit, items)) and (
        pair := _includes_apart(bundle, *lines)
    ):
        yield pair
    for name, line in _undefined_in_conditions(unit):
        if name in defined_at and defined_at[name][0] > line:
            yield from pairs(name, line)[:1]


def _free_names(
    unit: TranslationUnit, items: list[Item], wanted: list[Item]
) -> list[set[str] | None]:
    """For each wanted item; None if it does not parse. Many entries ask the same question."""
    texts = tuple(item.declaration.text.strip() for item in items)
    question = (unit.version, texts, tuple(item.declaration for item in wanted))
    if question not in _answers:
        if len(_answers) >= _MAX_ANSWERS:
            _answers.clear()
        trees = unit.resolve(wanted)
        _answers[question] = [
            free_names(trees[item], unit.version) if item in trees else None for item in wanted
        ]
    return _answers[question]


def _end_of_chunks(bundle: Bundle) -> int:
    """The line from which on there is only the entry's own text."""
    places = zip(bundle.first_lines, bundle.parts, strict=True)
    ends = (first + part.piece.text.count("\n") for first, part in places if part.inclusion.parent)
    return max(ends, default=0)


def _definition_lines(unit: TranslationUnit) -> dict[str, list[int]]:
    lines = {name: [item.last_line for item in items] for name, items in unit.definers.items()}
    for directive, line in unit.directives:
        if directive.name == "define":
            lines[directive.subject] = sorted([*lines.get(directive.subject, ()), line])
    return lines


def _float_before_precision(unit: TranslationUnit, items: list[Item]) -> tuple[int, int] | None:
    """The lines of a float that needs a default precision, and of the statement that gives one."""
    use = None
    for item in items if unit.version.es and unit.stage == "frag" else ():
        names = item.declaration.names
        if names >= {"precision", "float"} and not item.declaration.function:
            return (use, item.first_line) if use else None
        if not use and names.isdisjoint(PRECISIONS) and _FLOATS.search(item.declaration.text):
            use = item.first_line
    return None


def _undefined_in_conditions(unit: TranslationUnit) -> Iterator[tuple[str, int]]:
    """ES refuses an undefined name in `#if`, where desktop GLSL reads it as 0."""
    for directive, line in unit.directives:
        is_certainly_read = not any(word in directive.argument for word in ("defined", "&&", "||"))
        if unit.version.es and directive.name == "if" and is_certainly_read:
            yield from ((name, line) for name in sorted(directive.names))


def _includes_apart(
    bundle: Bundle, use: int, definition: int
) -> tuple[Directive, Directive] | None:
    """The two includes of one run that lead to these two lines, if there are such."""
    chains = [list(bundle.origin(line)[0].ancestry())[::-1] for line in (use, definition)]
    for user, definer in zip(*chains, strict=False):
        if user is not definer and user.parent and user.via and definer.via:
            runs = user.parent.source.runs
            return (user.via, definer.via) if runs[user.via] is runs[definer.via] else None
    return None
