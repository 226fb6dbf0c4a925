"""`glslpack probe`: compiles an expression in the scope of files, and runs it."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace

from glslpack.commands.choosing import named_jobs
from glslpack.commands.loading import explain_errors
from glslpack.commands.reporting import Reporter, report_origins, report_unset
from glslpack.commands.scenes import DEFAULT_SIZE, Inputs, is_shader
from glslpack.diagnostics import Code, Diagnostic, GlslpackError, Span, failure, has_errors
from glslpack.hosts import load_host
from glslpack.options import Job
from glslpack.pipeline import Shader
from glslpack.project.session import Session
from glslpack.render.context import headless_context
from glslpack.render.drawable import Pass
from glslpack.render.feeds import Frame
from glslpack.render.initial_values import with_initial_values
from glslpack.render.passes import check_is_known
from glslpack.render.pictures import read_pictures
from glslpack.render.probe import Points, Samples, evaluate
from glslpack.render.probe_shader import probe_pass, wrapper_source
from glslpack.render.program import Program
from glslpack.render.uniforms import check_inputs
from glslpack.semantics.types import Type
from glslpack.source.file_paths import relative_path
from glslpack.source.files import Source
from glslpack.syntax.outline import Directive, outline
from glslpack.syntax.tokens import blank_comments, split_at_commas

EXPRESSION = "<expression>"

_CHUNKS = "<chunks>"
_VERSIONS_TO_TRY = ("300 es", "100", "330 core")
_PRECISION = "#ifdef GL_ES\nprecision highp float;\nprecision highp int;\n#endif\n"


def probe(
    session: Session, inputs: Inputs, expression: str, points: Points, reporter: Reporter
) -> Samples:
    """Evaluates `expression` with `p` at each of `points`. Raises GlslpackError."""
    if shaders := list(filter(is_shader, inputs.textures.values())):
        message = f"{shaders[0]} is a shader, and probe takes only pictures as textures"
        raise failure(Code.USAGE, message, "draw it to a file with glslpack render, and name that")
    shader, drawn, type = _compile(session, expression, reporter)
    check_inputs(inputs.uniforms, inputs.textures, [shader])
    stated = session.settings.for_file(shader.job.name)
    texts = {**stated.get("uniforms", {}), **inputs.uniforms}
    configured = {n: path for n, path in stated.get("textures", {}).items() if not is_shader(path)}
    drawn = with_initial_values(drawn, shader.job.use, texts, {**configured, **inputs.textures})
    pictures = read_pictures([drawn])
    with headless_context() as gl, Program(gl, drawn, pictures) as program:
        unset = program.unset({})
        report_origins(reporter, [drawn], unset)
        report_unset(reporter, unset)
        frame = Frame(DEFAULT_SIZE, inputs.time)
        return Samples(type, points, evaluate(gl, program, points, frame))


def _compile(session: Session, expression: str, reporter: Reporter) -> tuple[Shader, Pass, Type]:
    expression = " ".join(blank_comments(expression).split()).removesuffix(";")
    _check_expression(expression)
    settings, graph = session.settings, session.graph
    if folders := [path for path in settings.paths if os.path.isdir(settings.absolute(path))]:
        raise failure(Code.USAGE, f"{folders[0]} is a folder", "name an entry, or some chunks")
    jobs = named_jobs(session)
    entries = [j for j in jobs if any(map(graph.has_main, {j.path, *graph.reach([j.path])}))]
    if len(entries) > 1:
        message = f"{entries[0].name} and {entries[1].name} are both entries"
        raise failure(Code.USAGE, message, "name one entry, or any number of chunks")
    if entries:
        chunks = [job.path for job in jobs if job not in entries]
        source = _entry_source(session, entries[0])
        scope = source.text + _includes(chunks, entries[0])
        compiled = _Compilation(session, entries[0], scope, expression, source)
    else:
        compiled = _compile_with_chunks(session, jobs, expression, reporter)
    if has_errors(compiled.diagnostics):
        raise explain_errors(compiled.diagnostics, [compiled.shader])
    reporter.diagnostics(compiled.diagnostics)
    try:
        return compiled.shader, *probe_pass(compiled.shader)
    except GlslpackError as error:
        raise GlslpackError(*map(compiled.relocated, error.diagnostics)) from None


def _entry_source(session: Session, job: Job) -> Source:
    """An entry's source. For a string, the reading that `check` uses. Raises GlslpackError."""
    if not job.is_string:
        return session.resolver.read(job.path, job.name)
    [shader], _ = session.compile([job.unoptimized])
    check_is_known(shader)
    if not shader.ok:
        raise explain_errors(shader.diagnostics, [shader])
    return shader.linked.entry.source


def _check_expression(text: str) -> None:
    help = "write one GLSL expression of p, as in 'fbm(p)'"
    if not text or any(mark in text for mark in ";{}#\\"):
        raise failure(Code.USAGE, f"{text!r} is not an expression", help)
    depth = 0
    for column, character in enumerate(text, 1):
        if (depth := depth + (character == "(") - (character == ")")) < 0:
            raise GlslpackError(_syntax_error("this ')' closes nothing", text, column))
    if depth:
        raise GlslpackError(_syntax_error("a ')' is missing", text))
    if (count := len(split_at_commas(text))) > 1:
        raise failure(Code.USAGE, f"{text!r} is a list", f"make it a vector: 'vec{count}({text})'")


def _syntax_error(message: str, expression: str, column: int | None = None) -> Diagnostic:
    column = column or len(expression) + 1
    return Diagnostic("error", Code.SYNTAX, message, EXPRESSION, 1, column, source_line=expression)


@dataclass(frozen=True, eq=False, kw_only=True)
class _ExtendedSource(Source):
    """An entry with generated text after it. The entry's lines keep their places in the files."""

    entry: Source

    def written(self, span: Span) -> tuple[Source, Span]:
        return self.entry.written(span) if span.line < len(self.entry.lines) else (self, span)

    def written_edit(self, span: Span, text: str) -> tuple[Source, Span, str] | None:
        return self.entry.written_edit(span, text) if span.line < len(self.entry.lines) else None


class _Compilation:
    """One compilation of the expression, at the end of the source text `scope`."""

    def __init__(
        self, session: Session, job: Job, scope: str, expression: str, entry: Source | None = None
    ) -> None:
        """`entry` is the source with which `scope` starts, if there is one."""
        self._name, self._expression = job.name, expression
        scope += _PRECISION  # For p: an entry need not have a default.
        self._scope_lines = scope.count("\n")
        text = scope + wrapper_source(expression)
        source = _ExtendedSource(job.name, job.path, text, entry=entry) if entry else text
        job = replace(job.unoptimized, text=source)
        (self.shader,), diagnostics = session.compile([job])
        self.diagnostics = [self.relocated(diagnostic) for diagnostic in diagnostics]

    def relocated(self, found: Diagnostic) -> Diagnostic:
        """`found`, with places in the generated text moved to the expression or dropped."""
        chain = tuple(place for place in found.included_from if not place.startswith(_CHUNKS))
        entry = None if found.entry == _CHUNKS else found.entry
        found, line = replace(found, included_from=chain, entry=entry), found.line or 0
        if found.file != self._name or line <= self._scope_lines:
            return found
        if line > self._scope_lines + 2 and found.code == Code.SYNTAX:
            return _syntax_error("the expression is not complete", self._expression)
        column = found.column if line == self._scope_lines + 2 else None
        help = found.help
        if definer := _defining_file(found):
            help = f"{definer} defines it; name it before the expression"
        found = replace(found, file=EXPRESSION, line=1, column=column, end=None)
        return replace(found, source_line=self._expression, help=help, fix=None)

    @property
    def scope_compiles(self) -> bool:
        return not has_errors(d for d in self.diagnostics if d.file not in (EXPRESSION, None))


def _includes(paths: Sequence[str], job: Job) -> str:
    relative = (relative_path(path, os.path.dirname(job.path)) for path in paths)
    return "".join(f'#include "{path}"\n' for path in relative)


def _compile_with_chunks(
    session: Session, jobs: Sequence[Job], expression: str, reporter: Reporter
) -> _Compilation:
    """Compiles under the version that the chunks state, or else the first that suits them."""
    chunks = [job.path for job in jobs]
    path = os.path.join(os.path.dirname(chunks[0]), _CHUNKS)
    job = replace(jobs[0], name=_CHUNKS, path=path, stage="frag")
    main = load_host(job.options.host).empty_shader
    pieces = (piece for path in chunks for piece in outline(session.graph.text(path)))
    stated = [p.argument for p in pieces if isinstance(p, Directive) and p.name == "version"]
    failures = []
    for version in stated[:1] or _VERSIONS_TO_TRY:
        head = f"#version {version}\n{_PRECISION}"
        added: list[str] = []
        while True:
            paths = [*map(session.settings.real, added), *chunks]
            compiled = _Compilation(session, job, head + _includes(paths, job) + main, expression)
            # A chunk may leave it to the entry to include what it calls.
            needed = (_defining_file(d) for d in compiled.diagnostics if d.file != EXPRESSION)
            if not (more := [file for file in dict.fromkeys(needed) if file and file not in added]):
                break
            added += more
        if compiled.scope_compiles:
            for name in added:
                reporter.message(f"Also reading {name}, which the chunks need")
            return compiled
        failures.append(compiled)
    return failures[0]


def _defining_file(diagnostic: Diagnostic) -> str | None:
    """The file that defines the name a diagnostic is about, but is not included."""
    return next((note.span.file for note in diagnostic.related if note.label == "defined"), None)
