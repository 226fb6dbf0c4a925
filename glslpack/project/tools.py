"""Finds and tries the programs that glslpack depends on: the validator, and OpenGL."""

import os
import sys

from glslpack.diagnostics import Code, Diagnostic, GlslpackError, failure
from glslpack.project.settings import Settings
from glslpack.validate import glslang
from glslpack.validate.policy import apply_policy


def choose_validator(
    settings: Settings, *, required: bool = False
) -> tuple[str | None, list[Diagnostic]]:
    """The validator to run, and a warning if there is none.

    Raises GlslpackError if one that is `required`, or that the settings name, is missing.
    """
    if not settings.validate:
        return None, []
    named = settings.validator
    is_path = named and os.path.dirname(named)
    if found := glslang.find_validator(settings.absolute(named) if named and is_path else named):
        return found, []
    if required or named:
        raise _no_validator(f"{named or 'glslangValidator'} was not found")
    message = "the shaders were not validated, because glslangValidator was not found"
    warning = Diagnostic("warning", Code.NOT_VALIDATED, message, help=_install_help())
    return None, apply_policy([warning], settings.options.ignore, settings.options.strict)


def try_validator(settings: Settings) -> str:
    """Describes the validator, if it tells a sound shader from a broken one. Else raises."""
    program, _ = choose_validator(settings, required=True)
    assert program
    inputs = [glslang.Input(text, "vert") for text in ("void main() {}\n", "broken\n")]
    sound, broken = glslang.run(program, inputs)
    if sound or not broken:
        raise _no_validator(f"{program} does not work as glslangValidator")
    return f"glslang {glslang.version(program)} at {program}"


def try_opengl() -> str:
    """Describes the OpenGL that draws without a window. Raises GlslpackError if there is none."""
    from glslpack.render.context import headless_context

    info = headless_context().info
    back_end = "EGL" if sys.platform == "linux" else "the system's back end"
    return f"{info['GL_VERSION']} on {info['GL_RENDERER']}, through {back_end}"


def _install_help() -> str:
    return f"install it: {glslang.install_command()}"


def _no_validator(message: str) -> GlslpackError:
    return failure(Code.MISSING_PROGRAM, message, _install_help())
