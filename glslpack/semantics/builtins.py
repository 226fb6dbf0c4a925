"""Reads library.toml: what is built into any version of GLSL, by name."""

import functools
import os
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from glslpack.semantics.profile import Profile
from glslpack.semantics.types import Type, numeric_type
from glslpack.syntax.language import ES_100, ES_300, STAGES, Version
from glslpack.syntax.memos import memo
from glslpack.syntax.tokens import KEYWORDS, names_in


class Builtin(NamedTuple):
    """A built-in function or variable."""

    kind: str
    """"variable", or the function's section in library.toml, such as "lookup"."""
    rows: list[tuple[str, str]]
    """A (condition, declaration) pair for each of its declarations."""
    description: str


@functools.cache
def table() -> Mapping[str, Any]:
    """The contents of library.toml."""
    with open(os.path.join(os.path.dirname(__file__), "library.toml"), "rb") as file:
        return tomllib.load(file)


@functools.cache
def builtins() -> Mapping[str, Builtin]:
    """The functions and variables of every version and extension."""
    by_name: dict[str, Builtin] = {}
    for kind, section in {**table()["functions"], "variable": table()["variables"]}.items():
        for condition, lines in section.items():
            for line in lines.splitlines():
                declaration, _, description = line.partition("  // ")
                head = declaration.partition("(")[0].partition(" =")[0].partition("[")[0]
                name = head.rpartition(" ")[2]
                rows = by_name[name].rows if name in by_name else []
                rows.append((condition, declaration))
                if description or name not in by_name:
                    by_name[name] = Builtin(kind, rows, description)
    return by_name


@functools.cache
def words(section: str) -> Mapping[str, list[str]]:
    """The words of a section such as "types", each with the conditions under which it exists."""
    conditions: dict[str, list[str]] = {}
    for condition, listed in table()[section].items():
        for word in listed.split():
            conditions.setdefault(word, []).append(condition)
    return conditions


def conditions_of(name: str) -> list[str]:
    """The conditions under which a built-in function, variable or type exists."""
    builtin = builtins().get(name)
    return [row[0] for row in builtin.rows] if builtin else words("types").get(name, [])


def builtin_members(names: Iterable[str]) -> Iterator[str]:
    """The words in the structs of these built-in variables, such as `near` of gl_DepthRange."""
    for name in {name for name in names if name.startswith("gl_") and name in builtins()}:
        for type in names_in(builtins()[name].rows[0][1]):
            yield from names_in(table()["structs"].get(type, ""))


def needs_extension(name: str, extension: str) -> bool:
    """Whether an extension brings this built-in, or changes it."""
    return any(extension in where.replace("|", " ").split() for where in conditions_of(name))


def stages_with(name: str) -> list[str]:
    """The stages that have a built-in in some version; none for any other name."""
    named = [
        {*where.replace("|", " ").split()} & {*STAGES} or STAGES for where in conditions_of(name)
    ]
    return [stage for stage in STAGES if any(stage in stages for stages in named)]


@memo(maxsize=4096)
def builtin_type(name: str) -> Type | None:
    """The type that a name stands for in any version.

    Vulkan-only types are left to `Library`: elsewhere `sampler` is a name like any other.
    """
    conditions = words("types").get(name, ())
    if all("vulkan" in condition.split() for condition in conditions):
        return None
    return numeric_type(name) or Type(name)


def function_kind(name: str) -> str | None:
    """A built-in function's section in library.toml, such as "lookup"; None for other names."""
    builtin = builtins().get(name)
    return builtin.kind if builtin and builtin.kind != "variable" else None


def is_builtin_function(name: str) -> bool:
    return function_kind(name) is not None


def version_has_function(version: Version, name: str) -> bool:
    """Whether a version may have a built-in. Outside ES 1.00 and 3.00, any counts as possible."""
    if not is_builtin_function(name) or version not in (ES_100, ES_300):
        return is_builtin_function(name)
    usual = frozenset({"GL_OES_standard_derivatives"})
    profiles = [Profile(version, stage, extensions=usual) for stage in ("vert", "frag")]
    return any(profile.meets(where) for where in conditions_of(name) for profile in profiles)


@functools.cache
def written_arguments(name: str) -> frozenset[int]:
    """The positions of a built-in function's `out` and `inout` parameters."""
    forms = (form.partition("(")[2].split(",") for _, form in builtins()[name].rows)
    return frozenset(
        position
        for parameters in forms
        for position, parameter in enumerate(parameters)
        if not {"out", "inout"}.isdisjoint(parameter.split())
    )


def is_constant_function(name: str) -> bool:
    """Whether this built-in gives a constant if its arguments are constants."""
    return function_kind(name) == "arithmetic" and not written_arguments(name)


def is_keyword(name: str) -> bool:
    """Whether the word is a keyword, a type or a reserved word in any version."""
    return name in KEYWORDS or name in words("reserved") or builtin_type(name) is not None


def is_reserved(name: str) -> bool:
    """Whether the name means something to GLSL, in any version."""
    return is_keyword(name) or name in builtins() or name.startswith(("gl_", "GL_", "__"))


def is_reserved_by_webgl(name: str) -> bool:
    """Whether WebGL forbids a name that GLSL allows."""
    return name.startswith(("webgl_", "_webgl_")) or "__" in name


def webgl_extensions(target: str, version: Version) -> frozenset[str]:
    """The extensions that a WebGL target offers for a version; empty for other targets."""
    profile = Profile(version, "frag", target)
    listed = words("extensions").items()
    return frozenset(name for name, conditions in listed if any(map(profile.meets, conditions)))


def webgl1_extensions() -> frozenset[str]:
    """The extensions that WebGL 2 does not offer to ES 1.00, since ES 3.00 has them built in."""
    return webgl_extensions("webgl1", ES_100) - webgl_extensions("webgl2", ES_100)
