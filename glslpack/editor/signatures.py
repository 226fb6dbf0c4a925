"""Signature help: the overloads of the call that is being typed."""

from collections.abc import Sequence
from typing import NamedTuple

from glslpack.editor.cursor import Cursor
from glslpack.editor.definitions import Definition, of_builtin, of_constructor
from glslpack.editor.hover import comment_of, constructor_of
from glslpack.editor.project import Project
from glslpack.semantics.library import instances_of
from glslpack.semantics.types import Type


class Signatures(NamedTuple):
    """The overloads of a call that is being typed, each with its comment."""

    overloads: Sequence[tuple[Definition, str]]
    likeliest: int
    argument: int


def signatures(project: Project, cursor: Cursor) -> Signatures | None:
    if cursor.is_in_comment or not (call := cursor.call):
        return None
    index, path, at = project.index_at(cursor), cursor.path, cursor.at
    macro = index.macros_at(index.bundle_line(path, at[0])).get(call.name)
    in_scope = index.in_scope(path, at).get(call.name, ())
    named = [macro] if macro else [*in_scope, *of_builtin(call.name, index.library)]
    named = named or of_constructor(call.name)
    callables = (constructor_of(index, meaning) or meaning for meaning in named)
    if not (overloads := [form for form in callables if form.parameters is not None]):
        return None
    types = [index.type_at(argument, path, at) for argument in call.arguments]
    best = max(overloads, key=lambda form: _fit(form, types))
    described = [(form, comment_of(index, form)) for form in overloads]
    return Signatures(described, overloads.index(best), len(types) - 1)


def _fit(overload: Definition, types: Sequence[Type | None]) -> tuple[bool, int, int]:
    """How well an overload suits the arguments so far."""
    parameters = overload.parameters or ()
    pairs = zip(parameters, types, strict=False)
    matches = sum(str(type) in _types_of(parameter) for parameter, type in pairs)
    return len(parameters) >= len(types), matches, -len(parameters)


def _types_of(parameter: str) -> set[str]:
    """The words of a parameter, with each generic type spelt out."""
    return {name for word in parameter.split() for name in instances_of(word)}
