"""Finds the chunks that serve as templates: included again with other macros, to declare more.

An unguarded chunk whose macros have changed is pasted again on trial. If the bundle then shows that
the copy adds nothing, or only repeats a definition, the next expansion leaves it out.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from glslpack.link.branches import Branches, are_exclusive
from glslpack.link.bundle import Bundle
from glslpack.source.files import Inclusion, Source
from glslpack.source.graph import reachable
from glslpack.syntax.branches import with_tests
from glslpack.syntax.declarations import Declaration
from glslpack.syntax.macros import Macro
from glslpack.syntax.memos import memo
from glslpack.syntax.outline import Directive
from glslpack.syntax.preprocessor import Preprocessor, sole_test

Instance = tuple[Directive | None, ...]
"""Identifies a copy of a template by the includes that lead to it. The first copy's is empty."""

# A declared name, with a function's parameter types.
_Signature = tuple[str, ...]
# The end of the signature of a prototype, which may be repeated.
_PROTOTYPE = ";"


@dataclass(eq=False, repr=False, slots=True)
class _Chunk:
    """A chunk as it was last included."""

    instance: Instance = ()
    branches: Branches = ()
    time: int = 0
    """How many changes to macros had been made when that copy ended."""


@dataclass(eq=False, repr=False)
class _Effect:
    """What one copy does in the bundle."""

    signatures: dict[_Signature, bool] = field(default_factory=dict)
    """What the copy declares, each with False if that takes a macro which a host injects."""
    macros_before: dict[str, Macro | None] = field(default_factory=dict)
    macros_after: dict[str, Macro | None] = field(default_factory=dict)
    redefines_macro: bool = False
    adds: bool = False
    adds_overload: bool = False
    repeats: Inclusion | None = None
    """The earlier copy, if this one defines something again."""


class Templates:
    """The copies of each top-level chunk in one expansion of an entry, and which are on trial.

    `repeats` holds the trials that earlier expansions rejected, each with the instance it repeats.
    """

    def __init__(self, repeats: dict[Instance, Instance], preprocessor: Preprocessor) -> None:
        self._repeats, self._preprocessor = repeats, preprocessor
        self._time = 0
        self._changed_at: dict[str, int] = {}
        self._bodies: dict[str, set[str]] = defaultdict(set)
        self._included: dict[Source, set[Source]] = defaultdict(set)
        self._chunks: dict[object, _Chunk] = {}
        self._instances: dict[Inclusion, Instance] = {}
        self._trials: dict[Inclusion, Instance] = {}
        """For each copy on trial, the instance before it."""

    def note_change(self, directive: Directive) -> None:
        """Takes note of a `#define` or `#undef` that has changed a macro."""
        self._time += 1
        self._changed_at[directive.subject] = self._time
        self._bodies[directive.subject] |= directive.names

    def note_include(self, source: Source, at: Inclusion) -> None:
        self._included[at.source].add(source)

    def enter(self, key: object, inclusion: Inclusion, branches: Branches) -> Instance:
        """The instance that a top-level include of a chunk stands for."""
        if (chunk := self._chunks.get(key)) is None:
            chunk = self._chunks[key] = _Chunk()
        elif not are_exclusive(branches, chunk.branches) and self._has_changed(inclusion, chunk):
            place = tuple(outer.via for outer in inclusion.ancestry())
            if place not in self._repeats:
                self._trials[inclusion] = chunk.instance
            chunk.instance = self._repeats.get(place, place)
        chunk.branches, self._instances[inclusion] = branches, chunk.instance
        return chunk.instance

    def leave(self, key: object) -> None:
        self._chunks[key].time = self._time

    def reject_repeats(self, bundle: Bundle) -> bool:
        """Adds each useless trial to `repeats`, and returns whether there was one."""
        if not (self._trials and bundle.parts):
            return False
        effects = _effects(bundle)
        _compare_copies({inclusion: effects[inclusion] for inclusion in self._instances})
        useful: set[Inclusion | None] = set()
        rejected: dict[Instance, Instance] = {}
        for inclusion, instance in reversed(self._instances.items()):
            effect = effects[inclusion]
            adds = effect.adds or inclusion in useful or effect.macros_before != effect.macros_after
            if inclusion in self._trials and (effect.repeats or effect.redefines_macro):
                # The compiler will refuse the copy. That is better than calling the wrong overload.
                adds = effect.adds_overload
            if adds:
                useful.add(inclusion.parent)
            elif inclusion in self._trials:
                copy = effect.repeats
                rejected[instance] = self._instances[copy] if copy else self._trials[inclusion]
        for instance, earlier in reversed(rejected.items()):
            self._repeats[instance] = self._repeats.get(earlier, earlier)
        return bool(rejected)

    def _has_changed(self, inclusion: Inclusion, chunk: _Chunk) -> bool:
        """Whether the chunk is unguarded, and depends on a macro that has changed since."""
        if self._is_guarded(inclusion.source):
            return False
        if _tests_own_later_macro(inclusion.source):
            return True
        if chunk.time == self._time:
            return False

        def unguarded_chunks(source: Source) -> Iterator[Source]:
            return (inner for inner in self._included[source] if not self._is_guarded(inner))

        def macros_in_body(macro: str) -> set[str]:
            return self._bodies.keys() & self._bodies[macro]

        names = (_names(source) for source in reachable([inclusion.source], unguarded_chunks))
        macros = reachable(self._bodies.keys() & frozenset().union(*names), macros_in_body)
        return any(self._changed_at[name] > chunk.time for name in macros)

    def _is_guarded(self, source: Source) -> bool:
        guards = _guards(source)
        is_defined = (self._preprocessor.state(guard) is not None for guard in guards)
        return has_pragma_once(source) or (bool(guards) and all(is_defined))


def has_pragma_once(source: Source) -> bool:
    return "once" in source.text and any(map(is_pragma_once, source.directives))


def is_pragma_once(directive: Directive) -> bool:
    return (directive.name, directive.subject) == ("pragma", "once")


@memo(maxsize=2048)
def _tests_own_later_macro(source: Source) -> bool:
    """Whether a file has a branch for a macro that it defines only further down."""
    lines = {d.subject: d.line for d in reversed(source.directives) if d.name == "define"}
    tests = {test for _, around in with_tests(source.pieces) for test in around}
    wanted = ((test, holds, *sole_test(test)) for test, holds in tests)
    return any(
        holds == is_defined and lines.get(name or "", 0) > test.line
        for test, holds, name, is_defined in wanted
    )


@memo(maxsize=2048)
def _names(source: Source) -> frozenset[str]:
    return frozenset().union(*(piece.names for piece in source.pieces))


@memo(maxsize=2048)
def _guards(source: Source) -> list[str]:
    """The macros of a file's include guards; none if some of its code is outside them."""
    guards: list[str] = []
    for piece, tests in with_tests(source.pieces):
        if any(test.directive.guard for test in tests):
            continue
        if isinstance(piece, Directive):
            guards += [piece.guard] if piece.guard else []
        elif not piece.is_blank:
            return []
    return guards


def _compare_copies(effects: dict[Inclusion, _Effect]) -> None:
    """Finds what each copy adds to the earlier copies of its file, and which one it repeats."""
    by_default: dict[tuple[str, _Signature], Inclusion] = {}
    possible: dict[tuple[str, _Signature], Inclusion] = {}
    names: set[tuple[str, str]] = set()
    for inclusion, effect in effects.items():
        path = inclusion.source.path
        for signature, is_default in effect.signatures.items():
            if earlier := (by_default if is_default else possible).get((path, signature)):
                effect.repeats = effect.repeats or (None if _PROTOTYPE in signature else earlier)
            else:
                effect.adds = True
                effect.adds_overload |= (path, signature[0]) in names
        for signature, is_default in effect.signatures.items():
            possible.setdefault((path, signature), inclusion)
            if is_default:
                by_default.setdefault((path, signature), inclusion)
                names.add((path, signature[0]))


def _effects(bundle: Bundle) -> dict[Inclusion, _Effect]:
    """What each inclusion defines by itself, by default or in another branch."""
    effects: dict[Inclusion, _Effect] = defaultdict(_Effect)
    pieces = zip(bundle.parts, bundle.unit.pieces, strict=False)
    reached = {part.inclusion for part, piece in pieces if piece.is_live}
    for unit in (bundle.with_all_branches().unit, bundle.unit):
        for item in unit.items:
            inclusion = bundle.origin(item.first_line)[0]
            is_default = unit is bundle.unit or inclusion not in reached
            effects[inclusion].signatures |= dict.fromkeys(
                _signatures(item.declaration), is_default
            )
        macros: dict[str, Macro | None] = {}
        seen: set[tuple[Inclusion, str]] = set()
        for directive, line in unit.directives:
            if directive.name in ("define", "undef"):
                inclusion, name = bundle.origin(line)[0], directive.subject
                effect, old, new = effects[inclusion], macros.get(name), directive.macro
                if (inclusion, name) not in seen:
                    seen.add((inclusion, name))
                    effect.macros_before[name] = old
                effect.redefines_macro |= unit is bundle.unit and bool(old and new and old != new)
                macros[name] = effect.macros_after[name] = new
    return effects


def _signatures(declaration: Declaration) -> list[_Signature]:
    if not declaration.function:
        return [(name,) for name in declaration.defines]
    end = () if declaration.has_body else (_PROTOTYPE,)
    return [(declaration.function, *declaration.parameter_types, *end)]
