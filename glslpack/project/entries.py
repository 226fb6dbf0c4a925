"""Finds the entries among the files that the user named."""

import contextlib
import os
import posixpath
from collections.abc import Iterable, Sequence, Set

from glslpack.config.globs import matches
from glslpack.config.settings import Settings
from glslpack.diagnostics import Code, GlslpackError, close_match, failure
from glslpack.hosts import COMMON_FILE
from glslpack.output.results import Skipped
from glslpack.project.entry_rules import EntryRules
from glslpack.project.listing import Listings, is_named_like_shader
from glslpack.project.programs import Entry, ProgramFinder
from glslpack.semantics.stage_words import stage_words
from glslpack.source.folders import is_shader_name
from glslpack.source.graph import IncludeGraph
from glslpack.syntax.language import split_stage

CHUNK_SUFFIXES = (".inc", ".glslinc", ".glsli", ".glslh")


class NoShadersError(GlslpackError):
    """The folders that were named hold no entry."""


class EntryFinder:
    """Finds entries. Folder listings are cached, so make a new finder when files come or go."""

    def __init__(self, settings: Settings, graph: IncludeGraph) -> None:
        self._settings, self._graph, self._files = settings, graph, graph.resolver.files
        self._listings, self._rules = Listings(settings, graph), EntryRules(graph)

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
                files = self._listings.scan(start, is_complete=not _is_shallow(glob))
                if glob:
                    nearby += (files := self._rules.entries_among(files))
                    files = [file for file in files if matches(file.output, glob)]
                scanned += files
            else:
                named.append(self.existing(path))
        nearby += (entries := self._rules.entries_among(scanned))
        entries = [entry for entry in entries if not settings.excludes(entry.name)]
        # A folder of nothing but chunks has something to check.
        has_chunks = (
            follow_chunks
            and settings.validate
            and not all(settings.excludes(file.name) for file in scanned)
        )
        if not (entries or named or has_chunks):
            raise self._no_shaders(inputs, are_excluded=len(entries) < len(nearby))
        if follow_chunks and named:
            named = self._follow_chunks(named)
        if named and (follow_chunks or len(named) + len(entries) > 1):
            nearby += self._possible_partners(named)
        return self._settle([*named, *entries], nearby, named if follow_chunks else ())

    def existing(self, path: str) -> Entry:
        """A file that the user named. Raises GlslpackError if there is none."""
        if not self._files.is_file(self._settings.real(path)):
            raise self._no_such_path(self._settings.split_glob(path)[0])
        return self._named(path)

    def program_of(self, file: Entry) -> list[Entry]:
        """The stages of an entry, and the stages that are linked with it."""
        return self._settle([file], self._possible_partners([file]), [file])

    def excluded(self) -> list[str]:
        """The names of the files found so far that the settings exclude."""
        listed = self._listings.listed() if self._settings.exclude else ()
        return [file.name for file in listed if self._settings.excludes(file.name)]

    def unread(self, inputs: Sequence[str], read: Set[str]) -> list[Entry]:
        """The files of the inputs that look like shaders, and that are not among those `read`."""
        settings, listings = self._settings, self._listings
        unread: dict[str, Entry] = {}
        for path in inputs:
            start, glob = settings.split_glob(path)
            if not settings.is_folder(start):
                unread[settings.real(path)] = self._named(path)
                continue
            unread |= {
                file.path: file
                for file in listings.files_in(start, is_complete=not _is_shallow(glob))
                if file.path not in read and matches(file.output, glob)
                if is_named_like_shader(file.name) and not settings.excludes(file.name)
                if listings.is_glsl(file)
            }
        return [file for path, file in unread.items() if path not in read]

    def skipped(self, unread: Sequence[Entry], read: Set[str]) -> list[Skipped]:
        """The `unread` files with their reasons, less those that a skipped branch includes."""
        included = self._graph.reach(read) if unread else set()
        return [Skipped(e.name, self._why_skipped(e)) for e in unread if e.path not in included]

    def is_chunk(self, unread: Entry) -> bool:
        """Whether an unread file is a chunk: no shader under an unknown suffix, nor other code."""
        name = unread.name.lower()
        if self._settings.is_shader_file(unread.name) or unread.path in self._files.overlays:
            return True
        return is_named_like_chunk(name) and not self._graph.has_main(unread.path)

    def _why_skipped(self, file: Entry) -> str:
        if self.is_chunk(file):
            return "it has no entry point such as main, and no shader includes it"
        if not self._graph.has_main(file.path):
            return "no entry includes it, and its suffix is not a shader's"
        return 'its suffix names no stage; give it a `stage` in [files."GLOB"]'

    def is_snippet(self, path: str) -> bool:
        """Whether a file is for other code to paste: it has no entry point, and is meant so."""
        graph, file = self._graph, self._named(path)
        if any(map(graph.has_main, [file.path, *graph.reach([file.path])])):
            return False
        beside = [e for e in self._possible_partners([file]) if graph.has_main(e.path)]
        is_lost = self._rules.has_lost_main(file, self._rules.program_names(beside))
        if not is_lost or graph.is_module(file.path):
            return True
        return file.path in graph.reach(other.path for other in self._project_files([file]))

    def beside(self, file: Entry) -> list[Entry]:
        """The stages in an entry's folder; none if they are all fragment shaders."""
        nearby = self._possible_partners([file])
        return self._settle([e for e in nearby if not self._settings.excludes(e.name)], [], ())

    def _named(self, path: str) -> Entry:
        return Entry(self._listings.shown(path), self._settings.real(path), os.path.basename(path))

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
            candidates += self._listings.scan(settings.root, is_complete=False)
        return self._rules.entries_among(
            [e for e in candidates if self._files.is_file(e.path) and self._listings.is_source(e)]
        )

    def _follow_chunks(self, named: list[Entry]) -> list[Entry]:
        """Replaces each chunk with the entries that include it."""
        graph, rules = self._graph, self._rules
        unsure = [file for file in named if not rules.is_plain_entry(file)]
        if len(named) == 1 and not unsure:
            from glslpack.project.included_entries import is_plainly_whole

            # That saves the search for files that include it.
            if is_plainly_whole(named[0], graph):
                return named
        nearby = self._project_files(named)
        dependent = rules.dependent([file for file in named if file not in unsure], nearby)
        if not (unsure := unsure + [file for file in named if file in dependent]):
            return named
        reached = {entry: graph.reach([entry.path]) for entry in self._rules.entries_among(nearby)}
        reached = {e: paths for e, paths in reached.items() if not self._settings.excludes(e.name)}
        entries = [item for item in named if item not in unsure]
        for file in unsure:
            users = [entry for entry, paths in reached.items() if file.path in paths]
            folder, name = os.path.split(file.path)
            if not users and split_stage(name)[0].lower() == COMMON_FILE.lower():
                users = [entry for entry in reached if os.path.dirname(entry.path) == folder]
            is_found = any(entry.path == file.path for entry in reached)
            is_unreadable = not self._files.digest(file.path)
            is_entry = not users and (is_found or is_unreadable or not self.is_snippet(file.name))
            entries += [file] if is_entry else users
        return entries

    def _project_files(self, named: list[Entry]) -> list[Entry]:
        """The shader files that may include the `named` ones."""
        folders = dict.fromkeys(os.path.dirname(file.name) or "." for file in named)
        # These may well hold folders that are not the user's.
        scans = (self._listings.scan(f, is_complete=False) for f in (*folders, self._settings.root))
        return list({file.path: file for files in scans for file in files}.values())

    def _no_shaders(self, inputs: Sequence[str], *, are_excluded: bool) -> GlslpackError:
        help = "an entry is a .frag or .vert file, or a .glsl file with a main function"
        if are_excluded and self._settings.exclude:
            help = f"these are excluded: {', '.join(self._settings.exclude)}"
        elif others := [file for file in self.unread(inputs, set()) if not self.is_chunk(file)]:
            help = f"{others[0].name} was passed over: {self._why_skipped(others[0])}"
        message = f"no shaders found in {', '.join(inputs)}"
        return NoShadersError(*failure(Code.USAGE, message, help).diagnostics)

    def _no_such_path(self, path: str) -> GlslpackError:
        folder, name = os.path.split(os.path.normpath(path))
        near = None
        with contextlib.suppress(OSError):
            near = close_match(name, os.listdir(self._settings.real(folder)))
        help = f"did you mean {os.path.join(folder, near)}?" if near and near != name else None
        return failure(Code.USAGE, f"no such file or folder: {path}", help)


def is_named_like_chunk(name: str) -> bool:
    return is_named_like_shader(name) or name.lower().endswith(CHUNK_SUFFIXES)


def _is_shallow(glob: str) -> bool:
    return bool(glob) and "/" not in glob and "**" not in glob


def _may_precede_fragment(name: str) -> bool:
    stem, stage = split_stage(name)
    return stage not in (None, "frag") or bool(stage_words(stem))
