"""The output folder's record: the files that glslpack wrote there, each with its hash."""

import json
import os
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from glslpack.output.disk import digest, read_if_file, with_lf
from glslpack.source.file_paths import ancestors, relative_path
from glslpack.source.folders import OUTPUT_RECORD
from glslpack.syntax.memos import memo

RECORD_VERSION = 1


class RecordedFile(NamedTuple):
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


def read_record(folder: str) -> Mapping[str, RecordedFile]:
    """What glslpack wrote to a folder. A damaged record lists nothing."""
    data = read_if_file(os.path.join(folder, OUTPUT_RECORD))
    return _parsed(data) if data else {}


@memo(4)
def _parsed(record: bytes) -> Mapping[str, RecordedFile]:
    try:
        outputs = json.loads(record)["outputs"]
        return {
            name: RecordedFile(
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


def record_text(outputs: Mapping[str, RecordedFile]) -> str:
    """The record as JSON, one line a file, so that it merges well where it is committed."""
    lines = (
        f"{json.dumps(name)}: {json.dumps(_fields(outputs[name]))}" for name in sorted(outputs)
    )
    return f'{{"version": {RECORD_VERSION}, "outputs": {{\n' + ",\n".join(lines) + "\n}}\n"


def _fields(output: RecordedFile) -> dict[str, object]:
    return {key: value for key, value in output._asdict().items() if value or key == "entry"}


def is_output(path: str) -> bool:
    """Whether a build wrote the file at this real path."""
    return any(_listings(path))


def recorded_entry(path: str) -> str | None:
    """The path of the entry from which a build wrote the file at this real path, if one did."""
    entries = (os.path.join(folder, file.entry) for folder, file in _listings(path) if file.entry)
    return next(map(os.path.normpath, entries), None)


def _listings(path: str) -> Iterator[tuple[str, RecordedFile]]:
    """Each folder whose record lists the file at a real path, with what it says."""
    for folder in ancestors(os.path.dirname(path)):
        if (record := read_record(folder)) and (file := record.get(relative_path(path, folder))):
            yield folder, file
