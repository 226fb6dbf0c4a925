"""`--verify`: draws a shader before and after optimisation, and compares the results.

The drawing happens in a process of its own. OpenGL does not survive a fork, which is how builds
use their cores, and a shader that crashes or hangs the driver must not take the build with it.
"""

import contextlib
import functools
import multiprocessing
import os
import signal
from collections.abc import Container, Iterator
from dataclasses import replace
from multiprocessing.connection import Connection

from glslpack.diagnostics import Code, Diagnostic, GlslpackError
from glslpack.pipeline import Shader
from glslpack.pipeline.mangling import dropped_outputs, with_old_names
from glslpack.render.context import headless_context, require_extra
from glslpack.render.drawable import Output, Pass, PassShader, cannot_draw
from glslpack.render.passes import lone_pass, make_pass, make_pass_shader, read_attributes
from glslpack.render.zeroing import zeroed_text
from glslpack.semantics.reflection import Interface
from glslpack.semantics.uniforms import Uniform, flat_uniforms
from glslpack.semantics.variables import Variable
from glslpack.syntax.parser import deep_recursion

_SAFE_PATH = "PYTHONSAFEPATH"
TIME_LIMIT = 120  # Seconds for one shader.


def verify(shader: Shader) -> list[Diagnostic]:
    """Compares a valid shader's bundle with what it was before optimisation.

    Raises GlslpackError only if there is no OpenGL.
    """
    require_extra()
    name = shader.job.name
    try:
        if shader.compiled.is_vulkan:
            raise cannot_draw(name, shader.cannot_draw)
        source, dropped = replace(shader, bundle=shader.linked), dropped_outputs(shader)
        shader = with_old_names(shader)
        # Both versions get the same inputs under the same names, as they would from the host.
        if shader.linked.stage == "vert":
            before, captured = _vertex_pass(source), _vertex_outputs(source, dropped)
            after = replace(before, vertex=_zeroed(shader))
        else:
            before, captured = make_pass(source), []
            before = replace(before, fragment=before.fragment._replace(bundle=None))
            after = replace(before, fragment=make_pass_shader(shader)._replace(bundle=None))
        difference = _worker(os.getpid()).compare(before, after, captured)
    except GlslpackError as error:
        cause = error.diagnostics[0]
        if cause.code == Code.MISSING_PROGRAM:
            raise
        return [Diagnostic("warning", Code.NOT_VERIFIED, f"not verified: {cause.message}", name)]
    if difference is None:
        return []
    message = "the optimised shader does not draw what the source does; the fault is glslpack's"
    help = "build without --shake and --minify, and please report this shader"
    return [Diagnostic("error", Code.VERIFY_FAILED, message, name, notes=(difference,), help=help)]


def _vertex_pass(shader: Shader) -> Pass:
    """A vertex shader on points all over a sphere, with a fragment shader that does nothing."""
    vertex = _zeroed(shader)
    nothing = PassShader(f"#version {vertex.version}\nvoid main() {{}}\n", vertex.version)
    drawn, attributes = lone_pass(shader, nothing, {0: Output()}), read_attributes(shader)
    return replace(drawn, vertex=vertex, attributes=attributes, geometry="points", values={})


@deep_recursion()
def _zeroed(shader: Shader) -> PassShader:
    """The shader, zeroed whatever its target: an unwritten output would differ at random."""
    return PassShader(zeroed_text(shader.compiled.unit), shader.compiled.bundle.version)


def _vertex_outputs(shader: Shader, dropped: Container[str]) -> list[Uniform]:
    """Each output that stays, under the name by which transform feedback captures it."""
    outputs = [Variable("gl_Position", "vec4")]
    if "gl_PointSize" in shader.compiled.unit.names:
        outputs.append(Variable("gl_PointSize", "float"))
    for var in shader.whole_interface.outputs:
        if not (var.name or var.type).startswith("gl_") and var.name not in dropped:
            is_block = var.members and var.type not in shader.compiled.unit.definers
            outputs += (
                [replace(var, name=var.type) if is_block else var] if var.name else var.members
            )
    return flat_uniforms(Interface(tuple(outputs)))


class _Worker:
    """The drawing process. It starts when first needed, and again after a crash or a timeout."""

    def __init__(self) -> None:
        self._connection: Connection | None = None

    def compare(self, before: Pass, after: Pass, captured: list[Uniform]) -> str | None:
        """How the results differ, if they do. Raises GlslpackError if `before` cannot be drawn."""
        connection = self._connection = self._connection or self._start()
        try:
            connection.send((before, after, captured))
            if not connection.poll(TIME_LIMIT):
                raise TimeoutError
            answer: str | GlslpackError | None = connection.recv()
        except BaseException as error:
            # Also after Ctrl-C: a late answer would be taken for that of the next shader.
            self._connection = None
            self._process.kill()
            self._process.join()
            if not isinstance(error, EOFError | OSError):
                raise
            reason = f"the driver crashed, or took more than {TIME_LIMIT} seconds"
            raise cannot_draw(before.name, reason) from None
        if isinstance(answer, GlslpackError):
            raise answer
        return answer

    def _start(self) -> Connection:
        context = multiprocessing.get_context("spawn")
        ours, theirs = context.Pipe()
        with theirs, _safe_path():
            self._process = context.Process(target=_serve, args=(theirs,), daemon=True)
            self._process.start()
        return ours


@contextlib.contextmanager
def _safe_path() -> Iterator[None]:
    """Meanwhile, a new Python does not take a pickle.py in the user's folder for its own."""
    before = os.environ.get(_SAFE_PATH)
    os.environ[_SAFE_PATH] = "1"
    try:
        yield
    finally:
        del os.environ[_SAFE_PATH]
        os.environ.update({_SAFE_PATH: before} if before else {})


@functools.cache
def _worker(owner: int) -> _Worker:
    """The worker of the process whose id is `owner`: a fork must not share its parent's."""
    return _Worker()


def _serve(connection: Connection) -> None:
    from glslpack.render.differential import find_difference

    signal.signal(signal.SIGINT, signal.SIG_DFL)
    os.dup2(2, 1)  # What the driver prints must not end up in the build's JSON.
    with contextlib.suppress(EOFError, OSError):
        while True:
            request = connection.recv()
            try:
                connection.send(find_difference(headless_context(), *request))
            except GlslpackError as error:
                connection.send(error)
