"""Formats the application's strings, and proves that its code makes the same shaders as before."""

from collections.abc import Iterator, Mapping, Sequence

from glslpack.application.findings import Findings
from glslpack.application.terms import Template
from glslpack.commands.format import Formatting
from glslpack.format import Edit, FormatError, indent_for
from glslpack.format.literals import literal_edits
from glslpack.link.rewriting import Rewrite, apply_rewrites
from glslpack.output.results import Skipped
from glslpack.output.source_edits import FileEdit
from glslpack.project.proof import Trial
from glslpack.project.session import Session
from glslpack.source.embedded import EmbeddedSource, StringLiteral
from glslpack.source.files import decode, encode, read_limited, source_from_saved
from glslpack.syntax.tokens import TOKEN, blank_comments

_SEARCHED = "the application edits this text, and would no longer find what it looks for"


def fit_to_application(
    plan: Formatting, session: Session, holders: Sequence[str], loaders: Sequence[str]
) -> None:
    """Adds the strings of `holders` to a plan, and takes out the edits that the code would notice.

    `loaders` are the code files that may load the plan's shader files.
    """
    code = [*dict.fromkeys([*holders, *loaders])]
    before = session.strings.application.read(code)
    edits = dict(_string_edits(plan, session, before, holders))
    while True:
        files = [_edited(session, path, edits) for path in holders if _has_string(before, path)]
        changed = _changed_sources(session, code, before, [*plan.edits, *files])
        literals = {region.literal for source in changed for region in source.regions}
        paths = {file.path for source in changed for file in source.files}
        strings = [literal for literal in edits if literal in literals]
        shaders = [edit for edit in plan.edits if edit.path in paths]
        if not (strings or shaders):
            plan.files += files
            return
        for literal in strings:
            del edits[literal]
            plan.skipped.append(Skipped(_place(before.templates[literal], 1), _SEARCHED))
        for shader in shaders:
            plan.files.remove(shader)
            help = "put that text between '// glslpack-format off' and '// glslpack-format on'"
            plan.errors += FormatError(1, _SEARCHED).about(shader.name, help).diagnostics


def _has_string(found: Findings, path: str) -> bool:
    return any(literal.file.path == path for literal in found.templates)


def _string_edits(
    plan: Formatting, session: Session, found: Findings, holders: Sequence[str]
) -> Iterator[tuple[StringLiteral, list[Edit]]]:
    for literal, template in found.templates.items():
        try:
            if literal.file.path in holders:
                indent, hosts = indent_for(literal.file.path), session.settings.options.hosts
                if edits := literal_edits(template, indent, hosts):
                    yield literal, edits
        except FormatError as error:
            # A string may well be only a part of a shader.
            plan.skipped.append(Skipped(_place(template, error.line), error.cause))
    unread = ((path, reason) for path, reason in found.unread.items() if path in holders)
    plan.skipped += (Skipped(session.settings.display(path), reason) for path, reason in unread)


def _place(template: Template, line: int) -> str:
    """A line of a string, as `file:line`."""
    span = template.site.file.span(template.site.extent)
    return f"{span.file}:{span.line + line - 1}"


def _edited(session: Session, path: str, edits: Mapping[StringLiteral, list[Edit]]) -> FileEdit:
    file = session.files.read(path)
    own = (edit for literal in edits if literal.file.path == path for edit in edits[literal])
    rewrites = [Rewrite(file.span((start, end)), text) for start, end, text in own]
    data = read_limited(file.name, path)
    return FileEdit(path, file.name, data, encode(apply_rewrites(decode(data), rewrites)))


def _changed_sources(
    session: Session, code: Sequence[str], before: Findings, edits: Sequence[FileEdit]
) -> list[EmbeddedSource]:
    """The strings that the code would no longer make, token for token, after some edits."""
    parts = {file.path for source in before.sources.values() for file in source.files}
    if not (edits := [edit for edit in edits if edit.path in parts and edit.after != edit.before]):
        return []
    texts = {e.path: source_from_saved(e.name, e.path, decode(e.after)).text for e in edits}
    after = Trial(session, texts).session.strings.application.read(code)
    made = set(map(_tokens, after.sources.values()))
    return [source for source in before.sources.values() if _tokens(source) not in made]


def _tokens(source: EmbeddedSource) -> tuple[tuple[str, ...], ...]:
    readings = (source, *source.alternatives)
    return tuple(tuple(TOKEN.findall(blank_comments(reading.text))) for reading in readings)
