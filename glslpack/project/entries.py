"""Finds the entries among the files that the user named."""

import contextlib
import os
import posixpath
import re
from typing import NamedTuple

from glslpack.diagnostics import Code, Diagnostic, GlslpackError, close_match, failure
from glslpack.project.globs import matches, split_glob
from glslpack.project.settings import Settings
from glslpack.source.files import MAX_FILE_BYTES
from glslpack.source.graph import IncludeGraph
from glslpack.source.resolver import display_path
from glslpack.source.scanning import shader_files
from glslpack.syntax.language import split_stage


class Entry(NamedTuple):
    name: str
    path: str
    output: str


def find_entries(
    settings: Settings, graph: IncludeGraph, *, follow_chunks: bool = False
) -> list[Entry]:
    """With `follow_chunks`, a file that is named stands for all that a change in it can break."""
    scanned: list[Entry] = []
    named: list[Entry] = []
    for path in settings.inputs:
        start, glob = split_glob(path)
        if os.path.isdir(start):
            is_shallow = bool(glob) and "/" not in glob and "**" not in glob
            files = _scan(start, settings.output, is_complete=not is_shallow)
            if glob:
                files = [e for e in _entries_among(files, graph) if matches(e.output, glob)]
            scanned += files
        elif os.path.isfile(path):
            named.append(Entry(_shown(path), os.path.realpath(path), os.path.basename(path)))
        else:
            raise _no_such_path(start)
    entries = _entries_among(scanned, graph)
    if not entries and not named:
        help = "an entry is a .frag or .vert file, or a .glsl file with a main function"
        raise failure(Code.USAGE, f"no shaders found in {', '.join(settings.inputs)}", help)
    if follow_chunks:
        named = _with_other_stages(_follow_chunks(named, settings, graph), graph)
    return list({each.path: each for each in [*named, *entries]}.values())


def _entries_among(files: list[Entry], graph: IncludeGraph) -> list[Entry]:
    doubtful = {
        each: graph.has_main(each.path) or _may_hide_main(each.path, graph)
        for each in files
        if not (split_stage(each.name)[1] and graph.has_main(each.path))
    }
    # Plain chunks are the usual case, and need no survey of who includes them.
    if any(has_main or split_stage(each.name)[1] for each, has_main in doubtful.items()):
        included = graph.reach(each.path for each in files)
    else:
        included = set()
    return [
        each
        for each in files
        if each not in doubtful
        or (each.path not in included and (doubtful[each] or split_stage(each.name)[1]))
    ]


def _may_hide_main(path: str, graph: IncludeGraph) -> bool:
    """A file that cannot be read as text is taken for an entry, unless it is plainly a chunk."""
    if graph.code(path):
        return False
    try:
        with open(path, "rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except OSError:
        return True
    # Without its zero bytes, code in UTF-16 or UTF-32 is ASCII.
    return len(data) > MAX_FILE_BYTES or bool(re.search(rb"void\s+main", data.replace(b"\0", b"")))


def _refuse_folder(error: OSError) -> None:
    message = f"cannot read the folder: {error.strerror}"
    help = "check its permissions, or name only the folders to search"
    folder = _shown(error.filename)
    raise GlslpackError(Diagnostic("error", Code.UNREADABLE, message, folder, help=help))


def _shown(path: str) -> str:
    return (
        display_path(path) if os.path.isabs(path) else os.path.normpath(path).replace(os.sep, "/")
    )


def _scan(folder: str, output: str, *, is_complete: bool = True) -> list[Entry]:
    """With `is_complete`, a folder that cannot be read is an error."""
    start, real = len(os.path.join(folder, "")), os.path.realpath(folder)
    shown = _shown(folder)
    found = []
    for path in shader_files(folder, output, _refuse_folder if is_complete else None):
        relative = path[start:].replace(os.sep, "/")
        full = os.path.realpath(path) if os.path.islink(path) else os.path.join(real, path[start:])
        found.append(Entry(relative if shown == "." else f"{shown}/{relative}", full, relative))
    return found


def _follow_chunks(named: list[Entry], settings: Settings, graph: IncludeGraph) -> list[Entry]:
    unsure = [e for e in named if not (split_stage(e.name)[1] and graph.has_main(e.path))]
    if not unsure:
        return named
    folders = dict.fromkeys(os.path.dirname(each.name) or "." for each in unsure)
    nearby = [each for folder in folders for each in _scan(folder, settings.output)]
    # The rest of a project may well hold folders that are not the user's.
    nearby += _scan(settings.root, settings.output, is_complete=False)
    reached = {entry: graph.reach([entry.path]) for entry in _entries_among(nearby, graph)}
    entries = [each for each in named if each not in unsure]
    for file in unsure:
        users = [entry for entry, paths in reached.items() if file.path in paths]
        files = [file.path, *graph.reach([file.path])]
        stands_alone = split_stage(file.name)[1] or any(map(graph.has_main, files))
        is_unreadable = not graph.code(file.path) and os.path.getsize(file.path) > 0
        entries += users or ([file] if stands_alone or is_unreadable else [])
    return entries


def _with_other_stages(named: list[Entry], graph: IncludeGraph) -> list[Entry]:
    """Adds the `a.vert` beside each `a.frag`, and so on, so that the two are linked."""
    stems = {split_stage(each.name)[0] for each in named}
    beside = []
    for folder in dict.fromkeys(map(os.path.dirname, (each.name for each in named))):
        with contextlib.suppress(OSError):
            for file in sorted(os.listdir(folder or ".")):
                stem, stage = split_stage(name := posixpath.join(folder, file))
                if stage and stem in stems and graph.has_main(path := os.path.realpath(name)):
                    beside.append(Entry(name, path, file))
    known = {each.path for each in named}
    return named + [each for each in beside if each.path not in known]


def _no_such_path(path: str) -> GlslpackError:
    folder, name = os.path.split(os.path.normpath(path))
    near = close_match(name, os.listdir(folder or ".") if os.path.isdir(folder or ".") else [])
    help = f"did you mean {os.path.join(folder, near)}?" if near and near != name else None
    return failure(Code.USAGE, f"no such file or folder: {path}", help)
