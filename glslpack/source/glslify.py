"""glslify's pragmas, and its module search, which is Node's with the suffixes of shaders."""

import json
import os
import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

from glslpack.syntax.outline import Directive
from glslpack.syntax.tokens import split_at_commas

SCHEME = "glslify:"
"""The prefix of an include target that is to be resolved as a glslify module."""
MANIFEST = "package.json"

_SUFFIXES = ".glsl .vert .frag .geom .vs .fs .gs .vsh .fsh .gsh .vshader .fshader .gshader".split()
_NAME = r"[A-Za-z_]\w*"
_PRAGMA = rf"(?a)glslify\s*:\s*(?:({_NAME})\s*=\s*require|(import|export))\s*\((.*)\)[\s;]*"
_PATH = r"""\s*(?:"([^"]+)"|'([^']+)'|([^"']+?))\s*"""
_BINDING = rf"(?a)\s*((?:{_NAME}\s*=\s*)+)([^=;{{}}#\s][^=;{{}}#]*)"


class Pragma(NamedTuple):
    """A `#pragma glslify:` line."""

    verb: str
    """One of "require", "import" and "export"."""
    subject: str
    """The path as it is written, or the exported name."""
    alias: str = ""
    """The name under which a required module's export is used."""
    bindings: tuple[tuple[str, str], ...] = ()
    """Names in the required module, each with the text that takes its place."""


def is_glslify(directive: Directive) -> bool:
    return directive.name == "pragma" and directive.subject == "glslify"


def parse_pragma(directive: Directive) -> Pragma | None:
    """Parses a glslify pragma. None for other directives, malformed pragmas and transforms."""
    if not (is_glslify(directive) and (match := re.fullmatch(_PRAGMA, directive.argument))):
        return None
    alias, verb, arguments = match.groups("")
    first, *others = split_at_commas(arguments)
    path = re.fullmatch(_PATH, first)
    bindings = [binding for argument in others if (binding := re.fullmatch(_BINDING, argument))]
    if not path or len(bindings) < len(others) or (verb and others):
        return None
    bound = {name: pair[2].strip() for pair in bindings for name in re.findall(_NAME, pair[1])}
    subject = path[path.lastindex or 0].strip()
    return Pragma(verb or "require", subject, alias, tuple(sorted(bound.items())))


def parse_manifest(text: str) -> dict[str, Any]:
    """The fields of a package.json; none if it is malformed."""
    try:
        fields = json.loads(text)
    except (ValueError, RecursionError):
        return {}
    return fields if isinstance(fields, dict) else {}


def module_candidates(
    path: str, beside: str, packages: Iterable[str], read: Callable[[str], dict[str, Any]]
) -> Iterator[str]:
    """The files that `require(path)` may mean, in order. `read` gives a manifest's fields."""
    is_relative = path.split("/")[0] in (".", "..") or os.path.isabs(path)
    for folder in [beside] if is_relative else packages:
        base = os.path.join(folder, path)
        yield from _with_suffixes(base)
        fields = read(os.path.normpath(os.path.join(base, MANIFEST)))
        for main in (fields.get("glslify"), fields.get("main")):
            if main and isinstance(main, str) and not main.endswith((".js", ".cjs", ".mjs")):
                yield from _with_suffixes(os.path.join(base, main))
                yield from _with_suffixes(os.path.join(base, main, "index"))[1:]
        yield from _with_suffixes(os.path.join(base, "index"))[1:]


def _with_suffixes(base: str) -> list[str]:
    return [base + suffix for suffix in ("", *_SUFFIXES)]


def foreign_transforms(manifest: dict[str, Any]) -> list[str]:
    """The transforms that a package asks glslify to run, other than glslify-import."""
    settings = manifest.get("glslify")
    listed = settings.get("transform") if isinstance(settings, dict) else None
    entries = listed if isinstance(listed, list) else [listed]
    # An entry is a name, or a list of a name and its options.
    names = (entry[0] if entry and isinstance(entry, list) else entry for entry in entries)
    return [str(name) for name in names if name and name != "glslify-import"]
