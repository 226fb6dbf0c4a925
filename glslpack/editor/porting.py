"""Rewrites a program from GLSL ES 1.00 to 3.00."""

import itertools
from collections.abc import Iterator, Sequence

from glslpack.diagnostics import Diagnostic, Fix, Span
from glslpack.editor.index import ShaderIndex
from glslpack.editor.names import occurrences
from glslpack.editor.project import Project
from glslpack.semantics.builtins import webgl1_extensions
from glslpack.semantics.library import library
from glslpack.semantics.profile import Profile
from glslpack.source.files import Source, is_include
from glslpack.source.top_level import declared_in
from glslpack.syntax.language import ES_100, ES_300
from glslpack.syntax.origins import edit
from glslpack.syntax.outline import Directive
from glslpack.validate.glslang import BUILTIN
from glslpack.validate.porting import modern_lookup


def port_to_es_300(
    project: Project, path: str, errors: Sequence[Diagnostic]
) -> tuple[list[Fix], list[Diagnostic]]:
    """The edits that port a file's program, and those of the errors that a trial shows mended."""
    programs = project.programs(path)
    failing = (each for each in programs if any(job.name == errors[0].entry for job in each))
    jobs = next(failing, ())
    stages = project.link(jobs) if jobs else []
    if any(each.bundle.version not in (ES_100, ES_300) for each in stages):
        return [], []
    found = {fix.span: fix for index in stages for fix in _edits(project, index, stages)}
    if not (edits := [fix for fix in found.values() if project.owns(fix.span.file)]):
        return [], []
    sources = (source for index in stages for source in index.shader.linked.sources)
    shaders = project.trial(jobs, {each.path: _edited(each, edits) for each in sources}, BUILTIN)
    after = [each for shader in shaders for each in shader.diagnostics if each.is_error]
    left = {(each.code, each.symbol) for each in after}
    return edits, [each for each in errors if (each.code, each.symbol) not in left]


def _edited(source: Source, edits: Sequence[Fix]) -> str:
    offset = source.line_index.offset
    own = (each for each in edits if each.span.file == source.path)
    return edit(source.text, [(offset(*e.span[1:3]), offset(*e.span[3:]), e.text) for e in own])[0]


def _edits(project: Project, index: ShaderIndex, stages: Sequence[ShaderIndex]) -> Iterator[Fix]:
    linked, stage = index.shader.linked, index.bundle.stage
    if index.shader.host.version:  # The host has chosen, and has its own ways to be compatible.
        return
    names = frozenset().union(*(part.piece.names for part in linked.parts))
    taken = {name for each in stages for name in each.bundle.code_names}
    output = _unused("fragColor", taken)
    spellings = {k: v for k, v in _spellings(stage).items() if k not in index.macros}
    spellings |= {"gl_FragColor": output, "gl_FragData": _unused("fragData", taken)}
    if index.bundle.version == ES_100:
        new = library(Profile(ES_300, stage, "webgl2"))
        clashing = index.globals.keys() & {*new.functions, *new.keywords}
        spellings |= {name: _unused(f"{name}_", taken) for name in clashing}
    for source in linked.sources:
        for name, spelling in spellings.items():
            yield from (Fix("", e.span, spelling) for e in occurrences(index, source.path, name))
        yield from _directive_edits(source)
    entry = linked.entry.source
    head = "" if linked.stated_version else "#version 300 es\n"
    outputs = f"out highp vec4 {output};\n" * ("gl_FragColor" in names)
    if "gl_FragData" in names:
        outputs += f"out highp vec4 {spellings['gl_FragData']}[gl_MaxDrawBuffers];\n"
    line = _line_for_outputs(entry)
    for at, text in ({1: head, line: outputs} if line > 1 else {1: head + outputs}).items():
        if text:
            yield Fix("", Span(entry.path, at, 1, at, 1), text)


def _spellings(stage: str) -> dict[str, str]:
    """What ES 3.00 writes for the words that it has replaced."""
    old = library(Profile(ES_100, stage, "webgl1", webgl1_extensions()))
    words = {name: modern for name in old.functions if (modern := modern_lookup(name))}
    varying = "in" if stage == "frag" else "out"
    return words | {"attribute": "in", "varying": varying, "gl_FragDepthEXT": "gl_FragDepth"}


def _directive_edits(source: Source) -> Iterator[Fix]:
    for piece in (each for each in source.pieces if isinstance(each, Directive)):
        if (piece.name, piece.argument) == ("version", "100"):
            span = source.span(piece.extent_of("100"), piece.line)
            yield Fix("", span._replace(file=source.path), "300 es")
        elif piece.name == "extension" and piece.subject in webgl1_extensions():
            span = source.span((0, len(piece.text)), piece.line)
            yield Fix("", span._replace(file=source.path), "")


def _line_for_outputs(entry: Source) -> int:
    """Above the first include or function, with its comment, and outside any conditional."""
    directives = [each for each in entry.pieces if isinstance(each, Directive)]
    lines = [each.line for each in directives if is_include(each)]
    lines += [each.whole.line for each in declared_in(entry) if each.kind == "function"]
    line = min(lines, default=len(entry.lines))
    opened: list[int] = []
    for each in itertools.takewhile(lambda each: each.line < line, directives):
        opened = [*opened, each.line] if each.name.startswith("if") else opened
        opened = opened[:-1] if each.name == "endif" else opened
    line = min([line, *opened])
    while line > 1 and entry.lines[line - 2].lstrip().startswith("//"):
        line -= 1
    return line


def _unused(name: str, taken: set[str]) -> str:
    numbered = (f"{name}{number}" for number in itertools.count(2))
    return next(each for each in itertools.chain([name], numbered) if each not in taken)
