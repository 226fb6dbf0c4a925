"""Brings the output folder up to date, or tells how it is out of date."""

import contextlib
import functools
import hashlib
import os
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from glslpack.diagnostics import Code, Diagnostic, failure
from glslpack.project.atomic import exclusive, write_all
from glslpack.project.formats import Gallery, OutputFile, bundle_files, depfile_text, overview_files
from glslpack.project.ownership import Protection, Recorded, read_record, record_text
from glslpack.project.results import Result
from glslpack.project.settings import Settings
from glslpack.source.resolver import is_within
from glslpack.source.store import OUTPUT_RECORD


class Changes(NamedTuple):
    """What it takes to bring an output folder up to date. Names are relative to it."""

    files: Sequence[OutputFile]
    """All that the build makes, changed or not."""
    writes: Mapping[str, bytes]
    removals: Sequence[str]
    record: Mapping[str, Recorded] | None
    """None if it stays as it is."""


def write_outputs(
    settings: Settings,
    results: Sequence[Result],
    depfile: str | None = None,
    gallery: Gallery | None = None,
) -> Changes:
    """Writes what has changed, and removes what is stale.

    Raises GlslpackError, having changed nothing, if a file cannot or must not be written.
    """
    folder = settings.real(settings.output)
    with exclusive(folder, settings.display):
        changes = _plan(settings, results, gallery)
        paths = {os.path.join(folder, name): data for name, data in changes.writes.items()}
        if depfile:
            Protection(settings, results).check_depfile(depfile := settings.absolute(depfile))
            text = depfile_text(settings, changes.files, results)
            paths[depfile] = os.fsencode(text)
        if changes.record is not None:
            path = os.path.join(folder, OUTPUT_RECORD)
            record = {path: record_text(changes.record).encode()}
            # After a kill, an old record still lists the stale files; a first one marks the folder.
            paths = paths | record if os.path.exists(path) else record | paths
        write_all(paths, folder, settings.display)
        for name in changes.removals:
            _remove(folder, name)
        # Make goes by dates, and would run the build again and again for an unchanged output.
        for file in changes.files if depfile else ():
            with contextlib.suppress(OSError):
                os.utime(os.path.join(folder, file.name))
    return changes


def stale_outputs(
    settings: Settings, results: Sequence[Result], gallery: Gallery | None = None
) -> list[Diagnostic]:
    """An error for each file that a build would write or remove."""
    folder = settings.real(settings.output)
    changes = _plan(settings, results, gallery)
    states = dict.fromkeys(changes.removals, "no longer built") | {
        name: "out of date" if os.path.exists(os.path.join(folder, name)) else "missing"
        for name in changes.writes
    }
    return [
        Diagnostic(
            "error", Code.STALE_OUTPUT, f"the file is {state}", settings.display(f"{folder}/{name}")
        )
        for name, state in sorted(states.items())
    ]


def _plan(settings: Settings, results: Sequence[Result], gallery: Gallery | None) -> Changes:
    folder, protection = settings.real(settings.output), Protection(settings, results)
    recorded = read_record(folder)
    files = [file for result in results for file in bundle_files(result, settings.emit)]
    entries = _entries_of(files, folder)
    if _is_partial(settings):
        _check_owners(settings, entries, recorded, folder)
    earlier = {name: each for name, each in recorded.items() if name not in entries}
    kept = _kept(settings, results, earlier, folder)
    overviews = overview_files(settings, results, kept.keys(), gallery)
    files += [OutputFile(name, text.encode()) for name, text in overviews]
    _check_names(files)
    record, writes = dict(kept), {}
    for file in files:
        path = os.path.join(folder, file.name)
        existing = _read(path)
        is_ours = existing == file.data or _is_as_recorded(existing, recorded.get(file.name))
        protection.check_output(path, existing, is_ours=is_ours)
        if existing != file.data:
            writes[file.name] = file.data
        record[file.name] = Recorded(entries.get(file.name), _digest(file.data))
    removals = []
    for name in sorted(recorded.keys() - record.keys()):
        path = os.path.realpath(os.path.join(folder, name))
        is_free = is_within(path, folder) and not protection.is_read_by_build(path)
        if is_free and _is_as_recorded(_read(path), recorded[name]):
            removals.append(name)
    return Changes(files, writes, removals, None if record == recorded else record)


def _is_partial(settings: Settings) -> bool:
    """Whether the output folder is also that of configured entries which are not being built."""
    return bool(settings.entries) and not settings.is_whole


def _check_owners(
    settings: Settings, entries: Mapping[str, str], recorded: Mapping[str, Recorded], folder: str
) -> None:
    for name, entry in entries.items():
        owner = recorded[name].entry if name in recorded else None
        if owner and owner != entry and os.path.exists(path := os.path.join(folder, owner)):
            shown = settings.display(os.path.join(folder, name))
            message = f"{shown} is the output of {settings.display(path)}, and would be overwritten"
            raise failure(
                Code.USAGE, message, "build all entries, or choose another folder with -o"
            )


def _entries_of(files: Sequence[OutputFile], folder: str) -> dict[str, str]:
    """By each file's name, its entry as seen from the output folder."""
    from_folder = functools.cache(lambda path: os.path.relpath(path, folder).replace(os.sep, "/"))
    places = ((file.name, os.path.split(file.origin.job.path)) for file in files if file.origin)
    return {name: f"{from_folder(parent)}/{entry}" for name, (parent, entry) in places}


def _kept(
    settings: Settings, results: Sequence[Result], earlier: Mapping[str, Recorded], folder: str
) -> dict[str, Recorded]:
    """Of the outputs that this build does not make, those that are not its business."""
    makes_bundles = not {"glsl", "js"}.isdisjoint(settings.emit)
    owns_folder = bool(settings.entries) and not settings.paths
    inputs = () if _is_partial(settings) else settings.inputs
    scanned = [settings.real(path) for path in inputs if settings.is_folder(path)]
    places = {each.job.path: os.path.dirname(each.job.output) for each in results}

    def stays(name: str, entry: str) -> bool:
        if not (os.path.exists(entry) and os.path.exists(os.path.join(folder, name))):
            return False
        is_covered = owns_folder or any(is_within(entry, each) for each in scanned)
        if entry not in places:
            return not is_covered
        # Building shaders/a/b.frag alone writes b.frag, which does not replace a/b.frag.
        return not (makes_bundles and (is_covered or places[entry] == os.path.dirname(name)))

    return {
        name: each
        for name, each in earlier.items()
        if each.entry and stays(name, os.path.normpath(os.path.join(folder, each.entry)))
    }


def _check_names(files: Sequence[OutputFile]) -> None:
    seen: dict[str, OutputFile] = {}
    for file in files:
        if (first := seen.setdefault(file.name, file)) is not file:
            one, other = (e.origin.job.name if e.origin else "an index" for e in (first, file))
            help = "rename one, or name a folder that holds both"
            raise failure(
                Code.USAGE, f"{one} and {other} would both be written to {file.name}", help
            )


def _read(path: str) -> bytes | None:
    if not os.path.isfile(path):
        return None
    try:
        with open(path, "rb", buffering=0) as file:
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
