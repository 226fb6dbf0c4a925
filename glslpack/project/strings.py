"""Finds the shaders in strings that a command is about."""

import functools
import os
import posixpath
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from glslpack.application.project import Application
from glslpack.application.use import Use
from glslpack.config.globs import matches
from glslpack.config.settings import Settings
from glslpack.diagnostics import Code, Diagnostic, GlslpackError, close_match, failure, listed
from glslpack.options import Job
from glslpack.output.results import Skipped
from glslpack.project.bundles import entry_of_bundle
from glslpack.project.programs import Entry
from glslpack.source.code_files import (
    UNREAD_LANGUAGES,
    is_code_file,
    is_string_name,
    split_string_name,
)
from glslpack.source.file_paths import relative_path
from glslpack.source.resolver import IncludeResolver
from glslpack.syntax.cached import cached_property

if TYPE_CHECKING:
    from glslpack.application.findings import Findings

_NO_GLSL = "no GLSL was found in its strings"


class FoundStrings(NamedTuple):
    """The strings among a command's inputs."""

    entries: Sequence[Entry] = ()
    chunks: Sequence[Entry] = ()
    """The strings of GLSL that are part of no shader."""
    skipped: Sequence[Skipped] = ()
    """The files that were not read in full, and those named that have no GLSL."""
    warnings: Sequence[Diagnostic] = ()
    """The warnings about the code files themselves."""


class StringFinder:
    """Finds strings. Folder listings are cached, so make a new finder when files come or go."""

    def __init__(self, settings: Settings, resolver: IncludeResolver) -> None:
        self._settings, self._files = settings, resolver.files
        output, entry_of = settings.real_output, functools.partial(entry_of_bundle, settings)
        self.application = Application(
            resolver, output, settings.options.hosts, settings.entry_points, entry_of
        )
        self._files.embedded = self.application.source

    def names_code(self, path: str) -> bool:
        """Whether an input is a code file, a string in one, or a glob for such files.

        Raises GlslpackError for a file in a language that is not read.
        """
        file, settings = split_string_name(path)[0], self._settings
        language = UNREAD_LANGUAGES.get(os.path.splitext(file)[1].lower())
        if not (language or is_code_file(file)):
            return False
        is_found = self._is_file(path) or bool(settings.split_glob(path)[1])
        if is_found and language and not settings.is_shader_file(file):
            message = f"{path} is {language}, whose strings glslpack does not read yet"
            help = "move the shader to a file, and embed its bundle with --emit"
            raise failure(Code.USAGE, message, help)
        return is_found and not language

    def find(self, inputs: Sequence[str], *, with_partners: bool) -> FoundStrings:
        """The strings in these files and folders, and those that the files use.

        `with_partners` adds what a change to them can break. Raises GlslpackError.
        """
        settings = self._settings
        named = [split_string_name(settings.real(p)) for p in inputs if self._is_file(p)]
        folders = dict(pair for p in inputs if not self._is_file(p) for pair in self._search(p))
        if not (paths := list(dict.fromkeys([*(file for file, _ in named), *folders]))):
            return FoundStrings()
        found = self.application.read(paths)
        files = {*folders, *(file for file, name in named if not name)}
        asked = {self._string(found, file, name) for file, name in named if name}

        def is_taken(path: str, use: Use) -> bool:
            if not files.isdisjoint((*use.files, *use.reads) if with_partners else use.files):
                return path in asked or not settings.excludes(path)
            others = dict(use.stages).values() if with_partners else [path]
            return not asked.isdisjoint(others)

        # The shader files in a folder are found as files.
        own = {file for file, _ in named}
        uses = (u for u in found.uses if _has_string(u) or not own.isdisjoint((*u.files, *u.reads)))
        stages = ((entry, use) for use in uses for entry in self.entries_of(use, folders))
        entries = [entry for entry, use in stages if is_taken(entry.path, use)]
        chunks = [
            Entry(settings.display(path), path, "")
            for path in found.chunks
            if is_taken(path, Use((("", path),), (split_string_name(path)[0],)))
        ]
        used = {path for use in found.uses for path in (*use.files, *use.reads)}
        used |= {split_string_name(path)[0] for path in found.chunks}
        reasons = {file: _NO_GLSL for file, _ in named if file not in used}
        reasons |= {path: reason for path, reason in found.unread.items() if path in paths}
        skipped = [Skipped(settings.display(path), reason) for path, reason in reasons.items()]
        warnings = [w for w in found.warnings if w.file and settings.real(w.file) in files]
        return FoundStrings(entries, chunks, skipped, warnings)

    def program_of(self, job: Job) -> list[Entry]:
        """The stages of a job's use, as the code is at present; none if that use is gone."""
        own, stages = Entry.of(job), job.use.stages if job.use else ()
        paths, application = [path for _, path in stages], self.application
        code = [split_string_name(path)[0] for path in filter(is_string_name, paths)]
        code = list(filter(self._files.is_file, code)) or application.loaders_of(paths)
        folders = {split_string_name(job.path)[0]: posixpath.dirname(job.output)}
        uses = (use for use in application.read(code).uses if use.stages == stages)
        programs = [self.entries_of(use, folders) for use in uses]
        same = (entries for entries in programs if entries[0].program == own.program)
        found = next(same, programs[0] if programs and job.is_string else [])
        return [
            e._replace(name=job.name, output=job.output) if e.path == job.path else _placed(job, e)
            for e in found
        ]

    def files_among(self, inputs: Sequence[str]) -> list[str]:
        """The real paths of the code files that some inputs name, or hold with GLSL in them."""
        named = [split_string_name(self._settings.real(p))[0] for p in inputs if self._is_file(p)]
        found = (file for path in inputs for file, _ in self._search(path))
        return [*dict.fromkeys([*filter(is_code_file, named), *found])]

    def code_files(self) -> list[str]:
        """The real paths of the project's code files that may hold GLSL."""
        return self.application.search.holding_glsl(self._settings.real_root)

    def _is_file(self, path: str) -> bool:
        return self._files.is_file(self._settings.real(split_string_name(path)[0]))

    def _search(self, path: str) -> Iterator[tuple[str, str]]:
        """The code files of a folder or a glob that may hold GLSL, each with its subfolder."""
        settings = self._settings
        start, glob = settings.split_glob(path)
        if settings.is_folder(start):
            for file in self.application.search.holding_glsl(folder := settings.real(start)):
                relative = relative_path(file, folder)
                if matches(relative, glob) and not settings.excludes(file):
                    yield file, posixpath.dirname(relative)

    def _string(self, found: "Findings", file: str, name: str) -> str:
        """The path of a string that the user named. Raises GlslpackError."""
        if (path := f"{file}#{name}") in found.sources:
            return path
        shown = self._settings.display(file)
        names = [own for other, own in map(split_string_name, found.sources) if other == file]
        wholes = [s.name for s in found.sources.values() if file in (f.path for f in s.files)]
        help = found.unread.get(file, _NO_GLSL)
        if near := close_match(name, names):
            help = f"did you mean {shown}#{near}?"
        elif names or wholes:
            help = f"it has {listed(names)}" if names else f"it has parts of {listed(wholes)}"
        raise failure(Code.USAGE, f"{shown} has no shader called {name}", help)

    def entries_of(self, use: Use, folders: Mapping[str, str] = {}) -> list[Entry]:
        """An entry for each stage of a use. `folders` has the output subfolder of code files."""
        settings, entries = self._settings, []
        key = "\0" + repr((use.stages, use.host, use.defines, use.features, use.headers))
        if _has_string(use):
            # The host gets the bundles of a file that the config names as an entry.
            code = filter(is_code_file, use.files)
            is_built = not set(settings.starts(settings.entries)).isdisjoint(code)
            use = use._replace(is_bundled=use.is_bundled or is_built or self.is_inlined)
        for stage, path in use.stages:
            file, name = split_string_name(path)
            output = os.path.basename(file)
            if name:
                stem = f"{os.path.splitext(output)[0]}.{name}".removesuffix(f".{stage}")
                output = posixpath.join(folders.get(file, ""), f"{stem}.{stage}")
            entries.append(Entry(settings.display(path), path, output, stage, key, use=use))
        return entries

    @cached_property
    def is_inlined(self) -> bool:
        """Whether a bundler puts bundles in the place of strings."""
        return self._settings.inline or self.application.is_inlined


def _has_string(use: Use) -> bool:
    return any(is_string_name(path) for _, path in use.stages)


def no_strings(found: FoundStrings, inputs: Sequence[str]) -> GlslpackError:
    """The error for code files that hold no shader."""
    help = (
        "a shader is a string of GLSL with a main function; /* glsl */ before it marks one\n"
        "if the shaders are in files, name one of those, or their folder"
    )
    if found.skipped:
        help = f"{found.skipped[0].file}: {found.skipped[0].reason}"
    elif found.chunks:
        help = f"{found.chunks[0].name} is a chunk: it has no main function"
    return failure(Code.USAGE, f"no shaders found in {', '.join(inputs)}", help)


def only_in_strings(found: FoundStrings, inputs: Sequence[str]) -> GlslpackError:
    """The error for folders whose shaders are all in strings, which a build takes only by name."""
    file = split_string_name(found.entries[0].name)[0]
    help = f"{file} has some in strings: name that file to bundle them, or run glslpack check"
    return failure(Code.USAGE, f"no shader files found in {', '.join(inputs)}", help)


def _placed(job: Job, partner: Entry) -> Entry:
    """A job's partner, with its output placed relative to the job's as the two files are."""
    way = relative_path(partner.path, os.path.dirname(job.path))
    output = posixpath.normpath(posixpath.join(posixpath.dirname(job.output), way))
    is_placed = not (
        split_string_name(partner.path)[1] or job.is_string or output.startswith("../")
    )
    return partner._replace(output=output) if is_placed else partner
