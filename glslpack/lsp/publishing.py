"""Converts glslpack's diagnostics to the protocol's."""

from collections.abc import Iterator

from lsprotocol import types

from glslpack.diagnostics import Code, Diagnostic
from glslpack.editor.marks import inactive_spans, related_places, underlined, unused_names
from glslpack.editor.project import Project
from glslpack.lsp.workspace import Workspace

_SOURCE = "glslpack"
_FADED = (Code.UNUSED, Code.UNREACHABLE)


def as_published(
    workspace: Workspace, project: Project, path: str, diagnostic: Diagnostic
) -> types.Diagnostic:
    """A diagnostic as it is shown in a file, with its notes and help below its message."""
    related = [
        types.DiagnosticRelatedInformation(workspace.location(project, span), label)
        for label, span in related_places(project, diagnostic)
    ]
    return types.Diagnostic(
        workspace.range(project, underlined(project, path, diagnostic)),
        "\n".join([diagnostic.message, *diagnostic.remarks()]),
        types.DiagnosticSeverity.Error if diagnostic.is_error else types.DiagnosticSeverity.Warning,
        str(diagnostic.code),
        types.CodeDescription(f"{workspace.manual}#{diagnostic.code}"),
        _SOURCE,
        tags=[types.DiagnosticTag.Unnecessary] if diagnostic.code in _FADED else None,
        related_information=related or None,
    )


def faded_hints(workspace: Workspace, project: Project, path: str) -> Iterator[types.Diagnostic]:
    """Inactive branches and unused names, as the hints that editors show faded."""
    inactive, unused = inactive_spans(project, path), unused_names(project, path)
    hints = [(span, "this branch is not compiled", "inactive") for span in inactive]
    hints += [(underlined(project, path, d), d.message, str(d.code)) for d in unused]
    for span, message, code in hints:
        yield types.Diagnostic(
            workspace.range(project, span),
            message,
            types.DiagnosticSeverity.Hint,
            code,
            source=_SOURCE,
            tags=[types.DiagnosticTag.Unnecessary],
        )
