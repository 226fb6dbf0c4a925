"""Tells a whole shader that another includes from a chunk that happens to hold `main`."""

from collections.abc import Sequence

from glslpack.link.linker import link
from glslpack.project.programs import Entry
from glslpack.semantics.builtins import needs_extension, webgl1_extensions
from glslpack.semantics.needs import missing_names, used_globals
from glslpack.source.graph import IncludeGraph
from glslpack.source.top_level import code_of, declared_in
from glslpack.syntax.language import split_stage


def needs_includer(entry: Entry, files: Sequence[Entry], graph: IncludeGraph) -> bool:
    """Whether one of `files` includes the entry, and gives it something that it lacks."""
    if not any(entry.path in graph.includes(file.path) for file in files):
        return False
    users = [file.path for file in files if entry.path in graph.reach([file.path])]
    if not (around := {*users, *graph.reach(users)} - {entry.path, *graph.reach([entry.path])}):
        return False
    stage = split_stage(entry.name)[1] or "frag"
    bundle = link(graph.resolver.read(entry.path), stage, graph.resolver).bundle
    missing = missing_names(bundle.unit, graph.entry_points)
    missing |= set() if bundle.stated_version else {"version"}
    unused = (extension for extension in webgl1_extensions() if not bundle.mentions(extension))
    missing |= {key for key in unused if any(needs_extension(n, key) for n in bundle.unit.names)}
    return not missing.isdisjoint(graph.entry_points.union(*map(graph.names, around)))


def is_plainly_whole(entry: Entry, graph: IncludeGraph) -> bool:
    """A quick test: the entry has a #version, no conditions, and no name from elsewhere."""
    source = graph.resolver.read(entry.path)
    kinds = {line.name for line in source.directives}
    if "version" not in kinds or "endif" in kinds:
        return False
    unknown = used_globals(code_of(source)) - {top.name for top in declared_in(source)}
    return not unknown.difference(*map(graph.names, graph.reach([entry.path])))
