"""Brings the output folder up to date, or tells how it is out of date."""

import contextlib
import functools
import hashlib
import os
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from glslpack.diagnostics import Diagnostic, failure
from glslpack.link.finder import display_path, is_within
from glslpack.link.scanning import OUTPUT_RECORD
from glslpack.project.files import OutputFile, depfile_text, output_files
from glslpack.project.protection import Protection
from glslpack.project.record import Recorded, read_record, record_text
from glslpack.project.results import Result
from glslpack.project.settings import Settings
from glslpack.project.writing import exclusive, write_all


class Changes(NamedTuple):
    """What it takes to bring an output folder up to date. Names are relative to it."""

    writes: Mapping[str, bytes]
    removals: Sequence[str]
    record: Mapping[str, Recorded] | None
    """None if it stays as it is."""


def write_outputs(settings: Settings, results: Sequence[Result], depfile: str | None) -> Changes:
    """Raises GlslpackError, having changed nothing, if a file cannot or must not be written."""
    folder, protection = os.path.realpath(settings.output), Protection(settings, results)
    files = output_files(settings, results)
    paths: dict[str, bytes] = {}
    if depfile:
        protection.check_depfile(depfile)
        text = depfile_text(settings, files, results)
        paths[os.path.abspath(depfile)] = os.fsencode(text)
    with exclusive(folder):
        changes = _plan(folder, files, protection)
        paths |= {os.path.join(folder, name): data for name, data in changes.writes.items()}
        # Last, so that after a kill it still lists the stale files.
        record = {} if changes.record is None else {OUTPUT_RECORD: record_text(changes.record)}
        paths |= {os.path.join(folder, name): text.encode() for name, text in record.items()}
        write_all(paths, folder)
        for name in changes.removals:
            _remove(folder, name)
        # Make goes by dates, and would run the build again and again for an unchanged output.
        for file in files if depfile else ():
            with contextlib.suppress(OSError):
                os.utime(os.path.join(folder, file.name))
    return changes


def stale_outputs(settings: Settings, results: Sequence[Result]) -> list[Diagnostic]:
    """An error for each file that a build would write or remove."""
    folder = os.path.realpath(settings.output)
    changes = _plan(folder, output_files(settings, results), Protection(settings, results))
    states = dict.fromkeys(changes.removals, "no longer built") | {
        name: "out of date" if os.path.exists(os.path.join(folder, name)) else "missing"
        for name in changes.writes
    }
    return [
        Diagnostic(
            "error", "stale-output", f"the file is {state}", display_path(f"{folder}/{name}")
        )
        for name, state in sorted(states.items())
    ]


def _plan(folder: str, files: Sequence[OutputFile], protection: Protection) -> Changes:
    _check_names(files)
    recorded = read_record(folder)
    record, writes = dict(recorded), {}
    from_folder = functools.cache(lambda path: os.path.relpath(path, folder).replace(os.sep, "/"))
    for file in files:
        path = os.path.join(folder, file.name)
        existing, digest = _read(path), _digest(file.data)
        is_ours = existing == file.data or _is_as_recorded(existing, recorded.get(file.name))
        protection.check_output(path, existing, is_ours=is_ours)
        if existing != file.data:
            writes[file.name] = file.data
        entry = None
        if file.origin:
            entry_folder, entry_name = os.path.split(file.origin.job.path)
            entry = f"{from_folder(entry_folder)}/{entry_name}"
        record[file.name] = Recorded(entry, digest)
    removals = []
    built = {record[file.name].entry for file in files} | {None}
    for name in sorted(recorded.keys() - {file.name for file in files}):
        # An entry that exists but was not part of this build keeps its outputs.
        entry = recorded[name].entry
        if entry in built or not os.path.exists(os.path.join(folder, entry or "")):
            path, old = os.path.realpath(os.path.join(folder, name)), record.pop(name)
            is_free = is_within(path, folder) and not protection.is_read_by_build(path)
            if is_free and _is_as_recorded(_read(path), old):
                removals.append(name)
    return Changes(writes, removals, None if record == recorded else record)


def _check_names(files: Sequence[OutputFile]) -> None:
    seen: dict[str, OutputFile] = {}
    for file in files:
        if (first := seen.setdefault(file.name, file)) is not file:
            one, other = (e.origin.job.name if e.origin else "an index" for e in (first, file))
            help = "rename one, or name a folder that holds both"
            raise failure("usage", f"{one} and {other} would both be written to {file.name}", help)


def _read(path: str) -> bytes | None:
    if not os.path.isfile(path):
        return None
    try:
        with open(path, "rb") as file:
            return file.read()
    except OSError:
        return b""


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def _is_as_recorded(data: bytes | None, recorded: Recorded | None) -> bool:
    return data is not None and recorded is not None and _digest(data) == recorded.sha256


def _remove(folder: str, name: str) -> None:
    """The file, and the folders that this leaves empty."""
    with contextlib.suppress(OSError):
        os.remove(os.path.join(folder, name))
        while name := os.path.dirname(name):
            os.rmdir(os.path.join(folder, name))
