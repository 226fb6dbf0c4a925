"""Finds a bundle's switches: the macros that its conditions test."""

from dataclasses import dataclass

from glslpack.link.bundle import GENERATED_PREFIX, Bundle
from glslpack.source.files import Source
from glslpack.syntax.outline import Directive
from glslpack.syntax.tokens import NAME

_TESTS = ("if", "ifdef", "ifndef", "elif")

Place = tuple[Source, int]


@dataclass(frozen=True)
class MacroSwitch:
    """A macro that a condition tests, in any branch. Not a guard, nor a macro of the driver's."""

    name: str
    test: Place
    """The first test of it."""
    definition: Place | None
    """The first live `#define` or `#undef` of it, unless an override wrote that."""
    is_on: bool
    """Whether the bundle leaves it defined."""
    is_toggle: bool
    """Whether live code tests it, nothing reads its value, and it has no `#ifndef` default."""


def list_switches(bundle: Bundle) -> list[MacroSwitch]:
    """The switches, in the order of their first tests."""
    tests: dict[str, Place] = {}
    passed_over: set[str | None] = {"defined"}
    for each, part in bundle.directives(*_TESTS):
        passed_over.add(each.guard)
        for name in NAME.findall(each.argument):
            tests.setdefault(name, (part.inclusion.source, each.line))

    definitions: dict[str, Place] = {}
    is_on: dict[str, bool] = {}
    live: set[str] = set()
    elif_names = _elif_names(bundle)
    valued = {*bundle.code_names}.union(*(_values_read(each) for each, _ in bundle.directives()))
    for each, bundle_line in bundle.unit.directives:
        if each.name in _TESTS:
            live |= each.names | elif_names.get(each, set())
        elif each.name in ("define", "undef") and (name := each.subject) in tests:
            is_on[name] = each.name == "define"
            valued |= {name} & live  # Defined after a test of it: a default.
            inclusion, line = bundle.origin(bundle_line)
            if name in inclusion.source.lines[line - 1]:
                definitions.setdefault(name, (inclusion.source, line))
    toggles = live - valued
    return [
        MacroSwitch(name, test, definitions.get(name), is_on.get(name, False), name in toggles)
        for name, test in tests.items()
        if name not in passed_over and not name.startswith(("GL_", "__", GENERATED_PREFIX))
    ]


def _elif_names(bundle: Bundle) -> dict[Directive, set[str]]:
    """For the line that opens each conditional, the names that its `#elif` lines test."""
    names: dict[Directive, set[str]] = {}
    opened: list[set[str]] = []
    for each, _ in bundle.directives(*_TESTS, "endif"):
        if each.name == "endif":
            del opened[-1:]
        elif each.name != "elif":
            opened.append(names.setdefault(each, set()))
        elif opened:
            opened[-1] |= each.names
    return names


def _values_read(directive: Directive) -> set[str]:
    """The names in a condition or a macro's body, but for the operands of `defined`."""
    if directive.name not in ("if", "elif", "define"):
        return set()
    names = NAME.findall(directive.argument)[directive.name == "define" :]
    return {name for before, name in zip(["", *names], names, strict=False) if before != "defined"}
