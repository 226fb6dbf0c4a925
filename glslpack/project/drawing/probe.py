"""The engine of `glslpack probe`: compiles an expression in the scope of files, and runs it."""

import os
import re
from collections.abc import Sequence
from dataclasses import replace

from glslpack.diagnostics import Code, Diagnostic, GlslpackError, failure, has_errors
from glslpack.hosts import SHADERTOY
from glslpack.options import Job
from glslpack.pipeline import Shader
from glslpack.project.build import load_shaders, plan_jobs
from glslpack.project.drawing.loading import (
    DEFAULT_SIZE,
    Inputs,
    Reporter,
    explain_errors,
    report_unset,
)
from glslpack.project.settings import Settings
from glslpack.render.context import headless_context
from glslpack.render.drawable import Drawable
from glslpack.render.feeds import Frame
from glslpack.render.probe import Points, Samples, evaluate
from glslpack.render.probe_shader import holder_source, probe_drawable
from glslpack.render.renderer import Renderer
from glslpack.render.textures import read_pictures
from glslpack.render.uniforms import check_inputs, uniform_values
from glslpack.semantics.types import Type
from glslpack.source.files import read_source
from glslpack.source.graph import IncludeGraph
from glslpack.syntax.tokens import blank_comments, split_at_commas

EXPRESSION = "<expression>"

_CHUNKS = "<chunks>"
_VERSION = re.compile(r"^\s*#\s*version\b(.*)", re.MULTILINE)
_VERSIONS_TO_TRY = ("300 es", "100", "330 core")
_PRECISION = "#ifdef GL_ES\nprecision highp float;\nprecision highp int;\n#endif\n"
_ADD_INCLUDE = re.compile(r"add #include .*")
_DEFINER = re.compile(r"(.+) defines it;")


def probe(
    settings: Settings, inputs: Inputs, expression: str, points: Points, reporter: Reporter
) -> Samples:
    """Evaluates `expression` with `p` at each of `points`. Raises GlslpackError."""
    shader, drawable, type = _compile(settings, expression, reporter)
    check_inputs(inputs.uniforms, inputs.textures, [shader])
    values = uniform_values(inputs.uniforms, drawable.uniforms)
    pictures = read_pictures(inputs.textures)
    with headless_context() as gl, Renderer(gl, drawable, pictures) as renderer:
        report_unset(reporter, renderer.unset(values))
        frame = Frame(DEFAULT_SIZE, inputs.time)
        return Samples(type, points, evaluate(gl, renderer, points, frame, values))


def _compile(
    settings: Settings, expression: str, reporter: Reporter
) -> tuple[Shader, Drawable, Type]:
    expression = " ".join(blank_comments(expression).split()).removesuffix(";")
    _check_expression(expression)
    options = replace(settings.options, shake=False, minify=False, freeze=False)
    settings = replace(settings, options=options)
    if folders := list(filter(os.path.isdir, settings.paths)):
        raise failure(Code.USAGE, f"{folders[0]} is a folder", "name an entry, or some chunks")
    resolver = settings.new_resolver()
    jobs, graph = plan_jobs(settings, resolver), IncludeGraph(resolver)
    entries = [j for j in jobs if any(map(graph.has_main, {j.path, *graph.reach([j.path])}))]
    if len(entries) > 1:
        message = f"{entries[0].name} and {entries[1].name} are both entries"
        raise failure(Code.USAGE, message, "name one entry, or any number of chunks")
    chunks = [job.path for job in jobs if job not in entries]
    if entries:
        source = read_source(entries[0].name, entries[0].path).text
        attempt = _Attempt(settings, entries[0], source + _includes(chunks, entries[0]), expression)
    else:
        attempt = _among_chunks(settings, jobs[0], chunks, graph, expression, reporter)
    if has_errors(attempt.diagnostics):
        raise explain_errors(attempt.diagnostics, [attempt.shader])
    reporter.diagnostics(attempt.diagnostics)
    try:
        return attempt.shader, *probe_drawable(attempt.shader)
    except GlslpackError as error:
        raise GlslpackError(*map(attempt.relocated, error.diagnostics)) from None


def _check_expression(text: str) -> None:
    help = "write one GLSL expression of p, as in 'fbm(p)'"
    if not text or re.search(r"[;{}#\\]", text):
        raise failure(Code.USAGE, f"{text!r} is not an expression", help)
    depth = 0
    for bracket in re.finditer("[()]", text):
        if (depth := depth + (1 if bracket[0] == "(" else -1)) < 0:
            raise GlslpackError(_syntax_error("this ')' closes nothing", text, bracket.end()))
    if depth:
        raise GlslpackError(_syntax_error("a ')' is missing", text))
    if (count := len(split_at_commas(text))) > 1:
        raise failure(Code.USAGE, f"{text!r} is a list", f"make it a vector: 'vec{count}({text})'")


def _syntax_error(message: str, expression: str, column: int | None = None) -> Diagnostic:
    column = column or len(expression) + 1
    return Diagnostic("error", Code.SYNTAX, message, EXPRESSION, 1, column, source_line=expression)


class _Attempt:
    """One compilation of the expression, at the end of the source text `scope`."""

    def __init__(self, settings: Settings, job: Job, scope: str, expression: str) -> None:
        self._name, self._expression = job.name, expression
        scope += _PRECISION  # For p: an entry need not have a default.
        self._scope_lines = scope.count("\n")
        job = replace(job, text=scope + holder_source(expression))
        (self.shader,), diagnostics = load_shaders(settings, [job])
        self.diagnostics = [self.relocated(each) for each in diagnostics]

    def relocated(self, found: Diagnostic) -> Diagnostic:
        """`found`, with places in the generated text moved to the expression or dropped."""
        chain = tuple(each for each in found.included_from if not each.startswith(_CHUNKS))
        entry = None if found.entry == _CHUNKS else found.entry
        found, line = replace(found, included_from=chain, entry=entry), found.line or 0
        if found.file != self._name or line <= self._scope_lines:
            return found
        if line > self._scope_lines + 2 and found.code == Code.SYNTAX:
            return _syntax_error("the expression is not complete", self._expression)
        column = found.column if line == self._scope_lines + 2 else None
        help = found.help and _ADD_INCLUDE.sub("name it before the expression", found.help)
        text = self._expression
        return replace(found, file=EXPRESSION, line=1, column=column, source_line=text, help=help)

    @property
    def scope_compiles(self) -> bool:
        return not has_errors(d for d in self.diagnostics if d.file not in (EXPRESSION, None))


def _includes(paths: Sequence[str], job: Job) -> str:
    relative = (os.path.relpath(path, os.path.dirname(job.path)) for path in paths)
    return "".join(f'#include "{path}"\n' for path in relative)


def _among_chunks(
    settings: Settings,
    first: Job,
    chunks: list[str],
    graph: IncludeGraph,
    expression: str,
    reporter: Reporter,
) -> _Attempt:
    """Compiles under the version that the chunks state, or else the first that suits them."""
    path = os.path.join(os.path.dirname(first.path), _CHUNKS)
    job = replace(first, name=_CHUNKS, path=path, stage="frag")
    is_shadertoy = job.options.host == SHADERTOY.name
    main = "void mainImage(out vec4 c, vec2 at) {}\n" if is_shadertoy else "void main() {}\n"
    stated = [match[1].strip() for each in chunks if (match := _VERSION.search(graph.code(each)))]
    failures = []
    for version in stated[:1] or _VERSIONS_TO_TRY:
        head = f"#version {version}\n{_PRECISION}"
        added: list[str] = []
        while True:
            paths = [*map(os.path.realpath, added), *chunks]
            attempt = _Attempt(settings, job, head + _includes(paths, job) + main, expression)
            if not (more := [each for each in _definers(attempt) if each not in added]):
                break
            added += more
        if attempt.scope_compiles:
            for name in added:
                reporter.message(f"Also reading {name}, which the chunks need")
            return attempt
        failures.append(attempt)
    return failures[0]


def _definers(attempt: _Attempt) -> list[str]:
    """A chunk may leave it to the entry to include what it calls."""
    helps = (each.help or "" for each in attempt.diagnostics if each.file != EXPRESSION)
    return list(dict.fromkeys(match[1] for each in helps if (match := _DEFINER.match(each))))
