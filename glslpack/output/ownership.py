"""Tells the files that glslpack wrote from the user's own, which it never writes over."""

import hashlib
import json
import os
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from glslpack.config.settings import Settings
from glslpack.diagnostics import Code, Diagnostic, GlslpackError, failure, listed
from glslpack.output.results import Result
from glslpack.source.file_paths import ancestors, relative_path
from glslpack.source.folders import OUTPUT_RECORD
from glslpack.syntax.cached import cached_property
from glslpack.syntax.language import SHADER_SUFFIXES

RECORD_VERSION = 1


class Recorded(NamedTuple):
    """One output, as the folder's record lists it."""

    entry: str | None
    """The file's entry, relative to the output folder; None for an overview."""
    sha256: str
    bundles: Mapping[str, str] = {}
    """For an overview, the entry of each bundle in it."""
    replaces: str | None = None
    """While a build is writing, the hash of the output that may still be in the file's place."""

    def describes(self, data: bytes | None) -> bool:
        """Whether `data` is what was written, though git may have changed its line ends."""
        hashes = (self.sha256, self.replaces)
        return data is not None and (digest(data) in hashes or digest(with_lf(data)) in hashes)


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def with_lf(data: bytes) -> bytes:
    """Text as it was before a checkout gave it CRLF. Like git, this leaves binary data alone."""
    return data if b"\0" in data else data.replace(b"\r\n", b"\n")


def read_file(path: str) -> bytes | None:
    """The bytes of a regular file, if there is one; empty if it cannot be read."""
    if not os.path.isfile(path):
        return None
    try:
        with open(path, "rb", buffering=0) as file:
            return file.read()
    except OSError:
        return b""


def read_record(folder: str) -> dict[str, Recorded]:
    """What glslpack wrote to a folder. A damaged record lists nothing."""
    try:
        outputs = json.loads(read_file(os.path.join(folder, OUTPUT_RECORD)) or b"")["outputs"]
        return {
            name: Recorded(
                fields["entry"] and str(fields["entry"]),
                str(fields["sha256"]),
                {bundle: str(entry) for bundle, entry in fields.get("bundles", {}).items()},
                fields.get("replaces"),
            )
            for name, fields in outputs.items()
            if _is_name_in_folder(name)
        }
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        return {}


def _is_name_in_folder(name: str) -> bool:
    try:
        return b"\0" not in os.fsencode(name) and {"", ".", ".."}.isdisjoint(name.split("/"))
    except UnicodeError:
        return False


def record_text(outputs: Mapping[str, Recorded]) -> str:
    """The record as JSON, one line a file, so that it merges well where it is committed."""
    lines = (
        f"{json.dumps(name)}: {json.dumps(_fields(outputs[name]))}" for name in sorted(outputs)
    )
    return f'{{"version": {RECORD_VERSION}, "outputs": {{\n' + ",\n".join(lines) + "\n}}\n"


def _fields(output: Recorded) -> dict[str, object]:
    return {key: value for key, value in output._asdict().items() if value or key == "entry"}


def is_output(path: str) -> bool:
    """Whether a build wrote the file at this real path."""
    folders = ancestors(os.path.dirname(path))
    return any(relative_path(path, folder) in read_record(folder) for folder in folders)


class OverwriteGuard:
    """Tells the user's files from those that a build may replace."""

    def __init__(self, settings: Settings, results: Sequence[Result]) -> None:
        self._settings, self._results = settings, results
        self._output = settings.real(settings.output)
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
        self, replaced: Mapping[str, bytes], recorded: Mapping[str, Recorded]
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


def identity(path: str) -> tuple[int, int] | None:
    """A file's or folder's device and inode, which links and letter case do not change."""
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_dev, status.st_ino
