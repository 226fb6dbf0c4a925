"""The edits that the editor offers, the programs that they affect, and their trial."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from glslpack.diagnostics import Diagnostic, Fix
from glslpack.editor.places import sources_in, written_edits
from glslpack.editor.project import Project
from glslpack.output.results import Stages
from glslpack.project.proof import Trial, refusal
from glslpack.source.files import Source
from glslpack.syntax.origins import edit


class QuickFix(NamedTuple):
    """Edits that mend or silence a diagnostic."""

    title: str
    edits: Sequence[Fix]
    diagnostic: Diagnostic
    is_certain: bool = False
    refusal: str = ""
    """Why edits that would mend the diagnostic are not offered."""


def trial_with(project: Project, edits: Sequence[Fix]) -> Trial:
    """The project with the edits made. Raises GlslpackError if the editor cannot make them."""
    texts, edits = {}, written_edits(project, edits)
    for path in dict.fromkeys(fix.span.file for fix in edits):
        source = project.session.files.read(path)
        if not project.owns(path):
            raise refusal(f"{source.name} is not the project's own")
        texts[path] = _edited(source, (fix for fix in edits if fix.span.file == path))
    return Trial(project.session, texts)


def affected_programs(project: Project, edits: Sequence[Fix]) -> list[Stages]:
    """Every program and snippet that compiles a text which the edits change."""
    spans = (fix.span for fix in written_edits(project, edits))
    paths = dict.fromkeys(source.path for span in spans for source in sources_in(project, span))
    return list(dict.fromkeys(stages for path in paths for stages in project.affected_by(path)))


def _edited(source: Source, edits: Iterable[Fix]) -> str:
    ranges = []
    for _, span, text in edits:
        # The editor will read such a file in an encoding of its own, and count other columns.
        if source.undecoded_line and not source.lines[span.line - 1][: span.column].isascii():
            raise refusal(f"{source.name}:{span.line} is not UTF-8; open that file first")
        ranges.append((*source.extent(span), text))
    return edit(source.text, ranges)[0]
