"""Brings the output folder up to date, or tells how it is out of date."""

import contextlib
import functools
import os
import unicodedata
from collections.abc import Collection, Mapping, Sequence, Set
from dataclasses import replace
from typing import NamedTuple

from glslpack.config.settings import Settings
from glslpack.diagnostics import Code, Diagnostic, GlslpackError, failure
from glslpack.output.atomic import exclusive, write_all
from glslpack.output.formats import (
    Gallery,
    OutputFile,
    bundle_suffixes,
    depfile_text,
    file_names,
    output_files,
)
from glslpack.output.ownership import (
    OverwriteGuard,
    Recorded,
    digest,
    identity,
    read_file,
    read_record,
    record_text,
    with_lf,
)
from glslpack.output.results import Result
from glslpack.source.resolver import is_within
from glslpack.source.store import OUTPUT_RECORD, relative_path


class Changes(NamedTuple):
    """The changes that bring an output folder up to date. Names are relative to the folder."""

    files: Sequence[OutputFile]
    """Every file that the build makes, changed or not."""
    writes: Mapping[str, bytes]
    removals: Sequence[str]
    record: Mapping[str, Recorded]


def write_outputs(
    settings: Settings,
    results: Sequence[Result],
    depfile: str | None = None,
    gallery: Gallery | None = None,
    failed: Set[str] = frozenset(),
) -> Changes:
    """Writes what has changed, and removes what is stale.

    The entries at the real paths in `failed` keep the outputs that they have.
    Raises GlslpackError, having changed nothing, if a file cannot or must not be written.
    """
    folder = settings.real(settings.output)
    with exclusive(folder, settings.display):
        recorded = read_record(folder)
        overwrite_guard = OverwriteGuard(settings, results, bool(recorded))
        changes = _plan(settings, results, gallery, recorded, overwrite_guard, failed)
        # The record is written first and still lists the stale files, in case of a kill.
        interim = {**changes.record, **{name: recorded[name] for name in changes.removals}}
        record = os.path.join(folder, OUTPUT_RECORD)
        paths = {record: record_text(interim).encode()} if interim != recorded else {}
        paths |= {os.path.join(folder, name): data for name, data in changes.writes.items()}
        if depfile:
            overwrite_guard.check_depfile(depfile := settings.absolute(depfile))
            paths[depfile] = os.fsencode(depfile_text(settings, changes.files, results))
        write_all(paths, folder, settings.display)
        for name in changes.removals:
            _remove(folder, name)
        if changes.removals:
            # If this fails, the record lists files that are gone, which does no harm.
            with contextlib.suppress(GlslpackError):
                write_all({record: record_text(changes.record).encode()}, folder, settings.display)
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
    recorded = read_record(folder)
    # Nothing is replaced, so a file that is not ours is only out of date.
    overwrite_guard = OverwriteGuard(replace(settings, force=True), results, bool(recorded))
    changes = _plan(settings, results, gallery, recorded, overwrite_guard)
    states = dict.fromkeys(changes.removals, "no longer built")
    for name, data in changes.writes.items():
        if (existing := read_file(os.path.join(folder, name))) is None:
            states[name] = "missing"
        elif with_lf(existing) != data:
            states[name] = "out of date"
    return [
        Diagnostic(
            "error", Code.STALE_OUTPUT, f"the file is {state}", settings.display(f"{folder}/{name}")
        )
        for name, state in sorted(states.items())
    ]


def _plan(
    settings: Settings,
    results: Sequence[Result],
    gallery: Gallery | None,
    recorded: Mapping[str, Recorded],
    overwrite_guard: OverwriteGuard,
    failed: Set[str] = frozenset(),
) -> Changes:
    folder = settings.real(settings.output)
    entries = _entries_of(settings, results, folder)
    recorded = _respelt(recorded, entries, folder)
    if _is_partial(settings) and not settings.force:
        _check_owners(settings, entries, recorded, folder)
    earlier = {name: output for name, output in recorded.items() if name not in entries}
    kept = _kept(settings, results, earlier, folder, failed)
    files = list(output_files(settings, results, kept.keys(), gallery))
    _check_names(files)
    record, writes = dict(kept), {}
    for file in files:
        path = os.path.join(folder, file.name)
        existing = read_file(path)
        overwrite_guard.check_output(path, existing, file.data, recorded.get(file.name))
        if existing != file.data:
            writes[file.name] = file.data
        record[file.name] = Recorded(entries.get(file.name), digest(file.data))
    removals = []
    for name in sorted(recorded.keys() - record.keys()):
        path = os.path.realpath(os.path.join(folder, name))
        is_free = is_within(path, folder) and not overwrite_guard.is_read_by_build(path)
        if is_free and recorded[name].describes(read_file(path)):
            removals.append(name)
    return Changes(files, writes, removals, record)


def _folded(name: str) -> str:
    """A key that is equal for names which Windows or macOS treats as one."""
    return unicodedata.normalize("NFD", name).casefold()


def _respelt(
    recorded: Mapping[str, Recorded], names: Collection[str], folder: str
) -> Mapping[str, Recorded]:
    """The record with `A.frag` renamed to `a.frag`, if the build now spells that file so."""
    new = {_folded(name): name for name in names if name not in recorded}

    def spelling(old: str) -> str:
        name = new.get(_folded(old), old)
        paths = (os.path.join(folder, variant) for variant in (old, name))
        return name if name != old and len(set(map(identity, paths))) == 1 else old

    return {spelling(name): output for name, output in recorded.items()} if new else recorded


def _is_partial(settings: Settings) -> bool:
    """Whether the output folder is shared with configured entries that are not being built."""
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


def _entries_of(settings: Settings, results: Sequence[Result], folder: str) -> dict[str, str]:
    """The entry of each output file, as a path relative to the output folder."""
    from_folder = functools.cache(lambda path: relative_path(path, folder))
    places = (
        (name, os.path.split(r.job.path)) for r in results for name in file_names(settings, r)
    )
    return {name: f"{from_folder(parent)}/{entry}" for name, (parent, entry) in places}


def _kept(
    settings: Settings,
    results: Sequence[Result],
    earlier: Mapping[str, Recorded],
    folder: str,
    failed: Set[str],
) -> dict[str, Recorded]:
    """The earlier outputs that this build does not make, and must leave in place."""
    makes_bundles = bool(bundle_suffixes(settings))
    owns_folder = bool(settings.entries) and not settings.paths
    inputs = () if _is_partial(settings) else settings.inputs
    scanned = [settings.real(path) for path in inputs if settings.is_folder(path)]
    places = {result.job.path: os.path.dirname(result.job.output) for result in results}

    def stays(name: str, entry: str) -> bool:
        if not (os.path.exists(entry) and os.path.exists(os.path.join(folder, name))):
            return False
        if entry in failed:
            return True
        is_covered = owns_folder or any(is_within(entry, root) for root in scanned)
        if entry not in places:
            return not is_covered
        # Building shaders/a/b.frag alone writes b.frag, which does not replace a/b.frag.
        return not (makes_bundles and (is_covered or places[entry] == os.path.dirname(name)))

    return {
        name: output
        for name, output in earlier.items()
        if output.entry and stays(name, os.path.normpath(os.path.join(folder, output.entry)))
    }


def _check_names(files: Sequence[OutputFile]) -> None:
    seen: dict[str, OutputFile] = {}
    for file in files:
        if (first := seen.setdefault(_folded(file.name), file)) is not file:
            one, other = (f.origin.job.name if f.origin else "an index" for f in (first, file))
            message = f"{one} and {other} would both be written to {file.name}"
            if first.name == file.name:
                raise failure(Code.USAGE, message, "rename one, or name a folder that holds both")
            message += f" on Windows or macOS, which take {first.name} for the same name"
            raise failure(Code.USAGE, message, "rename one")


def _remove(folder: str, name: str) -> None:
    """Removes a file, and the folders that this leaves empty."""
    with contextlib.suppress(OSError):
        os.remove(os.path.join(folder, name))
        while name := os.path.dirname(name):
            os.rmdir(os.path.join(folder, name))
