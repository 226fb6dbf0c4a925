"""What `glslpack format` would change, in shader files and in strings."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from glslpack.diagnostics import Code, Diagnostic, GlslpackError, failure
from glslpack.format import FormatError, format_bytes, indent_for
from glslpack.hosts import UserHosts
from glslpack.output.results import Skipped
from glslpack.output.source_edits import FileEdit
from glslpack.project.programs import Entry
from glslpack.project.session import Session
from glslpack.project.source_files import source_files
from glslpack.project.workers import count_workers, run_batches
from glslpack.source.files import read_limited

# Below this, starting the processes costs more than they save.
_FILES_PER_BATCH = 48


@dataclass
class Formatting:
    """The outcome for some files. Nothing has been written."""

    files: list[FileEdit] = field(default_factory=list)
    """Each file that can be formatted, whether or not that changes it."""
    errors: list[Diagnostic] = field(default_factory=list)
    """Why each of the others is left alone."""
    skipped: list[Skipped] = field(default_factory=list)

    @property
    def edits(self) -> list[FileEdit]:
        return [file for file in self.files if file.after != file.before]


def plan_formatting(session: Session, *, with_strings: bool) -> Formatting:
    """Formats the session's inputs in memory. Raises GlslpackError for a wrong path."""
    settings = session.settings
    code = list(filter(session.strings.names_code, settings.inputs))
    if code and settings.paths and not with_strings:
        message = f"{code[0]} is not a shader file"
        raise failure(Code.USAGE, message, "add --strings to format the GLSL in its strings")
    files, skipped = source_files(session, [path for path in settings.inputs if path not in code])
    plan = Formatting(skipped=skipped)
    batches = [files[at : at + _FILES_PER_BATCH] for at in range(0, len(files), _FILES_PER_BATCH)]
    workers = count_workers(len(batches) // 2)
    for part in run_batches(_format_files, batches, settings.options.hosts, workers):
        plan.files += part.files
        plan.errors += part.errors
    loaders = session.strings.application.loaders_of(edit.path for edit in plan.edits)
    holders = session.strings.files_among(settings.inputs) if with_strings else []
    if loaders or holders:
        from glslpack.commands.format_strings import fit_to_application

        fit_to_application(plan, session, holders, loaders)
    if not (plan.files or plan.errors or plan.skipped):
        help = None if with_strings else "GLSL in strings is formatted only with --strings"
        raise failure(Code.USAGE, f"no shaders found in {', '.join(settings.inputs)}", help)
    return plan


def _format_files(files: Sequence[Entry], hosts: UserHosts) -> Formatting:
    plan = Formatting()
    for file in files:
        try:
            data = read_limited(file.name, file.path)
            plan.files.append(format_file(file.name, file.path, data, hosts))
        except GlslpackError as error:
            plan.errors += error.diagnostics
    return plan


def format_file(name: str, path: str, data: bytes, hosts: UserHosts) -> FileEdit:
    """A file before and after formatting. Raises GlslpackError if it must be left alone."""
    try:
        return FileEdit(path, name, data, format_bytes(data, indent_for(path), hosts=hosts))
    except FormatError as error:
        raise error.about(name) from None


def unformatted(edits: Sequence[FileEdit]) -> Iterator[Diagnostic]:
    """An error for each file that formatting would change, at the first such line."""
    for edit in edits:
        pairs = zip(edit.before.splitlines(True), edit.after.splitlines(True), strict=False)
        line = next((n for n, (old, new) in enumerate(pairs, 1) if old != new), None)
        line = line or len(edit.after.splitlines()) + 1
        yield Diagnostic("error", Code.NOT_FORMATTED, "the file is not formatted", edit.name, line)
