"""Brings the output folder up to date, or tells how it is out of date."""

import contextlib
import os
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import replace
from typing import NamedTuple

from glslpack.config.settings import Settings
from glslpack.diagnostics import Code, Diagnostic, GlslpackError, failure
from glslpack.options import Job
from glslpack.output.atomic import making_folder, write_all
from glslpack.output.carry_over import CarryOver, case_folded
from glslpack.output.disk import digest, read_if_file, with_lf
from glslpack.output.formats import OutputFile, output_files
from glslpack.output.lock import locked
from glslpack.output.overviews import NAMES_RECORD, GalleryMaker, KeptOutputs
from glslpack.output.ownership import OverwriteGuard
from glslpack.output.record import RecordedFile, read_record, record_text
from glslpack.output.results import Result
from glslpack.source.file_paths import is_within
from glslpack.source.folders import OUTPUT_RECORD


class Changes(NamedTuple):
    """The changes that bring an output folder up to date. Names are relative to the folder."""

    files: Sequence[OutputFile]
    """Every file that the build makes, changed or not."""
    writes: Mapping[str, bytes]
    removals: Sequence[str]
    record: Mapping[str, RecordedFile]
    interim_record: Mapping[str, RecordedFile]
    """The record while files are written. It also lists what they replace, in case of a kill."""
    kept: KeptOutputs


def write_outputs(
    settings: Settings,
    results: Sequence[Result],
    depfile: str | None = None,
    gallery: GalleryMaker | None = None,
    failed: Set[str] = frozenset(),
) -> Changes:
    """Writes what has changed, and removes what is stale.

    The entries at the real paths in `failed` keep the outputs that they have.
    Raises GlslpackError, having changed nothing, if a file cannot or must not be written.
    """
    folder = settings.real_output
    with making_folder(folder, settings.display), locked(folder):
        recorded = read_record(folder)
        overwrite_guard = OverwriteGuard(settings, results)
        changes = _plan(settings, results, gallery, recorded, overwrite_guard, failed)
        record, interim = os.path.join(folder, OUTPUT_RECORD), changes.interim_record
        paths = {record: record_text(interim).encode()} if interim != recorded else {}
        paths |= {os.path.join(folder, name): data for name, data in changes.writes.items()}
        if depfile:
            from glslpack.output.dependencies import depfile_text, earlier_rules

            old = earlier_rules(settings, depfile := settings.absolute(depfile), overwrite_guard)
            text = depfile_text(settings, changes.files, results, failed, changes.kept, old)
            paths[depfile] = os.fsencode(text)
        write_all(paths, settings.display, folder)
        for name in changes.removals:
            _remove(folder, name)
        if changes.record != interim:
            # If this fails, the record lists files that are gone, which does no harm.
            with contextlib.suppress(GlslpackError):
                write_all({record: record_text(changes.record).encode()}, settings.display, folder)
        # Make goes by dates, and would run the build again and again for an unchanged output.
        for file in changes.files if depfile else ():
            with contextlib.suppress(OSError):
                os.utime(os.path.join(folder, file.name))
    return changes


def stale_outputs(
    settings: Settings, results: Sequence[Result], gallery: GalleryMaker | None = None
) -> list[Diagnostic]:
    """An error for each file that a build would write or remove."""
    folder = settings.real_output
    recorded = read_record(folder)
    # Nothing is replaced, so a file that is not ours is only out of date.
    forced = replace(settings, force=True)
    changes = _plan(forced, results, gallery, recorded, OverwriteGuard(forced, results))
    states = dict.fromkeys(changes.removals, "no longer built")
    for name, data in changes.writes.items():
        if (existing := read_if_file(os.path.join(folder, name))) is None:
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
    gallery: GalleryMaker | None,
    recorded: Mapping[str, RecordedFile],
    overwrite_guard: OverwriteGuard,
    failed: Set[str] = frozenset(),
) -> Changes:
    folder = settings.real_output
    _check_names((result.job.output, result) for result in results)
    carry_over = CarryOver(settings, results, recorded, failed)
    recorded = carry_over.recorded
    files = list(output_files(settings, results, carry_over.kept, gallery))
    _check_names((file.name, file.origin) for file in files)
    record, writes, replaced = dict(carry_over.files), {}, {}
    listed = list(files)
    if NAMES_RECORD in recorded or any(result.names is not None for result in results):
        from glslpack.output.names import names_record

        data = names_record(settings, results, carry_over.bundles)
        listed += [OutputFile(NAMES_RECORD, data)] if data else []
    for file in listed:
        existing = read_if_file(path := os.path.join(folder, file.name))
        overwrite_guard.check_sources(path, existing is not None)
        if existing != file.data:
            writes[file.name] = file.data
            if existing is not None and with_lf(existing) != file.data:
                replaced[file.name] = existing
        record[file.name] = carry_over.record_of(file)
    overwrite_guard.check_replacements(replaced, recorded)
    removals = []
    for name in sorted(recorded.keys() - record.keys()):
        path = os.path.realpath(os.path.join(folder, name))
        is_free = is_within(path, folder) and not overwrite_guard.is_read_by_build(path)
        if is_free and recorded[name].describes(read_if_file(path)):
            removals.append(name)
    interim = record | {name: recorded[name] for name in removals}
    interim |= {name: record[name]._replace(replaces=digest(old)) for name, old in replaced.items()}
    return Changes(files, writes, removals, record, interim, carry_over.kept)


def _check_names(named: Iterable[tuple[str, Result | None]]) -> None:
    """Raises GlslpackError if two bundles or files have one name. None stands for an overview."""
    seen: dict[str, tuple[str, str]] = {}
    for name, origin in named:
        source = origin.job.name if origin else "an index"
        if case_folded(name) in seen:
            first_name, first_source = seen[case_folded(name)]
            message = f"{first_source} and {source} would both be written as {name}"
            if first_name == name:
                help = name_clash_help(origin.job) if origin else "rename the entry"
                raise failure(Code.USAGE, message, help)
            message += f" on Windows or macOS, which take {first_name} for the same name"
            raise failure(Code.USAGE, message, "rename one")
        seen[case_folded(name)] = name, source


def name_clash_help(job: Job) -> str:
    """What to do if a job's output has the name of another's."""
    if job.is_string:
        return (
            "rename one of the strings, or keep their folders apart with a glob such as '**/*.js'"
        )
    return "rename one, or name a folder that holds both"


def _remove(folder: str, name: str) -> None:
    """Removes a file, and the folders that this leaves empty."""
    with contextlib.suppress(OSError):
        os.remove(os.path.join(folder, name))
        while name := os.path.dirname(name):
            os.rmdir(os.path.join(folder, name))
