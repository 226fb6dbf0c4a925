"""Writes the output folder: all files or none, each atomically, and never over a source."""

import contextlib
import hashlib
import json
import os
import re
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass
from typing import NamedTuple

from glslpack.diagnostics import failure
from glslpack.link.finder import display_path, is_within
from glslpack.link.scanning import OUTPUT_RECORD
from glslpack.syntax.language import SHADER_SUFFIXES
from glslpack.syntax.tokens import blank_comments

RECORD_VERSION = 1

_QUOTED_INCLUDE = re.compile(r"""^[ \t]*#[ \t]*include[ \t]*["']""", re.MULTILINE)


class OutputFile(NamedTuple):
    name: str
    """Relative to the output folder, with forward slashes."""
    text: str
    entry: str | None
    """The real path of its entry; None for a file about the whole build."""


@dataclass(frozen=True)
class Changes:
    """What it takes to bring an output folder up to date."""

    folder: str
    writes: Mapping[str, bytes]
    removals: Sequence[str]


def plan_changes(folder: str, files: Sequence[OutputFile], sources: Set[str]) -> Changes:
    """Raises GlslpackError if two files share a name, or one would replace a source."""
    folder = os.path.realpath(folder)
    _check_names(files)
    recorded = _read_record(folder)
    record, writes = dict(recorded), {}
    for file in files:
        data = file.text.encode()
        path = os.path.join(folder, file.name)
        existing = _read(path)
        if existing is not None:
            _refuse_source(path, existing, sources, is_ours=file.name in recorded)
        if existing != data:
            writes[file.name] = data
        entry = file.entry and os.path.relpath(file.entry, folder).replace(os.sep, "/")
        record[file.name] = {"entry": entry, "sha256": hashlib.sha256(data).hexdigest()}
    removals = []
    built = {record[file.name]["entry"] for file in files} | {None}
    for name in sorted(recorded.keys() - {file.name for file in files}):
        # An entry that exists but was not part of this build keeps its outputs.
        entry = recorded[name]["entry"]
        is_stale = entry in built or not os.path.exists(os.path.join(folder, entry or ""))
        if is_stale and _is_untouched(folder, name, record.pop(name)["sha256"], sources):
            removals.append(name)
    if record != recorded:
        content = {"version": RECORD_VERSION, "outputs": record}
        writes[OUTPUT_RECORD] = (json.dumps(content, indent=1, sort_keys=True) + "\n").encode()
    return Changes(folder, writes, removals)


def apply_changes(changes: Changes) -> None:
    """Everything that can fail is done before the first file is replaced."""
    staged: dict[str, str] = {}
    made: list[str] = []
    path = changes.folder
    try:
        for index, (name, data) in enumerate(changes.writes.items()):
            path = os.path.join(changes.folder, name)
            _make_folders(os.path.dirname(path), made)
            if os.path.isdir(path):
                raise IsADirectoryError(0, "it is a folder")
            staged[path] = os.path.join(os.path.dirname(path), f".glslpack-{os.getpid()}-{index}")
            with open(staged[path], "wb") as file:
                file.write(data)
        for path, temporary in staged.items():
            os.replace(temporary, path)
    except BaseException as error:
        for remove, paths in ((os.remove, [*staged.values()]), (os.rmdir, made[::-1])):
            for each in paths:
                with contextlib.suppress(OSError):
                    remove(each)
        if not isinstance(error, OSError):
            raise
        message = f"cannot write {display_path(path)}: {error.strerror}"
        raise failure("cannot-write", message, "choose another folder with -o") from None
    for name in changes.removals:
        with contextlib.suppress(OSError):
            os.remove(path := os.path.join(changes.folder, name))
            if os.path.dirname(path) != changes.folder:
                os.rmdir(os.path.dirname(path))


def _make_folders(folder: str, made: list[str]) -> None:
    if not os.path.isdir(folder):
        _make_folders(os.path.dirname(folder), made)
        os.makedirs(folder, exist_ok=True)
        made.append(folder)


def _read(path: str) -> bytes | None:
    try:
        with open(path, "rb") as file:
            return file.read()
    except OSError:
        return None


def _read_record(folder: str) -> dict[str, dict[str, str | None]]:
    """A record that cannot be read claims nothing, so nothing is removed on its word."""
    try:
        outputs = json.loads(_read(os.path.join(folder, OUTPUT_RECORD)) or "")["outputs"]
        return {
            name: {"entry": each["entry"] and str(each["entry"]), "sha256": each["sha256"]}
            for name, each in outputs.items()
        }
    except (ValueError, KeyError, TypeError, AttributeError):
        return {}


def _check_names(files: Sequence[OutputFile]) -> None:
    seen: dict[str, OutputFile] = {}
    for file in files:
        if (first := seen.setdefault(file.name, file)) is not file:
            origins = " and ".join(display_path(each.entry or ".") for each in (first, file))
            help = "rename one, or name a folder that holds both"
            raise failure("usage", f"{origins} would both be written to {file.name}", help)


def _refuse_source(path: str, existing: bytes, sources: Set[str], *, is_ours: bool) -> None:
    # No bundle has a quoted include, so a shader with one was written by hand.
    looks_like_source = (
        not is_ours
        and path.lower().endswith(SHADER_SUFFIXES)
        and _QUOTED_INCLUDE.search(blank_comments(existing.decode(errors="replace")))
    )
    if looks_like_source or os.path.realpath(path) in sources:
        message = f"{display_path(path)} is a source, and would be overwritten"
        raise failure("usage", message, "choose another folder with -o")


def _is_untouched(folder: str, name: str, sha256: str | None, sources: Set[str]) -> bool:
    path = os.path.realpath(os.path.join(folder, name))
    data = _read(path) if is_within(path, folder) and path not in sources else None
    return data is not None and hashlib.sha256(data).hexdigest() == sha256
