"""Checks for the packages that drawing needs, which a plain install leaves out."""

from importlib.util import find_spec

from glslpack.diagnostics import Code, failure


def require_extra(*more_modules: str) -> None:
    """Raises GlslpackError unless moderngl, numpy, Pillow and `more_modules` are installed."""
    wanted = ("moderngl", "numpy", "PIL", *more_modules)
    if missing := [name for name in wanted if find_spec(name) is None]:
        message = f"drawing needs Python packages that are not installed: {', '.join(missing)}"
        raise failure(
            Code.MISSING_PROGRAM, message, 'in glslpack\'s folder, run pip install ".[preview]"'
        )
