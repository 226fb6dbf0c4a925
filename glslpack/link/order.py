"""Repairs the order of adjacent includes, where a chunk uses a name that a later one defines."""

import itertools
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from glslpack.link.bundle import Bundle, BundlePart
from glslpack.semantics.types import declares_float
from glslpack.source.files import Inclusion, Source
from glslpack.syntax.memos import memo
from glslpack.syntax.outline import CodeLines, Directive, OutlinePiece
from glslpack.syntax.qualifiers import PRECISIONS
from glslpack.syntax.unit import TranslationUnit, UnitItem

if TYPE_CHECKING:
    from glslpack.semantics.resolved import ResolvedItem

# An include whose chunk uses a name, and one in the same run whose chunk defines it.
_Need = tuple[Inclusion, Inclusion]


def in_dependency_order(
    source: Source, needs: Mapping[Directive, Set[Directive]]
) -> Sequence[OutlinePiece]:
    """The source's pieces, with each include after those that it needs."""
    if not needs or needs.keys().isdisjoint(source.runs):
        return source.pieces
    moved: dict[OutlinePiece, OutlinePiece] = {}
    for include, run in source.runs.items():
        if include is run[0]:
            moved.update(zip(run, _sorted_run(run, needs), strict=True))
    return [moved.get(piece, piece) for piece in source.pieces]


def _sorted_run(run: list[Directive], needs: Mapping[Directive, Set[Directive]]) -> list[Directive]:
    """A run of includes in stable topological order. A cycle is broken where it closes."""
    done: dict[Directive, None] = {}
    entered: set[Directive] = set()
    pending = run[::-1]
    while pending:
        include = pending[-1]
        if include in entered:
            done.setdefault(pending.pop())
            continue
        entered.add(include)
        needed = [other for other in needs.get(include, ()) if other not in entered]
        pending += sorted(needed, key=lambda other: -other.line)
    return list(done)


def unmet_needs(bundle: Bundle) -> list[tuple[Directive, Directive]]:
    """Pairs of includes in one run, of which the first needs the second to come before it."""
    if all(len(run) < 2 for source in bundle.sources for run in source.runs.values()):
        return []
    head = _head(bundle)
    vias = [inclusion.via for inclusion in head.inclusions]
    pairs = ((vias[user], vias[definer]) for user, definer in _needs_by_number(head))
    return [(user, definer) for user, definer in pairs if user and definer]


@dataclass(unsafe_hash=True, repr=False)
class _Head:
    """A bundle up to the end of its last chunk, as a cache key: equal heads have equal needs."""

    code: tuple[tuple[int, object], ...]
    """For each part, the number of its inclusion, and its text."""
    nesting: tuple[tuple[int, int] | None, ...]
    """For each inclusion, the numbers of its parent and of its run."""
    stage: str
    has_host_precision: bool
    bundle: Bundle = field(compare=False)
    inclusions: list[Inclusion] = field(compare=False)


def _head(bundle: Bundle) -> _Head:
    parts = bundle.parts[: _head_length(bundle.parts)]
    used = dict.fromkeys(part.inclusion for part in parts)
    inclusions = list(dict.fromkeys(outer for inclusion in used for outer in inclusion.ancestry()))
    numbers = {inclusion: number for number, inclusion in enumerate(inclusions)}
    runs: dict[Directive, int] = {}
    nesting = tuple(
        (numbers[chunk.parent], runs.setdefault(chunk.parent.source.runs[chunk.via][0], len(runs)))
        if chunk.parent and chunk.via
        else None
        for chunk in inclusions
    )
    code = tuple((numbers[part.inclusion], _compared_text(part)) for part in parts)
    return _Head(code, nesting, bundle.stage, bundle.has_host_precision, bundle, inclusions)


def _head_length(parts: Sequence[BundlePart]) -> int:
    """The number of parts up to the end of the last chunk; all, if that is inside a declaration."""
    end = len(parts)
    while end and not parts[end - 1].inclusion.parent:
        end -= 1
    pieces = (part.piece for part in parts[:end][::-1] if part.is_live)
    last = next(
        (code.plain for code in pieces if isinstance(code, CodeLines) and not code.is_blank), ";"
    )
    is_closed = end < len(parts) and not parts[end].depth and last.rstrip().endswith((";", "}"))
    return end if is_closed else len(parts)


def _compared_text(part: BundlePart) -> object:
    """The text by which a part is compared. The entry's comments, which always differ, are cut."""
    if isinstance(part.piece, CodeLines) and not part.inclusion.parent:
        return tuple(part.piece.plain.split())
    return part.piece.text


@memo(maxsize=64)
def _needs_by_number(head: _Head) -> tuple[tuple[int, int], ...]:
    """The needs of a head, as indexes into its `inclusions`."""
    number = head.inclusions.index
    return tuple((number(user), number(definer)) for user, definer in _find_needs(head.bundle))


def _find_needs(bundle: Bundle) -> Iterator[_Need]:
    unit = bundle.unit
    defined_at = _definition_lines(unit)
    end = _end_of_chunks(bundle)
    last_defined = {name: lines[-1] for name, lines in defined_at.items() if lines[0] < end}

    def pairs(name: str, line: int) -> list[_Need]:
        later = [at for at in defined_at[name] if at > line]
        return [pair for at in later if (pair := _sibling_includes(bundle, line, at))]

    # Comparing names is cheap and rarely finds anything; only then is a declaration parsed.
    suspects: dict[UnitItem, dict[str, list[_Need]]] = {}
    items = list(itertools.takewhile(lambda top: top.line < end, unit.items))
    for item in items:
        for name in sorted(item.declaration.names & last_defined.keys()):
            if last_defined[name] > item.last_line and (needs := pairs(name, item.first_line)):
                suspects.setdefault(item, {})[name] = needs
    parsed = _parsed(unit, suspects) if suspects else {}
    for item, candidates in suspects.items():
        if item in parsed:
            unknown = parsed[item].free_names()
        else:
            unknown = {name for name in candidates if defined_at[name][0] > item.last_line}
        for name in sorted(unknown & candidates.keys()):
            is_overloaded = any(other.declaration.function for other in unit.definers.get(name, ()))
            yield from candidates[name] if is_overloaded else candidates[name][:1]
    lines = None if bundle.has_host_precision else _float_before_precision(unit, items)
    if lines and (pair := _sibling_includes(bundle, *lines)):
        yield pair
    for name, line in _undefined_in_conditions(unit):
        if name in defined_at and defined_at[name][0] > line:
            yield from pairs(name, line)[:1]


def _parsed(unit: TranslationUnit, items: Iterable[UnitItem]) -> dict[UnitItem, "ResolvedItem"]:
    from glslpack.semantics.resolved import ResolvedUnit

    return ResolvedUnit(unit).parsed(items)


def _end_of_chunks(bundle: Bundle) -> int:
    """The first line after the last included chunk."""
    places = zip(bundle.first_lines, bundle.parts, strict=True)
    ends = (first + part.piece.text.count("\n") for first, part in places if part.inclusion.parent)
    return max(ends, default=0)


def _definition_lines(unit: TranslationUnit) -> dict[str, list[int]]:
    lines = {name: [item.last_line for item in items] for name, items in unit.definers.items()}
    for name, definitions in unit.macros.items():
        lines[name] = sorted([*lines.get(name, ()), *(macro.line for macro in definitions)])
    return lines


def _float_before_precision(unit: TranslationUnit, items: list[UnitItem]) -> tuple[int, int] | None:
    """The lines of a float that needs a default precision, and of the statement that gives one."""
    use = None
    for item in items if unit.version.es and unit.stage == "frag" else ():
        names = item.declaration.names
        if item.declaration.sets_precision and "float" in names:
            return (use, item.first_line) if use else None
        if not use and names.isdisjoint(PRECISIONS) and declares_float(item.declaration.text):
            use = item.first_line
    return None


def _undefined_in_conditions(unit: TranslationUnit) -> Iterator[tuple[str, int]]:
    """The names that `#if` needs defined: ES refuses an undefined one, desktop GLSL reads 0."""
    for directive, line in unit.directives:
        is_certainly_read = not any(word in directive.argument for word in ("defined", "&&", "||"))
        if unit.version.es and directive.name == "if" and is_certainly_read:
            yield from ((name, line) for name in sorted(directive.names))


def _sibling_includes(bundle: Bundle, use: int, definition: int) -> _Need | None:
    """The two includes of one run that lead to these two lines; None if there are no such two."""
    chains = [list(bundle.origin(line)[0].ancestry())[::-1] for line in (use, definition)]
    for user, definer in zip(*chains, strict=False):
        if user is not definer and user.parent and user.via and definer.via:
            runs = user.parent.source.runs
            return (user, definer) if runs[user.via] is runs[definer.via] else None
    return None
