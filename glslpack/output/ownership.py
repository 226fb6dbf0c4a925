"""Tells the files that glslpack wrote from the user's own, which it never writes over."""

import os
from collections.abc import Mapping, Sequence

from glslpack.config.settings import Settings
from glslpack.diagnostics import Code, Diagnostic, GlslpackError, failure, listed
from glslpack.output.disk import identity
from glslpack.output.record import RecordedFile
from glslpack.output.results import Result
from glslpack.syntax.cached import cached_property
from glslpack.syntax.language import SHADER_SUFFIXES


class OverwriteGuard:
    """Refuses outputs that would replace a source, or a file that glslpack did not write."""

    def __init__(self, settings: Settings, results: Sequence[Result]) -> None:
        self._settings, self._results = settings, results
        self._output = settings.real_output
        self._output_is_scanned = self._output in settings.starts(settings.inputs)

    def is_read_by_build(self, path: str) -> bool:
        file_id = identity(path)
        return file_id is not None and file_id in self._sources

    @cached_property
    def _sources(self) -> set[tuple[int, int] | None]:
        paths = {path for result in self._results for path in result.inputs}
        paths.update(filter(os.path.isfile, self._settings.starts(self._settings.inputs)))
        if config := self._settings.config:
            paths.add(self._settings.real(config))
        return set(map(identity, paths))

    def check_sources(self, path: str, exists: bool) -> None:
        """Raises GlslpackError if an output at `path` would replace a source, or pass for one."""
        if exists and self.is_read_by_build(path):
            problem = "is a source, and would be overwritten"
        elif self._output_is_scanned and path.lower().endswith(SHADER_SUFFIXES):
            problem = "would be written among the sources"
        else:
            return
        message = f"{self._settings.display(path)} {problem}"
        raise failure(Code.USAGE, message, "choose another folder with -o")

    def check_replacements(
        self, replaced: Mapping[str, bytes], recorded: Mapping[str, RecordedFile]
    ) -> None:
        """Raises GlslpackError unless the record shows that glslpack wrote all of these files.

        `replaced` has the present content of each file that would change, by its name.
        """
        foreign = [
            name
            for name, data in replaced.items()
            if not (name in recorded and recorded[name].describes(data))
        ]
        if not foreign or self._settings.force:
            return
        first, *others = (self._settings.display(f"{self._output}/{name}") for name in foreign)
        if foreign[0] in recorded:
            problem = "was changed after glslpack wrote it"
            help = "move the change into the source, then delete the file or give --force"
        else:
            problem = "is not in glslpack's record of what it wrote"
            help = "if it is an old output, give --force once; if it is yours, choose another -o"
        notes = (f"--force would also replace {listed(others)}",) if others else ()
        message = f"{first} {problem}, and would be overwritten"
        raise GlslpackError(Diagnostic("error", Code.USAGE, message, notes=notes, help=help))
