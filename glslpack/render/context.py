"""An OpenGL context that needs no display."""

import functools
import sys
from typing import TYPE_CHECKING, Any

from glslpack.diagnostics import Code, failure
from glslpack.render.extra import require_extra

if TYPE_CHECKING:
    import moderngl

DRIVER_HELP = (
    "install Mesa; on Debian and Ubuntu: sudo apt install libegl1 libgl1 libgl1-mesa-dri"
    if sys.platform == "linux"
    else "install a graphics driver that has OpenGL 3.3"
)


@functools.cache
def headless_context() -> "moderngl.Context":
    """The process's one headless context. Draw inside `with context:`, and never release it.

    Raises GlslpackError, saying what to install, if there is no OpenGL.
    """
    require_extra()
    import moderngl

    # On Linux the default back end needs a display.
    settings: dict[str, Any] = {"backend": "egl"} if sys.platform == "linux" else {}
    try:
        return moderngl.create_context(require=330, standalone=True, **settings)
    except Exception as error:  # glcontext raises nothing more specific.
        raise failure(
            Code.MISSING_PROGRAM, f"OpenGL is not available: {error}", DRIVER_HELP
        ) from None
