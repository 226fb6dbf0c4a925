"""Finds the include folders and aliases with which a project's missing includes resolve."""

import posixpath
from collections.abc import Collection

from glslpack.config.settings import Settings
from glslpack.source.folders import shader_files
from glslpack.source.graph import IncludeGraph
from glslpack.source.include_errors import ALIAS_LIKE
from glslpack.source.include_syntax import include_target, is_include


def project_files(settings: Settings, more_suffixes: tuple[str, ...] = ()) -> list[str]:
    """The shader files below the root, each as `./` and its path from there."""
    root, output = settings.real_root, settings.real_output
    paths = shader_files(root, output, more_suffixes=more_suffixes)
    return ["./" + settings.from_root(path) for path in paths]


def search_paths(
    settings: Settings, graph: IncludeGraph, entries: Collection[str]
) -> tuple[list[str], dict[str, str]]:
    """The folders and aliases, from the root, for the missing includes that just one file fits."""
    missing = {
        target
        for path in filter(graph.text, {*entries, *graph.reach(entries)})
        for line in graph.resolver.read(path).directives
        if is_include(line) and (target := include_target(line)) and "\0" not in target
        # A bare <name> is a host's chunk.
        if line.argument[:1] != "<" or not target.isidentifier()
        if not graph.resolver.find(target, path).path
    }
    suffixes = tuple({suffix for target in missing if (suffix := posixpath.splitext(target)[1])})
    files = project_files(settings, suffixes) if missing else []
    folders, aliases = set(), {}
    for target in sorted(missing):
        prefix = match[0] if (match := ALIAS_LIKE.match(target)) else ""
        prefix = "/" if target.startswith("/") else prefix  # No include folder is searched for it.
        rest = target.removeprefix(prefix).removeprefix("/")
        ends = (f"/{rest}", f"/{rest}.glsl")
        fitting = [file.removesuffix(end) for file in files for end in ends if file.endswith(end)]
        if len(fitting) == 1 and prefix:
            aliases[prefix] = posixpath.normpath(fitting[0])
        elif len(fitting) == 1:
            folders.add(posixpath.normpath(fitting[0]))
    return sorted(folders), aliases
