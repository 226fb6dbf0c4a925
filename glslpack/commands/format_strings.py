"""Formats the application's strings, and proves that its code makes the same shaders as before."""

import functools
from collections.abc import Iterator, Mapping, Sequence

from glslpack.application.findings import Findings
from glslpack.application.terms import Template
from glslpack.commands.format_plan import FormatPlan
from glslpack.format import FormatError, TextEdit, indent_for
from glslpack.format.literals import literal_edits
from glslpack.link.rewriting import Rewrite
from glslpack.output.results import Skipped
from glslpack.output.source_edits import FileEdit
from glslpack.project.proof import Trial
from glslpack.project.session import Session
from glslpack.source.embedded import EmbeddedSource, StringLiteral
from glslpack.source.encoding import read_limited
from glslpack.syntax.tokens import TOKEN, blank_comments

_EDITED = "the code that fills it in or edits it would then make another shader"


def add_strings(plan: FormatPlan, session: Session) -> None:
    """Adds the session's code files to the plan, without the edits that would change a shader."""
    code = session.strings.files_among(session.settings.inputs)
    before = session.strings.application.read(code)
    edits = dict(_string_edits(plan, session, before, code))
    with_strings = {literal.file.path for literal in before.templates}
    while True:
        files = [_edited(session, path, edits) for path in code if path in with_strings]
        if not (changed := _changed_sources(session, code, before, files)):
            plan.files += files
            return
        literals = {region.literal for source in changed for region in source.regions}
        # It may be that no single edit is to blame.
        for literal in [literal for literal in edits if literal in literals] or [*edits]:
            del edits[literal]
            plan.skipped.append(Skipped(_place(before.templates[literal], 1), _EDITED))


def _string_edits(
    plan: FormatPlan, session: Session, found: Findings, with_glsl: Sequence[str]
) -> Iterator[tuple[StringLiteral, list[TextEdit]]]:
    indent_of, hosts = functools.cache(indent_for), session.settings.options.hosts
    for literal, template in found.templates.items():
        try:
            if literal.file.path in with_glsl:
                sought = found.sought.get(literal.file.path, ())
                if edits := literal_edits(template, indent_of(literal.file.path), hosts, sought):
                    yield literal, edits
        except FormatError as error:
            # A string may well be only a part of a shader.
            plan.skipped.append(Skipped(_place(template, error.line), error.cause))
    unread = ((path, reason) for path, reason in found.unread.items() if path in with_glsl)
    plan.skipped += (Skipped(session.settings.display(path), reason) for path, reason in unread)


def _place(template: Template, line: int) -> str:
    """A line of a string, as `file:line`."""
    span = template.site.file.span(template.site.extent)
    return f"{span.file}:{span.line + line - 1}"


def _edited(session: Session, path: str, edits: Mapping[StringLiteral, list[TextEdit]]) -> FileEdit:
    file = session.files.read(path)
    own = (edit for literal in edits if literal.file.path == path for edit in edits[literal])
    rewrites = [Rewrite(file.span((start, end)), text) for start, end, text in own]
    data = read_limited(file.name, path)
    return FileEdit(path, file.name, data, data).rewritten(rewrites)


def _changed_sources(
    session: Session, code: Sequence[str], before: Findings, edits: Sequence[FileEdit]
) -> list[EmbeddedSource]:
    """The strings that the code would not make again, token for token, after some edits."""
    if not (texts := {edit.path: edit.text for edit in edits if edit.after != edit.before}):
        return []
    after = Trial(session, texts).session.strings.application.read(code)
    made = set(map(_tokens, after.sources.values()))
    return [source for source in before.sources.values() if _tokens(source) not in made]


def _tokens(source: EmbeddedSource) -> tuple[tuple[str, ...], ...]:
    readings = (source, *source.other_readings)
    return tuple(tuple(TOKEN.findall(blank_comments(reading.text))) for reading in readings)
