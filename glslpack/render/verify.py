"""`--verify`: draws a shader before and after optimisation, and compares the pictures.

The drawing happens in a process of its own. OpenGL does not survive a fork, which is how builds
use their cores, and a shader that crashes or hangs the driver must not take the build with it.
"""

import atexit
import contextlib
import os
import pickle
import subprocess
import sys
import threading
from dataclasses import replace

from glslpack.diagnostics import Code, Diagnostic, GlslpackError
from glslpack.pipeline import Shader
from glslpack.render.context import require_extra
from glslpack.render.drawable import Drawable, cannot_draw, make_drawable, text_to_draw

TIME_LIMIT = 120  # Seconds for one shader.

_children: dict[int, subprocess.Popen[bytes]] = {}  # By the id of the process that owns each.


def verify(shader: Shader) -> list[Diagnostic]:
    """Compares a sound shader's bundle with what it was before optimisation.

    Raises GlslpackError only if there is no OpenGL.
    """
    name = shader.job.name
    try:
        found = difference(replace(shader, bundle=shader.linked), shader)
    except GlslpackError as error:
        cause = error.diagnostics[0]
        if cause.code == Code.MISSING_PROGRAM:
            raise
        return [Diagnostic("warning", Code.NOT_VERIFIED, f"not verified: {cause.message}", name)]
    if found is None:
        return []
    message = "the optimised shader does not draw what the source does; the fault is glslpack's"
    help = "build without --shake and --minify, and please report this shader"
    return [Diagnostic("error", Code.VERIFY_FAILED, message, name, notes=(found,), help=help)]


def difference(before: Shader, after: Shader) -> str | None:
    """How the pictures differ, if by more than 1/255. Raises if `before` cannot be drawn."""
    require_extra()
    original = replace(make_drawable(before), bundle=None)
    # Both get the same inputs under the same names, as they would from the host.
    return _compare(original, replace(original, fragment=text_to_draw(after)))


def _compare(before: Drawable, after: Drawable) -> str | None:
    child = _child()
    assert child.stdin and child.stdout
    watchdog = threading.Timer(TIME_LIMIT, child.kill)
    watchdog.start()
    try:
        pickle.dump((before, after), child.stdin)
        child.stdin.flush()
        answer: str | GlslpackError | None = pickle.load(child.stdout)
    except (EOFError, OSError, pickle.UnpicklingError):
        _stop_child()
        reason = f"the driver crashed, or took more than {TIME_LIMIT} seconds"
        raise cannot_draw(before.name, reason) from None
    except BaseException:
        _stop_child()  # Its answer would be taken for that of the next shader.
        raise
    finally:
        watchdog.cancel()
        watchdog.join()
    if isinstance(answer, GlslpackError):
        raise answer
    return answer


def _child() -> subprocess.Popen[bytes]:
    if os.getpid() not in _children:
        _children[os.getpid()] = subprocess.Popen(
            [sys.executable, "-P", "-m", "glslpack.render.trials"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**os.environ, "PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
        )
    return _children[os.getpid()]


@atexit.register
def _stop_child() -> None:
    """A forked worker never gets here; its child ends when the pipe closes."""
    if child := _children.pop(os.getpid(), None):
        with contextlib.suppress(BrokenPipeError), child:
            child.kill()
