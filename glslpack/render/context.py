"""Getting an OpenGL context that needs no display, and releasing the objects made in one."""

import functools
import sys
from contextlib import ExitStack
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from glslpack.diagnostics import Code, failure, missing_extra

if TYPE_CHECKING:
    import moderngl

DRIVER_HELP = (
    "install Mesa; on Debian and Ubuntu: sudo apt install libegl1 libgl1 libgl1-mesa-dri"
    if sys.platform == "linux"
    else "install a graphics driver that has OpenGL 3.3"
)


class Owner(ExitStack):
    """Holds OpenGL objects. Leaving its `with`, or `close`, releases them."""

    def _owned(self, resource: Any) -> Any:
        self.callback(resource.release)
        return resource


def require_extra(*more_modules: str) -> None:
    """Raises GlslpackError unless moderngl, numpy, Pillow and `more_modules` are installed."""
    wanted = ("moderngl", "numpy", "PIL", *more_modules)
    if missing := [name for name in wanted if find_spec(name) is None]:
        message = f"drawing needs Python packages that are not installed: {', '.join(missing)}"
        raise missing_extra(message, "preview")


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
        message = f"OpenGL is not available: {error}"
        raise failure(Code.MISSING_PROGRAM, message, DRIVER_HELP) from None
