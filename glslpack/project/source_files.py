"""Finds the shader files that are the user's to change: entries and chunks alike."""

import functools
import os
from collections.abc import Iterator, Sequence

from glslpack.output.record import is_output
from glslpack.output.results import Skipped
from glslpack.project.entries import CHUNK_SUFFIXES, EntryFinder, is_named_like_chunk
from glslpack.project.libraries import folders_of, is_library
from glslpack.project.listing import Listings, is_named_like_shader
from glslpack.project.programs import Entry
from glslpack.project.session import Session
from glslpack.source.file_paths import is_within
from glslpack.source.packages import is_package_root, is_packaged


def source_files(session: Session, inputs: Sequence[str]) -> tuple[list[Entry], list[Skipped]]:
    """The shader files that `check` finds among the inputs, and what is passed over, with why.

    Raises GlslpackError for a path that does not exist.
    """
    settings, graph = session.settings, session.graph
    finder, listings = EntryFinder(settings, graph), Listings(settings, graph)
    searched = list(filter(settings.is_searched, inputs))
    named = [finder.existing(path) for path in inputs if path not in searched]
    found = finder.unread(searched, set())
    found += _further_chunks(session, [*found, *named * (not settings.paths)], searched)
    entries = functools.cache(lambda: [file.path for file in found if graph.has_main(file.path)])

    @functools.cache
    def is_copied(folder: str) -> bool:
        # Finding the entries takes time, and few folders are marked.
        return is_package_root(folder) and is_library(entries(), folder)

    files, skipped = dict[str, Entry](), dict[str, str]()
    for file in found:
        if library := next(filter(is_copied, folders_of(file)), None):
            skipped[settings.display(library)] = "it is a library; name that folder to format it"
        else:
            files[file.path] = file
    for file in named:
        is_chunk = file.name.lower().endswith(CHUNK_SUFFIXES)
        is_shader = is_named_like_shader(file.name) or settings.is_shader_file(file.name)
        if not (is_chunk or (is_shader and listings.is_glsl(file))):
            skipped[file.name] = "it is not a GLSL file"
        elif settings.excludes(file.name):
            skipped[file.name] = "it is excluded"
        elif is_output(file.path):
            skipped[file.name] = "a build wrote it"
        else:
            files[file.path] = file
    return [*files.values()], [Skipped(*pair) for pair in skipped.items()]


def _further_chunks(
    session: Session, files: Sequence[Entry], folders: Sequence[str]
) -> Iterator[Entry]:
    """The included chunks that a search passes over, or that lie outside the config's entries."""
    settings, graph, root = session.settings, session.graph, session.resolver.root
    is_configured = settings.takes_configured_entries
    starts = [root] if is_configured else settings.starts((*folders,))
    # Following includes takes time, and few files name such a chunk.
    users = (
        f for f in files if is_configured or any(s in graph.text(f.path) for s in CHUNK_SUFFIXES)
    )
    for path in sorted(graph.reach(file.path for file in users)):
        name, start = settings.display(path), next((s for s in starts if is_within(path, s)), None)
        if (
            start
            and is_named_like_chunk(name)
            and not (settings.excludes(name) or is_packaged(path, start, root))
        ):
            yield Entry(name, path, os.path.basename(path))
