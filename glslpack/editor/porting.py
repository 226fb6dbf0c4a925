"""Rewrites a program from GLSL ES 1.00 to 3.00."""

import itertools
from collections.abc import Iterator

from glslpack.diagnostics import Fix, Span
from glslpack.editor.edits import affected_programs
from glslpack.editor.external_names import check_not_external
from glslpack.editor.index import ShaderIndex
from glslpack.editor.names import occurrences
from glslpack.editor.project import Project
from glslpack.link.bundle import TESTS
from glslpack.output.results import Stages
from glslpack.project.proof import Program, refusal
from glslpack.semantics.builtins import webgl1_extensions
from glslpack.semantics.library import library
from glslpack.semantics.profile import Profile
from glslpack.semantics.spellings import modern_spellings
from glslpack.source.files import Source
from glslpack.source.include_syntax import is_include
from glslpack.source.top_level import declared_in
from glslpack.syntax.language import ES_100, ES_300

_VERSION = "__VERSION__"


def port_to_es_300(project: Project, program: Stages) -> list[Fix]:
    """The edits that port a program, and the others that share a file which this changes.

    Raises GlslpackError.
    """
    programs, edits = [program], list[Fix]()
    while True:
        stages = [index for jobs in programs for index in project.index_cache.program(jobs)]
        if any(stage.bundle.version not in (ES_100, ES_300) for stage in stages):
            return edits
        taken = {name for index in stages for name in index.bundle.code_names}
        by_span = {fix.span: fix for index in stages for fix in _edits(project, index, taken)}
        edits = [fix for fix in by_span.values() if project.owns(fix.span.file)]
        others = (jobs for jobs in affected_programs(project, edits) if jobs not in programs)
        if not (more := [jobs for jobs in others if _is_old_program(project, jobs)]):
            return edits
        programs += more


def keeps_branches(project: Project, before: Program, after: Program) -> None:
    """The claim that no code reads a macro whose value porting changes.

    A package that reads `__VERSION__` is trusted to work in both versions.
    """
    changing = {_VERSION, *webgl1_extensions()}
    for old, new in zip(before, after, strict=True):
        if old.compiled.bundle.version == new.compiled.bundle.version:
            continue
        parts = [(part.piece, part.inclusion.source) for part in new.linked.parts]
        trusted = {s for piece, s in parts if _VERSION in piece.names and not project.owns(s.path)}
        for piece, source in parts:
            if source not in trusted and piece.names & changing:
                raise refusal(f"{source.name}:{piece.line} may take another branch in ES 3.00")


def _is_old_program(project: Project, jobs: Stages) -> bool:
    is_old = all(index.bundle.version == ES_100 for index in project.index_cache.program(jobs))
    return is_old and not project.is_unused(jobs[0].path)


def _edits(project: Project, index: ShaderIndex, taken: set[str]) -> Iterator[Fix]:
    linked, stage = index.shader.linked, index.bundle.stage
    if index.shader.host.version:  # The host sets the version, and handles compatibility itself.
        return
    names = frozenset().union(*(part.piece.names for part in linked.parts))
    output = _free_name("fragColor", taken)
    spellings = {k: v for k, v in modern_spellings(stage).items() if k not in index.macros}
    spellings |= {"gl_FragColor": output, "gl_FragData": _free_name("fragData", taken)}
    if index.bundle.version == ES_100:
        new = library(Profile(ES_300, stage, "webgl2"))
        # A local may hide a built-in function, unless porting writes a call of it.
        hidden = index.globals.keys() & new.functions.keys()
        for name in filter(linked.declares, names & {*hidden, *new.keywords, *spellings.values()}):
            for definition in index.globals.get(name, ()):
                check_not_external(project.settings, index, definition, name)
            spellings[name] = _free_name(f"{name}_", taken)
    for source in linked.sources:
        for name, spelling in spellings.items():
            for occurrence in occurrences(index, source.path, name):
                yield Fix("", occurrence.span, spelling)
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


def _directive_edits(source: Source) -> Iterator[Fix]:
    for piece in source.directives:
        if (piece.name, piece.argument) == ("version", "100"):
            span = source.span(piece.extent_of("100"), piece.line)
            yield Fix("", span._replace(file=source.path), "300 es")
        elif piece.name == "extension" and piece.subject in webgl1_extensions():
            span = source.span((0, len(piece.text)), piece.line)
            yield Fix("", span._replace(file=source.path), "")
        elif piece.name in TESTS:
            # ES 3.00 has what these extensions gave, and does not define their macros.
            for name in piece.names.intersection(webgl1_extensions()):
                span = source.span(piece.extent_of(name), piece.line)
                yield Fix("", span._replace(file=source.path), "GL_ES")


def _line_for_outputs(entry: Source) -> int:
    """The line for new outputs: above the first include or function, its comment and any #if."""
    lines = [part.line for part in entry.directives if is_include(part)]
    lines += [top.whole.line for top in declared_in(entry) if top.kind == "function"]
    line = min(lines, default=len(entry.lines))
    return entry.above_comments(
        min([line, *(test.line for test in entry.enclosing_conditionals(line))])
    )


def _free_name(name: str, taken: set[str]) -> str:
    numbered = (f"{name}{number}" for number in itertools.count(2))
    return next(option for option in itertools.chain([name], numbered) if option not in taken)
