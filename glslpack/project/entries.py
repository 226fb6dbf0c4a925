"""Finds the entries among the files that the user named."""

import contextlib
import os
import posixpath
from collections.abc import Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

from glslpack.diagnostics import Code, Diagnostic, GlslpackError, close_match, failure
from glslpack.project.settings import Settings
from glslpack.source.files import MAX_FILE_BYTES
from glslpack.source.graph import IncludeGraph, defines_entry_point
from glslpack.source.resolver import is_within
from glslpack.source.store import is_shader_name, shader_files
from glslpack.syntax.language import split_stage


class Entry(NamedTuple):
    """A shader file, with the `name`, `path` and `output` that its `Job` gets."""

    name: str
    path: str
    output: str


class EntryFinder:
    """Finds entries. It lists each folder once, so it is replaced when files come or go."""

    def __init__(self, settings: Settings, graph: IncludeGraph) -> None:
        self._settings, self._graph, self._files = settings, graph, graph.resolver.files
        self._listings: dict[tuple[str, bool], list[Entry]] = {}

    def find(self, inputs: Sequence[str], *, follow_chunks: bool = False) -> list[Entry]:
        """The entries among these files, folders and globs. Raises GlslpackError.

        With `follow_chunks`, a file that is named stands for all that a change in it can break.
        """
        settings = self._settings
        scanned: list[Entry] = []
        named: list[Entry] = []
        for path in inputs:
            start, glob = settings.split_glob(path)
            if settings.is_folder(start):
                is_shallow = bool(glob) and "/" not in glob and "**" not in glob
                files = self._scan(start, is_complete=not is_shallow)
                if glob:
                    files = [e for e in self._entries_among(files) if matches(e.output, glob)]
                scanned += files
            elif self._files.is_file(real := settings.real(path)):
                named.append(Entry(self._shown(path), real, os.path.basename(path)))
            else:
                raise self._no_such_path(start)
        entries = self._entries_among(scanned)
        if not entries and not named:
            help = "an entry is a .frag or .vert file, or a .glsl file with a main function"
            raise failure(Code.USAGE, f"no shaders found in {', '.join(inputs)}", help)
        if follow_chunks:
            named = self._with_other_stages(self._follow_chunks(named))
        return list({each.path: each for each in [*named, *entries]}.values())

    def _entries_among(self, files: list[Entry]) -> list[Entry]:
        """The files with a stage's suffix and a main, and with either if nothing includes them."""
        unsure = {each for each in files if not self._is_plain_entry(each)}
        candidates = {e for e in unsure if split_stage(e.name)[1] or self._may_have_main(e.path)}
        # Usually there are only plain entries and chunks, and no file needs to be outlined.
        included = self._graph.reach(each.path for each in files) if candidates else set()
        chunks = unsure - {each for each in candidates if each.path not in included}
        return [each for each in files if each not in chunks]

    def _is_plain_entry(self, file: Entry) -> bool:
        return bool(split_stage(file.name)[1]) and self._graph.has_main(file.path)

    def _may_have_main(self, path: str) -> bool:
        """A file that cannot be read as text counts, unless it is plainly a chunk."""
        if self._files.digest(path):
            return self._graph.has_main(path)
        try:
            with open(path, "rb") as file:
                data = file.read(MAX_FILE_BYTES + 1)
        except OSError:
            return True
        # Without its zero bytes, code in UTF-16 or UTF-32 is ASCII.
        text = data.replace(b"\0", b"").decode(errors="replace")
        return len(data) > MAX_FILE_BYTES or defines_entry_point(text, self._graph.entry_points)

    def _shown(self, path: str) -> str:
        if os.path.isabs(path):
            return self._settings.display(path)
        return os.path.normpath(path).replace(os.sep, "/")

    def _scan(self, folder: str, *, is_complete: bool = True) -> list[Entry]:
        """The shader files below a folder. With `is_complete`, an unreadable folder is an error."""
        if (folder, is_complete) in self._listings:
            return self._listings[folder, is_complete]
        real, shown = self._settings.real(folder), self._shown(folder)
        output = self._settings.real(self._settings.output)
        paths = list(shader_files(real, output, self._refuse_folder if is_complete else None))
        unsaved = (path for path in self._files.overlays if not os.path.exists(path))
        paths += sorted(p for p in unsaved if is_within(p, real) and is_shader_name(p))
        start, found = len(os.path.join(real, "")), []
        for path in paths:
            relative = path[start:].replace(os.sep, "/")
            name = relative if shown == "." else f"{shown}/{relative}"
            target = os.path.realpath(path) if os.path.islink(path) else path
            found.append(Entry(name, target, relative))
        self._listings[folder, is_complete] = found
        return found

    def _follow_chunks(self, named: list[Entry]) -> list[Entry]:
        """Replaces each chunk with the entries that include it."""
        graph = self._graph
        if not (unsure := [each for each in named if not self._is_plain_entry(each)]):
            return named
        folders = dict.fromkeys(os.path.dirname(each.name) or "." for each in unsure)
        nearby = [each for folder in folders for each in self._scan(folder)]
        # The rest of a project may well hold folders that are not the user's.
        nearby += self._scan(self._settings.root, is_complete=False)
        reached = {entry: graph.reach([entry.path]) for entry in self._entries_among(nearby)}
        entries = [each for each in named if each not in unsure]
        for file in unsure:
            users = [entry for entry, paths in reached.items() if file.path in paths]
            files = [file.path, *graph.reach([file.path])]
            stands_alone = split_stage(file.name)[1] or any(map(graph.has_main, files))
            entries += users or [file] * bool(stands_alone or not self._files.digest(file.path))
        return entries

    def _with_other_stages(self, named: list[Entry]) -> list[Entry]:
        """Adds the `a.vert` beside each `a.frag`, and so on, so that the two are linked."""
        stems = {split_stage(each.name)[0] for each in named}
        beside = []
        for folder in dict.fromkeys(os.path.dirname(each.name) for each in named):
            with contextlib.suppress(OSError):
                for file in sorted(os.listdir(self._settings.real(folder))):
                    if split_stage(name := posixpath.join(folder, file))[0] in stems:
                        beside.append(Entry(name, self._settings.real(name), file))
        known = {each.path for each in named}
        return named + [e for e in beside if e.path not in known and self._is_plain_entry(e)]

    def _refuse_folder(self, error: OSError) -> None:
        message = f"cannot read the folder: {error.strerror}"
        help = "check its permissions, or name only the folders to search"
        folder = self._shown(error.filename)
        raise GlslpackError(Diagnostic("error", Code.UNREADABLE, message, folder, help=help))

    def _no_such_path(self, path: str) -> GlslpackError:
        folder, name = os.path.split(os.path.normpath(path))
        near = None
        with contextlib.suppress(OSError):
            near = close_match(name, os.listdir(self._settings.real(folder)))
        help = f"did you mean {os.path.join(folder, near)}?" if near and near != name else None
        return failure(Code.USAGE, f"no such file or folder: {path}", help)


def matches(path: str, glob: str) -> bool:
    """Whether the glob names this path, or a folder that holds it.

    `*` stays in one folder, and `**` crosses any number.
    """
    return _matches(path.split("/"), [part for part in glob.split("/") if part not in ("", ".")])


def _matches(names: Sequence[str], parts: Sequence[str]) -> bool:
    if not parts or not names:
        return not parts
    if parts[0] == "**":
        return _matches(names, parts[1:]) or _matches(names[1:], parts)
    return fnmatchcase(names[0], parts[0]) and _matches(names[1:], parts[1:])
