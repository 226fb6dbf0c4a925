"""Finds a bundle's switches: the macros that its conditions test."""

from dataclasses import dataclass

from glslpack.link.bundle import GENERATED_PREFIX, TESTS, Bundle
from glslpack.source.files import Source
from glslpack.syntax.outline import Directive
from glslpack.syntax.tokens import NAME

Place = tuple[Source, int]


@dataclass(frozen=True)
class MacroSwitch:
    """A macro that a condition tests, in any branch, other than a guard or a driver's macro."""

    name: str
    test: Place
    """The first test of the macro."""
    definition: Place | None
    """The macro's first live `#define` or `#undef`, unless an override wrote that line."""
    is_on: bool
    """Whether the bundle leaves the macro defined."""
    is_toggle: bool
    """Whether live code tests it, nothing reads its value, and it has no `#ifndef` default."""


def list_switches(bundle: Bundle) -> list[MacroSwitch]:
    """The switches, in the order of their first tests."""
    tests: dict[str, Place] = {}
    excluded: set[str | None] = {"defined"}
    for directive, part in bundle.directives(*TESTS):
        excluded.add(directive.guard)
        for name in NAME.findall(directive.argument):
            tests.setdefault(name, (part.inclusion.source, directive.line))

    definitions: dict[str, Place] = {}
    is_on: dict[str, bool] = {}
    live: set[str] = set()
    elif_names = _elif_names(bundle)
    valued = {*bundle.code_names}.union(*(_values_read(d) for d, _ in bundle.directives()))
    for directive, bundle_line in bundle.unit.directives:
        if directive.name in TESTS:
            live |= directive.names | elif_names.get(directive, set())
        elif directive.name in ("define", "undef") and (name := directive.subject) in tests:
            is_on[name] = directive.name == "define"
            valued |= {name} & live  # Defined after a test of it: a default.
            inclusion, line = bundle.origin(bundle_line)
            if name in inclusion.source.lines[line - 1]:
                definitions.setdefault(name, (inclusion.source, line))
    toggles = live - valued
    return [
        MacroSwitch(name, test, definitions.get(name), is_on.get(name, False), name in toggles)
        for name, test in tests.items()
        if name not in excluded and not name.startswith(("GL_", "__", GENERATED_PREFIX))
    ]


def _elif_names(bundle: Bundle) -> dict[Directive, set[str]]:
    """For the line that opens each conditional, the names that its `#elif` lines test."""
    names: dict[Directive, set[str]] = {}
    opened: list[set[str]] = []
    for directive, _ in bundle.directives(*TESTS, "endif"):
        if directive.name == "endif":
            del opened[-1:]
        elif directive.name != "elif":
            opened.append(names.setdefault(directive, set()))
        elif opened:
            opened[-1] |= directive.names
    return names


def _values_read(directive: Directive) -> set[str]:
    """The names in a condition or a macro's body, except for the operands of `defined`."""
    if directive.name not in ("if", "elif", "define"):
        return set()
    names = NAME.findall(directive.argument)[directive.name == "define" :]
    return {name for before, name in zip(["", *names], names, strict=False) if before != "defined"}
