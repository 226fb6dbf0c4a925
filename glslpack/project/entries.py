"""Finds the entries among the files that the user named."""

import contextlib
import os
import posixpath
from collections.abc import Iterable, Sequence, Set

from glslpack.config.globs import matches
from glslpack.config.settings import Settings
from glslpack.diagnostics import Code, Diagnostic, GlslpackError, close_match, failure
from glslpack.hosts import COMMON_FILE
from glslpack.output.results import Skipped
from glslpack.project.programs import Entry, ProgramFinder
from glslpack.project.snippets import holds_only_helpers
from glslpack.project.stage_words import stage_words
from glslpack.source.files import MAX_FILE_BYTES
from glslpack.source.graph import IncludeGraph, defines_entry_point
from glslpack.source.resolver import is_within
from glslpack.source.store import is_shader_name, shader_files
from glslpack.syntax.language import STAGE_BY_SUFFIX, split_stage
from glslpack.syntax.outline import CodeLines, Directive

_ALWAYS_GLSL = (*STAGE_BY_SUFFIX, ".glsl")
# Shaders are also saved under these, which name no stage or no language.
_LOOKALIKES = (
    ".shader", ".shd", ".essl", ".glsles", ".glslx", ".glslg", ".glslc", ".gl", ".prog", ".fx",
    ".vp", ".fp", ".gp", ".ps", ".psh", ".vrt", ".frg", ".geo", ".geometry", ".compute", ".txt",
)  # fmt: skip


class EntryFinder:
    """Finds entries. Folder listings are cached, so make a new finder when files come or go."""

    def __init__(self, settings: Settings, graph: IncludeGraph) -> None:
        self._settings, self._graph, self._files = settings, graph, graph.resolver.files
        self._listings: dict[tuple[str, bool], list[Entry]] = {}

    def find(self, inputs: Sequence[str], *, follow_chunks: bool = False) -> list[Entry]:
        """Each stage of the entries among these files, folders and globs. Raises GlslpackError.

        With `follow_chunks`, a named file stands for every entry that a change to it can break.
        """
        settings = self._settings
        scanned: list[Entry] = []
        named: list[Entry] = []
        nearby: list[Entry] = []
        for path in inputs:
            start, glob = settings.split_glob(path)
            if settings.is_folder(start):
                files = self._scan(start, is_complete=not _is_shallow(glob))
                if glob:
                    nearby += (files := self._entries_among(files))
                    files = [file for file in files if matches(file.output, glob)]
                scanned += files
            elif self._files.is_file(real := settings.real(path)):
                named.append(Entry(self._shown(path), real, os.path.basename(path)))
            else:
                raise self._no_such_path(start)
        nearby += (entries := self._entries_among(scanned))
        entries = [entry for entry in entries if not settings.excludes(entry.name)]
        if not entries and not named:
            raise self._no_shaders(inputs, are_excluded=len(entries) < len(nearby))
        if follow_chunks:
            named = self._follow_chunks(named)
        if named and (follow_chunks or len(named) + len(entries) > 1):
            nearby += self._possible_partners(named)
        return self._settle([*named, *entries], nearby, named if follow_chunks else ())

    def program_of(self, file: Entry) -> list[Entry]:
        """The stages of an entry, and the stages that are linked with it."""
        return self._settle([file], self._possible_partners([file]), [file])

    def excluded(self) -> list[str]:
        """The names of the files found so far that the settings exclude."""
        listed = self._listings.values() if self._settings.exclude else ()
        return [e.name for files in listed for e in files if self._settings.excludes(e.name)]

    def skipped(self, inputs: Sequence[str], read: Set[str]) -> list[Skipped]:
        """The files in these folders that look like shaders, but are not among those `read`."""
        settings = self._settings
        unread = {
            file.path: file.name
            for start, glob in map(settings.split_glob, inputs)
            if settings.is_folder(start)
            for file in self._listing(start, is_complete=not _is_shallow(glob))
            if file.path not in read and matches(file.output, glob)
            if _is_named_like_shader(file.name) and not settings.excludes(file.name)
            if self._is_glsl(file)
        }
        included = self._graph.reach(read) if unread else set()
        return [
            Skipped(name, self._why_skipped(name, path))
            for path, name in unread.items()
            if path not in included
        ]

    def _why_skipped(self, name: str, path: str) -> str:
        if is_shader_name(os.path.basename(name)) or not self._graph.has_main(path):
            return "it is not an entry, and no entry includes it"
        return 'its suffix names no stage; give it a `stage` in [files."GLOB"]'

    def _settle(
        self, files: list[Entry], nearby: list[Entry], leads: Iterable[Entry]
    ) -> list[Entry]:
        """The stages of `files`, and the `nearby` stages that share a program with `leads`."""
        asked, led = {entry.path: entry for entry in files}, {entry.path for entry in leads}
        others = {entry.path: entry for entry in nearby if entry.path not in asked}
        finder = ProgramFinder(self._settings, self._graph)
        settled = finder.settle([*(asked | others).values()])
        whole = {entry.program for entry in settled if entry.path in led}
        taken = asked.keys() | {
            e.path for e in settled if e.program in whole and not self._settings.excludes(e.name)
        }
        return finder.with_alternatives(settled, taken)

    def _possible_partners(self, named: list[Entry]) -> list[Entry]:
        """The entries that may share a program with the `named` ones."""
        settings, candidates = self._settings, []
        folders = dict.fromkeys(posixpath.dirname(entry.name) for entry in named)
        for folder in folders:
            with contextlib.suppress(OSError):
                files = filter(is_shader_name, sorted(os.listdir(settings.real(folder))))
                names = {posixpath.join(folder, file): file for file in files}
                # A folder of nothing but fragment shaders need not be read.
                if any(map(_may_precede_fragment, [*names, *(entry.name for entry in named)])):
                    candidates += [Entry(name, settings.real(name), names[name]) for name in names]
        if any({"program", "stage"} & settings.for_file(entry.name).keys() for entry in named):
            candidates += self._scan(settings.root, is_complete=False)
        return self._entries_among(
            [e for e in candidates if self._files.is_file(e.path) and self._is_source(e)]
        )

    def _entries_among(self, files: list[Entry]) -> list[Entry]:
        """Selects the entries: files with a stage suffix and a main, or with one of the two.

        A file with only one must not be included anywhere. An included main counts as the file's.
        """
        unsure = {file for file in files if not self._is_plain_entry(file)}
        candidates = {e for e in unsure if split_stage(e.name)[1] or self._may_have_main(e.path)}
        if candidates and (stems := {split_stage(e.name)[0] for e in files if e not in unsure}):
            candidates -= {e for e in candidates if self._is_snippet(e, stems)}
        # Usually there are only plain entries and chunks, and no file needs to be outlined.
        included = self._graph.reach(file.path for file in files) if candidates else set()
        if mains := {e.path for e in files if e.path in included and self._graph.has_main(e.path)}:
            candidates |= {e for e in unsure if not mains.isdisjoint(self._graph.reach([e.path]))}
        chunks = unsure - {file for file in candidates if file.path not in included}
        chunks |= {file for file in candidates if self._graph.is_module(file.path)}
        return [file for file in files if file not in chunks]

    def _is_snippet(self, file: Entry, stems: Set[str]) -> bool:
        """Whether a file holds only helpers, for the project's code to paste into its shaders.

        A shader that has lost its `main` shows other signs, or has a partner among the `stems`.
        """
        is_alone = split_stage(file.name)[0] not in stems
        return is_alone and holds_only_helpers(
            self._graph.text(file.path), self._graph.entry_points
        )

    def _is_plain_entry(self, file: Entry) -> bool:
        return bool(split_stage(file.name)[1]) and self._graph.has_main(file.path)

    def _is_glsl(self, file: Entry) -> bool:
        """Whether a file has a GLSL suffix, or else a `main` and a #version or no strings."""
        if file.name.lower().endswith(_ALWAYS_GLSL):
            return True
        if not self._graph.has_main(file.path):
            return False
        pieces = self._files.read(file.path).pieces
        first = next(p for p in pieces if not (isinstance(p, CodeLines) and p.is_blank))
        if isinstance(first, Directive) and first.name == "version":
            return True
        code = "".join(piece.masked for piece in pieces if isinstance(piece, CodeLines))
        return set("\"'`").isdisjoint(code)

    def _is_source(self, file: Entry) -> bool:
        """Whether a file that was found is an entry or a chunk."""
        return self._settings.is_shader_file(file.name) and self._is_glsl(file)

    def _may_have_main(self, path: str) -> bool:
        """Whether a file may have a main. Unreadable text counts, unless it is plainly a chunk."""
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
        return list(filter(self._is_source, self._listing(folder, is_complete=is_complete)))

    def _listing(self, folder: str, *, is_complete: bool) -> list[Entry]:
        """The shader files below a folder, and the files whose names suggest they may be."""
        if (folder, is_complete) in self._listings:
            return self._listings[folder, is_complete]
        real, shown = self._settings.real(folder), self._shown(folder)
        output = self._settings.real(self._settings.output)
        on_error = self._refuse_folder if is_complete else None
        suffixes = ("",) if self._settings.states_stages else _LOOKALIKES
        paths = list(shader_files(real, output, on_error, suffixes))
        unsaved = (path for path in self._files.overlays if not os.path.exists(path))
        paths += sorted(p for p in unsaved if is_within(p, real) and is_shader_name(p))
        start, files = len(os.path.join(real, "")), []
        for path in paths:
            relative = path[start:].replace(os.sep, "/")
            name = relative if shown == "." else f"{shown}/{relative}"
            target = os.path.realpath(path) if os.path.islink(path) else path
            files.append(Entry(name, target, relative))
        self._listings[folder, is_complete] = files
        return files

    def _follow_chunks(self, named: list[Entry]) -> list[Entry]:
        """Replaces each chunk with the entries that include it."""
        graph = self._graph
        if not (unsure := [item for item in named if not self._is_plain_entry(item)]):
            return named
        folders = dict.fromkeys(os.path.dirname(item.name) or "." for item in unsure)
        nearby = [item for folder in folders for item in self._scan(folder)]
        # The rest of a project may well hold folders that are not the user's.
        nearby += self._scan(self._settings.root, is_complete=False)
        reached = {entry: graph.reach([entry.path]) for entry in self._entries_among(nearby)}
        reached = {e: paths for e, paths in reached.items() if not self._settings.excludes(e.name)}
        entries = [item for item in named if item not in unsure]
        for file in unsure:
            users = [entry for entry, paths in reached.items() if file.path in paths]
            folder, name = os.path.split(file.path)
            if not users and split_stage(name)[0].lower() == COMMON_FILE.lower():
                users = [entry for entry in reached if os.path.dirname(entry.path) == folder]
            files = [file.path, *graph.reach([file.path])]
            stands_alone = split_stage(file.name)[1] or any(map(graph.has_main, files))
            entries += users or [file] * bool(stands_alone or not self._files.digest(file.path))
        return entries

    def _refuse_folder(self, error: OSError) -> None:
        message = f"cannot read the folder: {error.strerror}"
        help = "check its permissions, or name only the folders to search"
        folder = self._shown(error.filename)
        if not self._settings.excludes(folder):
            raise GlslpackError(Diagnostic("error", Code.UNREADABLE, message, folder, help=help))

    def _no_shaders(self, inputs: Sequence[str], *, are_excluded: bool) -> GlslpackError:
        help = "an entry is a .frag or .vert file, or a .glsl file with a main function"
        if are_excluded and self._settings.exclude:
            help = f"these are excluded: {', '.join(self._settings.exclude)}"
        elif skipped := [e for e in self.skipped(inputs, set()) if not is_shader_name(e.file)]:
            help = f"{skipped[0].file} was passed over: {skipped[0].reason}"
        return failure(Code.USAGE, f"no shaders found in {', '.join(inputs)}", help)

    def _no_such_path(self, path: str) -> GlslpackError:
        folder, name = os.path.split(os.path.normpath(path))
        near = None
        with contextlib.suppress(OSError):
            near = close_match(name, os.listdir(self._settings.real(folder)))
        help = f"did you mean {os.path.join(folder, near)}?" if near and near != name else None
        return failure(Code.USAGE, f"no such file or folder: {path}", help)


def _is_shallow(glob: str) -> bool:
    return bool(glob) and "/" not in glob and "**" not in glob


def _is_named_like_shader(path: str) -> bool:
    name = posixpath.basename(path)
    if name.lower().endswith(".txt"):  # Most are notes or logs, and reading one means watching it.
        return "shader" in name.lower() or bool(stage_words(name))
    return is_shader_name(name, _LOOKALIKES)


def _may_precede_fragment(name: str) -> bool:
    stem, stage = split_stage(name)
    return stage not in (None, "frag") or bool(stage_words(stem))
