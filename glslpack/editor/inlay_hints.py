"""The parameter names that an editor shows before a call's arguments."""

from collections.abc import Iterator

from glslpack.diagnostics import Span
from glslpack.editor.index import ShaderIndex
from glslpack.editor.lines import text_at
from glslpack.editor.places import sources_in, written
from glslpack.editor.project import Project
from glslpack.semantics.overloads import builtin_targets
from glslpack.syntax import tree


def parameter_hints(project: Project, shown: Span) -> list[tuple[Span, str]]:
    """The arguments on some lines of a file, each with its parameter's name, where that helps."""
    hints: dict[Span, str] = {}
    lines = range(shown.line, shown.end_line + 1)
    for source in sources_in(project, shown):
        own = lines if source.path == shown.file else range(1, len(source.lines))
        # The stages of a one-file program each compile their own part of it.
        stages = {index.bundle.stage: index for index in [*project.indexes(source.path)][::-1]}
        found = (hint for index in stages.values() for hint in _hints(index, source.path, own))
        hints |= {written(project, span): name for span, name in found}
    spans = (span for span in sorted(hints) if span.file == shown.file and span.line in lines)
    return [(span, hints[span]) for span in spans]


def _hints(index: ShaderIndex, path: str, lines: range) -> Iterator[tuple[Span, str]]:
    source = index.sources[path]
    first, last = (index.bundle_line(path, line) for line in (lines.start, lines.stop))
    for item in (part for part in index.items if part.last_line >= first and part.line <= last):
        resolved = index.resolve(item)
        for call in (node for node in resolved.walk() if isinstance(node, tree.Call)):
            called = index.span(item, tree.focus(call))
            spelt = text_at(source, called) if called and called.file == path else ""
            if not (called and spelt.isidentifier()) or spelt in index.macros:
                continue
            types = [*map(resolved.analysis.type_of, call.arguments)]
            declared = resolved.analysis.targets_of(call)
            targets = declared or builtin_targets(call.name, types, index.library)
            if len(targets) != 1:
                continue
            for argument, parameter in zip(call.arguments, targets[0].parameters, strict=False):
                span, name = index.span(item, argument.extent), parameter.name
                # `sin(angle: t)` and `max(x: a, y: b)` would only be in the way.
                is_obvious = not declared and (len(types) < 2 or len(name) < 2)
                is_obvious |= name in ("", getattr(argument, "name", ""))
                if not span or span.line not in lines or is_obvious:
                    continue
                # A spliced argument is written elsewhere, perhaps outside GLSL.
                if source.written_edit(Span(*called[:3], span.line, span.column + 1), ""):
                    yield span, name
