"""The process in which `--verify` draws.

OpenGL does not survive a fork, which is how builds use their cores, and a shader that crashes or
hangs the driver must not take the build with it.
"""

import contextlib
import functools
import multiprocessing
import os
import signal
from collections.abc import Iterator
from multiprocessing.connection import Connection

from glslpack.diagnostics import GlslpackError
from glslpack.render.context import headless_context
from glslpack.render.drawable import Pass, cannot_draw
from glslpack.semantics.uniforms import Uniform

_SAFE_PATH = "PYTHONSAFEPATH"
TIME_LIMIT = 120  # Seconds for one shader.


class Worker:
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
    """Keeps a new Python from importing modules, such as a pickle.py, from the working folder."""
    before = os.environ.get(_SAFE_PATH)
    os.environ[_SAFE_PATH] = "1"
    try:
        yield
    finally:
        del os.environ[_SAFE_PATH]
        os.environ.update({_SAFE_PATH: before} if before else {})


@functools.cache
def worker_of(owner: int) -> Worker:
    """The worker of the process whose id is `owner`. A fork must not share its parent's worker."""
    return Worker()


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
