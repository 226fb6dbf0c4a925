"""`glslpack format`: plans the changes to shader files and to strings."""

import re
from collections.abc import Collection, Iterator, Sequence

from glslpack.commands.format_plan import FormatPlan
from glslpack.diagnostics import Code, Diagnostic, GlslpackError, failure
from glslpack.format import FormatError, format_text, indent_for
from glslpack.hosts import UserHosts
from glslpack.output.results import Skipped
from glslpack.output.source_edits import FileEdit
from glslpack.project.programs import Entry
from glslpack.project.session import Session
from glslpack.project.source_files import source_files
from glslpack.project.workers import count_workers, run_batches
from glslpack.source.encoding import decode, encode, read_limited
from glslpack.syntax.tokens import blank_comments

# Below this, starting the processes costs more than they save.
_FILES_PER_BATCH = 48
_SIGN_OF_CODE = re.compile(rb"[;{}]|#\s*(?:version|include|define|if|pragma|extension)")


def plan_formatting(session: Session, *, with_strings: bool) -> FormatPlan:
    """Formats the session's inputs in memory. Raises GlslpackError for a wrong path."""
    settings = session.settings
    code = list(filter(session.strings.names_code, settings.inputs))
    if code and settings.paths and not with_strings:
        message = f"{code[0]} is not a shader file"
        raise failure(Code.USAGE, message, "add --strings to format the GLSL in its strings")
    files, skipped = source_files(session, [path for path in settings.inputs if path not in code])
    plan = FormatPlan(skipped=skipped)
    batches = [files[at : at + _FILES_PER_BATCH] for at in range(0, len(files), _FILES_PER_BATCH)]
    workers = count_workers(len(batches) // 2)
    for part in run_batches(_format_files, batches, settings.options.hosts, workers=workers):
        plan.files += part.files
        plan.errors += part.errors
        plan.skipped += part.skipped
    _keep_sought_texts(plan, session)
    if with_strings:
        from glslpack.commands.format_strings import add_strings

        add_strings(plan, session)
    if not (plan.files or plan.errors or plan.skipped):
        help = None if with_strings else "GLSL in strings is formatted only with --strings"
        raise failure(Code.USAGE, f"no shaders found in {', '.join(settings.inputs)}", help)
    return plan


def _format_files(files: Sequence[Entry], hosts: UserHosts) -> FormatPlan:
    plan = FormatPlan()
    for file in files:
        try:
            data = read_limited(file.name, file.path)
            if _is_data(data):
                plan.skipped.append(Skipped(file.name, "it has no GLSL statement or directive"))
            else:
                plan.files.append(format_file(file.name, file.path, data, hosts))
        except GlslpackError as error:
            if error.diagnostics[0].code == Code.BAD_CONFIG:
                raise  # It would be the same for every file.
            plan.errors += error.diagnostics
    return plan


def _keep_sought_texts(plan: FormatPlan, session: Session) -> None:
    """Formats files again, keeping the texts that the application's code searches them for.

    Reading that code is slow, so this is done only for the files that would change.
    """
    sought = session.strings.application.sought_in(edit.path for edit in plan.edits)
    hosts = session.settings.options.hosts
    for edit in (edit for edit in plan.edits if edit.path in sought):
        plan.files.remove(edit)
        try:
            kept = format_file(edit.name, edit.path, edit.before, hosts, sought[edit.path])
            plan.files.append(kept)
        except GlslpackError as error:
            plan.errors += error.diagnostics


def _is_data(data: bytes) -> bool:
    """Whether a file is something else under a shader's suffix, as a mesh's `.vert` is."""
    return not _SIGN_OF_CODE.search(data) and bool(blank_comments(decode(data)).strip())


def format_file(
    name: str, path: str, data: bytes, hosts: UserHosts, sought: Collection[str] = ()
) -> FileEdit:
    """A file before and after formatting. Raises GlslpackError if it is refused."""
    try:
        after = encode(format_text(decode(data), indent_for(path), hosts=hosts, sought=sought))
    except FormatError as error:
        raise error.for_file(name) from None
    return FileEdit(path, name, data, after)


def unformatted(edits: Sequence[FileEdit]) -> Iterator[Diagnostic]:
    """An error for each file that formatting would change, at the first such line."""
    for edit in edits:
        pairs = zip(edit.before.splitlines(True), edit.after.splitlines(True), strict=False)
        line = next((n for n, (old, new) in enumerate(pairs, 1) if old != new), None)
        line = line or len(edit.after.splitlines()) + 1
        yield Diagnostic("error", Code.NOT_FORMATTED, "the file is not formatted", edit.name, line)
