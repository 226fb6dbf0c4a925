"""The application's files: their strings of GLSL, and the programs that they hold or use."""

import contextlib
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from glslpack.application.recognition import may_have_shaders, may_hold_glsl
from glslpack.application.search import CodeSearch
from glslpack.application.use import Use
from glslpack.diagnostics import Diagnostic, GlslpackError
from glslpack.options import Job
from glslpack.output.results import Stages
from glslpack.project.session import Session
from glslpack.source.code_files import (
    is_code_file,
    is_string_name,
    reading_path,
    split_string_name,
)
from glslpack.source.embedded import EmbeddedSource
from glslpack.source.file_paths import is_within, relative_path

_INCLUDE = re.compile(r"""include\s*\\?["'<]([^"'>\\\n]+)""")
_MAY_BIND = re.compile("[Uu]niform")


class _Contents(NamedTuple):
    """What one code file holds or uses."""

    programs: list[Stages]
    chunks: list[str]
    warnings: Sequence[Diagnostic] = ()


class ApplicationCode:
    """Finds strings by the files that they are written in. Call `forget` after any change."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._has_searched = False
        self._contents: dict[str, _Contents] = {}
        self._programs: dict[str, dict[Stages, None]] = {}
        self._strings: dict[str, list[EmbeddedSource]] = {}
        self._uses: Sequence[Use] | None = None
        self._parts: set[str] = set()
        """The files that have given text to a shader, though they may not look like it."""

    @property
    def _search(self) -> CodeSearch:
        return self._session.strings.application.search

    def forget(self) -> None:
        self._contents, self._programs, self._strings, self._uses = {}, {}, {}, None

    def programs(self, path: str) -> list[Stages]:
        """The programs of a code file or, in each of their readings, those of one string."""
        file, name = split_string_name(path)
        programs = self._read(file).programs
        return [*self._programs.get(path, ())] if name else [*programs]

    def chunks(self, path: str) -> list[str]:
        """The paths of a code file's strings that are part of no shader."""
        return self._read(path).chunks

    def uses(self) -> Sequence[Use]:
        """The uses in all of the project's code."""
        if self._uses is None:
            paths = [path for path, text in self.files_with() if may_have_shaders(text)]
            self._uses = self._session.strings.application.read(paths).uses if paths else ()
        return self._uses

    def may_bind(self, path: str) -> bool:
        """Whether a code file is likely to name a uniform or an attribute. Nothing is parsed."""
        text = self._search.text(path)
        has_sign = bool(_MAY_BIND.search(text) or may_have_shaders(text))
        return has_sign and not self._search.is_foreign(path)

    def warnings(self, path: str, programs: Sequence[Stages]) -> list[Diagnostic]:
        """What is wrong in a code file itself, or in those that use a shader file's programs."""
        if is_code_file(path):
            return self._session.heeded(self._read(path).warnings)
        jobs = (job for stages in programs for job in stages)
        if not (files := {file for job in jobs if job.use for file in job.use.files}):
            return []
        application, real = self._session.strings.application, self._session.settings.real
        found = application.read(application.loaders_of([path])).warnings
        return self._session.heeded([w for w in found if w.file and real(w.file) in files])

    def strings_in(self, path: str) -> list[EmbeddedSource]:
        """Every reading of every string that has text in a code file. Shaders come first."""
        if path not in self._strings:
            programs, chunks, _ = self._read(path)
            jobs = (job for stages in programs for read in self.readings(stages) for job in read)
            sources = self._sources(dict.fromkeys([*(job.path for job in jobs), *chunks]))
            self._strings[path] = [s for s in sources if any(f.path == path for f in s.files)]
        return self._strings[path]

    def readings(self, stages: Stages) -> Iterator[Stages]:
        """A program, then the same for each other outcome of the conditions in its strings."""
        strings = self._sources(job.path for job in stages if job.is_string)
        counts = {string.path: len(string.other_readings) for string in strings}

        def read(job: Job, number: int) -> Job:
            has_reading = number <= counts.get(job.path, 0)
            path = reading_path(job.path, number) if has_reading else job.path
            return replace(job, path=path, program_key=reading_path(job.program_key, number))

        yield stages
        for number in range(1, max(counts.values(), default=0) + 1):
            yield tuple(read(job, number) for job in stages)

    def including(self, path: str) -> list[Stages]:
        """The programs in strings that include a shader file, or import and splice it."""
        graph, name = self._session.graph, os.path.basename(path)

        def may_have_it(file: str, text: str) -> bool:
            found = (graph.resolver.find(target, file).path for target in _INCLUDE.findall(text))
            return name in text or "glslify" in text or any(found)

        def has_it(stages: Stages) -> bool:
            strings = [job.path for job in stages]
            files = (file.path for source in self._sources(strings) for file in source.files)
            return path in files or path in graph.reach(strings)

        files = (f for f, text in self.files_with() if may_hold_glsl(text) and may_have_it(f, text))
        readings = (r for f in files for stages in self.programs(f) for r in self.readings(stages))
        return list(filter(has_it, dict.fromkeys(readings)))

    def files_with(self, word: str = "") -> Iterator[tuple[str, str]]:
        """The path and the text of each of the project's own code files that has a word."""
        self._has_searched = True
        search, root = self._search, self._session.resolver.root
        unsaved = (
            p for p in self._session.files.overlays if is_code_file(p) and is_within(p, root)
        )
        for path in dict.fromkeys([*unsaved, *search.files_in(root)]):
            text = search.text(path)
            if word in text and not search.is_foreign(path) and search.is_own(path, root):
                yield path, text

    def state_of(self, key: Stages | str) -> tuple[object, ...]:
        """A value that changes with any edit to the code that can change a program's diagnostics.

        `key` is a program, or a chunk's path. Its use is left out, since a job holds that. Moving
        a string within its file changes nothing.
        """
        jobs = () if isinstance(key, str) else key
        paths = filter(is_string_name, [key] if isinstance(key, str) else [j.path for j in key])
        readings = [r for source in self._sources(paths) for r in (source, *source.other_readings)]
        bindings = (binding for job in jobs[-1:] if job.use for binding in job.use.bindings)
        binders = sorted({place.file for binding in bindings for place in binding.places})
        texts = [file.text for reading in readings for file in reading.files]
        texts += map(self._session.resolver.text, binders)
        # A comment outside a string may silence a warning in it, or one about its use.
        silencing = (text for text in texts if "glslpack-ignore" in text)
        return (*((r.value, r.unknown, r.doubt) for r in readings), *silencing)

    def depends_on(self, path: str) -> bool:
        """Whether a file that has not been parsed may come to hold a shader, or to use one."""
        if not (is_code_file(path) or path.endswith(os.sep + ".gitignore")):
            return False
        folders = relative_path(path, self._session.resolver.root).split("/")[:-1]
        is_hidden = any(name.startswith(".") for name in folders)
        return not (is_hidden or self._search.is_foreign(path))

    def is_listed(self, path: str) -> bool:
        """Whether the search for code has come across a file."""
        root = self._session.resolver.root
        return self._has_searched and is_code_file(path) and path in self._search.files_in(root)

    def _read(self, path: str) -> _Contents:
        if path not in self._contents:
            contents = _Contents([], [])
            with contextlib.suppress(GlslpackError):
                if self._may_hold_glsl(path):
                    found = self._session.strings.find([path], with_partners=True)
                    chunks = [chunk.path for chunk in found.chunks]
                    contents = _Contents(self._session.programs_with(path), chunks, found.warnings)
                if not contents.programs and self.may_bind(path):
                    contents.programs.extend(self._bound_in(path))
            self._contents[path] = contents
            for reading in (r for stages in contents.programs for r in self.readings(stages)):
                for job in reading:
                    self._programs.setdefault(job.path, {})[reading] = None
                sources = self._sources(job.path for job in reading)
                self._parts.update(file.path for source in sources for file in source.files)
        return self._contents[path]

    def _bound_in(self, path: str) -> Iterator[Stages]:
        """The programs whose uniforms or attributes a file names, though it has no shader."""

        def is_bound(use: Use | None) -> bool:
            return bool(use and any(p.file == path for b in use.bindings for p in b.places))

        for file in dict.fromkeys(use.stages[-1][1] for use in self.uses() if is_bound(use)):
            yield from (p for p in self._session.programs_with(file) if is_bound(p[-1].use))

    def _may_hold_glsl(self, path: str) -> bool:
        """Whether a file is the user's, and may hold or use a shader. Nothing is parsed."""
        self._has_searched = True
        is_candidate = path in self._parts or may_have_shaders(self._search.text(path))
        return is_candidate and not self._search.is_foreign(path)

    def _sources(self, paths: Iterable[str]) -> Iterator[EmbeddedSource]:
        sources = map(self._session.resolver.read, filter(self._session.files.digest, paths))
        return (source for source in sources if isinstance(source, EmbeddedSource))
