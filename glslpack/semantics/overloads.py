"""Chooses the overloads that a call may reach, with desktop GLSL's implicit conversions."""

from collections.abc import Iterable, Sequence

from glslpack.semantics.analysis import Symbol
from glslpack.semantics.builtins import is_builtin_function
from glslpack.semantics.library import Library, overloads_anywhere
from glslpack.semantics.types import Type, types_match
from glslpack.syntax.language import VERSIONS, Version

Arguments = Sequence[Type | None]

# Each conversion, with the first desktop version that has it. 1.10 has none, but drivers differ.
_CONVERSIONS = {
    ("int", "float"): 110, ("uint", "float"): 110, ("int", "uint"): 400,
    ("int", "double"): 400, ("uint", "double"): 400, ("float", "double"): 400,
}  # fmt: skip
_LATEST = max(VERSIONS)
_EXACT = "", ""


def converts(version: Version, given: Type, wanted: Type) -> bool:
    """Whether a version converts one type to another implicitly."""
    if version.es or not (given.is_basic and wanted.is_basic):
        return False
    since = _CONVERSIONS.get((str(given.scalar), str(wanted.scalar)))
    has_shape = (given.rows, given.columns) == (wanted.rows, wanted.columns)
    return has_shape and since is not None and version.number >= since


def takes_exactly(function: Symbol, arguments: Arguments) -> bool:
    """Whether a function's parameters are known to have exactly the types of the arguments."""
    wanted = [parameter.type for parameter in function.parameters]
    return len(wanted) == len(arguments) and all(map(types_match, wanted, arguments))


def user_targets(
    overloads: Sequence[Symbol], arguments: Arguments, version: Version
) -> list[Symbol]:
    """The user's overloads that a call may reach; one, unless types or extensions leave doubt."""
    for overload in overloads:
        if takes_exactly(overload, arguments):
            return [overload]
    # An extension can bring the conversions of a later version.
    versions = (version,) if version.es else (version, _LATEST)
    return [*{best: None for rules in versions for best in _best(overloads, arguments, rules)}]


def builtin_targets(name: str, arguments: Arguments, library: Library) -> list[Symbol]:
    """The overloads of a built-in function that a call may reach."""
    overloads, version = library.overloads(name), library.profile.version
    if exact := overloads.get(tuple(arguments)):
        return [exact]
    targets = _best(overloads.values(), arguments, version)
    if is_builtin_function(name) and not library.profile.is_webgl:
        latest = version if version.es else _LATEST
        targets += _best(overloads_anywhere(name).values(), arguments, latest)
    return targets


def _best(overloads: Iterable[Symbol], arguments: Arguments, version: Version) -> list[Symbol]:
    """The overloads that accept the arguments, and that no other beats. Unknown types match all."""
    fitting = [
        (overload, steps)
        for overload in overloads
        if (steps := _conversions(overload, arguments, version)) is not None
    ]
    if any(None in steps for _, steps in fitting):
        return [overload for overload, _ in fitting]
    return [
        overload
        for overload, steps in fitting
        if not any(_beats(other, steps) and not _beats(steps, other) for _, other in fitting)
    ]


_Conversion = tuple[str | None, str | None] | None
"""The scalar types from and to which an argument is converted; None if that is not known."""


def _conversions(
    function: Symbol, arguments: Arguments, version: Version
) -> list[_Conversion] | None:
    """The conversion of each argument; None if the function cannot take the arguments."""
    if len(function.parameters) != len(arguments):
        return None
    steps: list[_Conversion] = []
    for parameter, given in zip(function.parameters, arguments, strict=True):
        wanted, matches = parameter.type, types_match(parameter.type, given)
        if matches is not False or not (given and wanted):
            steps.append(_EXACT if matches else None)
            continue
        if "out" in parameter.qualifiers:
            given, wanted = wanted, given
        if "inout" in parameter.qualifiers or not converts(version, given, wanted):
            return None
        steps.append((given.scalar, wanted.scalar))
    return steps


def _beats(first: list[_Conversion], second: list[_Conversion]) -> bool:
    """Whether `first` converts some argument better than `second`, by GLSL 4.00's ranking."""
    return any(
        ours != theirs
        and (
            ours == _EXACT
            or (ours == ("float", "double") and theirs != _EXACT)
            or (ours[1], theirs[1]) == ("float", "double")
        )
        for ours, theirs in zip(first, second, strict=True)
        if ours and theirs
    )
