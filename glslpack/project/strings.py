"""Finds the shaders in strings that a command is about."""

import os
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from glslpack.application.project import Application
from glslpack.application.use import Use
from glslpack.config.globs import matches
from glslpack.config.settings import Settings
from glslpack.diagnostics import Code, GlslpackError, close_match, failure, listed
from glslpack.output.results import Skipped
from glslpack.project.programs import Entry
from glslpack.source.code_files import UNREAD_LANGUAGES, is_code_file, split_string_name
from glslpack.source.resolver import IncludeResolver
from glslpack.source.store import relative_path

if TYPE_CHECKING:
    from glslpack.application.findings import Findings


class FoundStrings(NamedTuple):
    """The strings among a command's inputs."""

    entries: Sequence[Entry] = ()
    chunks: Sequence[Entry] = ()
    """The strings of GLSL that are part of no shader."""
    skipped: Sequence[Skipped] = ()
    """The files that were not read in full, and those named that have no GLSL."""


class StringFinder:
    """Finds strings. Folder listings are cached, so make a new finder when files come or go."""

    def __init__(self, settings: Settings, resolver: IncludeResolver) -> None:
        self._settings, self._files = settings, resolver.files
        output = settings.real(settings.output)
        self.application = Application(
            resolver, output, settings.options.hosts, settings.entry_points
        )
        self._files.embedded = self.application.source

    def names_code(self, path: str) -> bool:
        """Whether an input is a code file, a string in one, or a glob for such files."""
        file = split_string_name(path)[0]
        is_found = (
            self._files.is_file(self._settings.real(file)) or self._settings.split_glob(path)[1]
        )
        language = UNREAD_LANGUAGES.get(os.path.splitext(file)[1].lower())
        if is_found and language and not self._settings.is_shader_file(file):
            message = f"{path} is {language}, whose strings glslpack does not read yet"
            raise failure(
                Code.USAGE, message, "move the shader to a file, and embed it with --emit"
            )
        return bool(is_found) and is_code_file(file)

    def find(self, inputs: Sequence[str], *, with_partners: bool) -> FoundStrings:
        """The strings in these files and folders, and those that the files use.

        `with_partners` adds the other stages of a string that is named. Raises GlslpackError.
        """
        settings = self._settings
        named = [split_string_name(settings.real(p)) for p in inputs if self._is_file(p)]
        listed_files = [path for p in inputs if not self._is_file(p) for path in self._search(p)]
        if not (paths := list(dict.fromkeys([*(file for file, _ in named), *listed_files]))):
            return FoundStrings()
        found = self.application.read(paths)
        whole = {*listed_files, *(file for file, name in named if not name)}
        asked = {self._string(found, file, name) for file, name in named if name}
        entries = [
            entry
            for use in found.uses
            if (is_all := not whole.isdisjoint(use.files))
            or not asked.isdisjoint(dict(use.stages).values())
            for entry in self._entries(use)
            if entry.path in asked
            or (with_partners and not is_all)
            or (is_all and not settings.excludes(entry.name))
        ]
        chunks = [
            Entry(name, path, "")
            for path in found.chunks
            if path in asked
            or (
                split_string_name(path)[0] in whole
                and not settings.excludes(settings.display(path))
            )
            for name in [settings.display(path)]
        ]
        with_glsl = {path for use in found.uses for path in use.files}
        with_glsl |= {split_string_name(path)[0] for path in found.chunks}
        reasons = {
            file: "no GLSL was found in its strings" for file, _ in named if file not in with_glsl
        }
        reasons |= {path: reason for path, reason in found.unread.items() if path in paths}
        skipped = [Skipped(settings.display(path), reason) for path, reason in reasons.items()]
        return FoundStrings(entries, chunks, skipped)

    def program_of(self, use: Use) -> list[Entry]:
        """The stages of a use, as the code is at present; none if its strings are gone."""
        files = [split_string_name(path)[0] for _, path in use.stages]
        uses = self.application.read(list(filter(self._files.is_file, files))).uses
        alike = [other for other in uses if other.stages == use.stages]
        return self._entries(use if use in alike else alike[0]) if alike else []

    def _is_file(self, path: str) -> bool:
        return self._files.is_file(self._settings.real(split_string_name(path)[0]))

    def _search(self, path: str) -> Iterator[str]:
        """The code files of a folder or a glob that may hold GLSL."""
        settings = self._settings
        start, glob = settings.split_glob(path)
        if settings.is_folder(start):
            for file in self.application.files_with_glsl(folder := settings.real(start)):
                if matches(relative_path(file, folder), glob) and not settings.excludes(file):
                    yield file

    def _string(self, found: "Findings", file: str, name: str) -> str:
        """The path of a string that the user named. Raises GlslpackError."""
        if (path := f"{file}#{name}") in found.sources:
            return path
        names = [own for other, own in map(split_string_name, found.sources) if other == file]
        near, shown = close_match(name, names), self._settings.display(file)
        help = f"did you mean {shown}#{near}?" if near else f"it has {listed(names)}"
        reason = found.unread.get(file, "no GLSL was found in its strings")
        raise failure(Code.USAGE, f"{shown} has no shader called {name}", help if names else reason)

    def _entries(self, use: Use) -> list[Entry]:
        key = "\0" + repr((use.stages, use.host, use.defines))
        use = use._replace(is_bundled=use.is_bundled or self._is_inlined)
        entries = []
        for stage, path in use.stages:
            file, name = split_string_name(path)
            output = f"{os.path.splitext(os.path.basename(file))[0]}.{name}"
            output = f"{output.removesuffix(f'.{stage}')}.{stage}"
            entries.append(Entry(self._settings.display(path), path, output, stage, key, use=use))
        return entries

    @cached_property
    def _is_inlined(self) -> bool:
        return self._settings.inline or self.application.is_inlined


def no_strings(found: FoundStrings, inputs: Sequence[str]) -> GlslpackError:
    """The error for code files that hold no shader."""
    help = "a shader is a string of GLSL with a main function; /* glsl */ before it marks one"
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
