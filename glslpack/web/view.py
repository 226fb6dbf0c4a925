"""What the live page shows around a shader: its constants, diagnostics and line map."""

from collections.abc import Iterable
from typing import NamedTuple

from glslpack.diagnostics import Diagnostic
from glslpack.link.bundle import Bundle
from glslpack.link.constants import Constant
from glslpack.link.overrides import Override, make_override
from glslpack.pipeline import Shader
from glslpack.source.files import Source
from glslpack.web.controls import SWITCH, Control, constant_control
from glslpack.web.switches import list_switches

_CONTEXT_LINES = 2


class Change(NamedTuple):
    """A value that the user gave to a control on the page."""

    name: str
    type: str | None
    """The type for which the control was made."""
    value: str

    def as_override(self) -> Override:
        """Raises GlslpackError for a value that no shader could take."""
        if self.type == SWITCH:
            return make_override(self.name, "1" if self.value == "true" else None)
        return make_override(self.name, self.value)


def tunable_constants(shader: Shader) -> dict[str, Constant]:
    """By name. A macro whose value is never read is a switch, whatever that value is."""
    return {each.name: each for each in (*shader.constants, *list_switches(shader.linked))}


def constant_groups(constants: Iterable[Constant], entry: str) -> list[dict[str, object]]:
    """The controls by file, the entry's first."""
    by_file: dict[str, list[Control]] = {entry: []}
    for constant in constants:
        by_file.setdefault(constant.file, []).append(constant_control(constant))
    return [{"title": file, "controls": controls} for file, controls in by_file.items()]


def describe_diagnostic(
    diagnostic: Diagnostic, sources: Iterable[Source] = ()
) -> dict[str, object]:
    """As `--format json` has it, with the numbered lines around the fault."""
    line, excerpt = diagnostic.line, []
    if line and (source := next((s for s in sources if s.name == diagnostic.file), None)):
        first = max(line - _CONTEXT_LINES, 1)
        excerpt = list(enumerate(source.lines[first - 1 : line + _CONTEXT_LINES], first))
    elif line and diagnostic.source_line:
        excerpt = [(line, diagnostic.source_line)]
    return diagnostic.as_json() | {"length": diagnostic.length, "excerpt": excerpt}


def line_origins(bundle: Bundle) -> list[tuple[str, int]]:
    """The file and line of each line, for tracing what the browser refuses."""
    origins = map(bundle.origin, range(1, bundle.text.count("\n") + 1))
    return [(inclusion.source.name, line) for inclusion, line in origins]
