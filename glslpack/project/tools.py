"""Finds and tries the programs that glslpack depends on: validator, compiler and OpenGL."""

import os
import sys
from collections.abc import Iterable
from dataclasses import replace

from glslpack.config.settings import Settings
from glslpack.diagnostics import Code, Diagnostic, GlslpackError, failure, listed
from glslpack.validate import glslang
from glslpack.validate.glslang import BUILTIN


def choose_validator(settings: Settings) -> str | None:
    """glslang's path or else BUILTIN; None if nothing is to be validated.

    Raises GlslpackError if a program that the settings name is missing.
    """
    named = settings.validator
    if not settings.validate:
        return None
    if named == BUILTIN:
        return BUILTIN
    is_path = named and os.path.dirname(named)
    program = glslang.find_validator(settings.absolute(named) if named and is_path else named)
    if named and not program:
        raise _no_validator(f"{named} was not found")
    return program or BUILTIN


def choose_compiler(settings: Settings) -> str | None:
    """The path of the program that makes SPIR-V: a validator that is named, glslc, or glslang.

    Raises GlslpackError if SPIR-V is to be written, and there is none.
    """
    is_needed = settings.options.spirv
    if not (is_needed or (settings.validate and settings.validator != BUILTIN)):
        return None
    if settings.validator not in (None, "", BUILTIN):
        return choose_validator(replace(settings, validate=True))
    program = glslang.find_validator("glslc") or glslang.find_validator()
    if is_needed and not program:
        raise _no_validator("--emit spv needs glslc or glslangValidator, and neither was found")
    return program


def heeding_unvalidated(settings: Settings) -> Settings:
    """The settings, changed so that the `not-validated` warning cannot be ignored."""
    ignore = tuple(code for code in settings.options.ignore if code != Code.NOT_VALIDATED)
    return replace(settings, options=replace(settings.options, ignore=ignore))


def name_unvalidated(diagnostics: Iterable[Diagnostic], *, required: bool) -> list[Diagnostic]:
    """The merged diagnostics, where each `not-validated` names its shaders.

    If validation is `required`, those warnings become errors.
    """

    def named(warning: Diagnostic) -> Diagnostic:
        entries = listed(filter(None, (warning.entry, *warning.other_entries)))
        noted = replace(warning, notes=(f"not validated: {entries}", *warning.notes))
        return replace(noted, severity="error", code=Code.MISSING_PROGRAM) if required else noted

    return [named(d) if d.code == Code.NOT_VALIDATED else d for d in diagnostics]


def try_validator(settings: Settings) -> str:
    """Describes the validator. Raises if glslang cannot tell a sound shader from a broken one."""
    program = choose_validator(settings)
    assert program
    if program == BUILTIN:
        others = f"other targets need glslang: {glslang.install_command()}"
        return f"the built-in checker, for WebGL 1 and 2; {others}"
    sound, broken = glslang.run(program, [glslang.SOUND, glslang.Input("broken\n", "vert")])
    if sound or not broken:
        raise _no_validator(f"{program} does not work as glslangValidator")
    return f"glslang {glslang.version(program)} at {program}"


def try_compiler(settings: Settings) -> str:
    """Describes what makes SPIR-V. Raises if there is such a program, and it does not work."""
    from glslpack.validate.spirv import SpirvInput, compile_modules

    if not (program := choose_compiler(settings)):
        return "no compiler, which only Vulkan and --emit spv need"
    sound = SpirvInput(f"#version 450\n{glslang.SOUND.text}", "vert", "vulkan1.0")
    if not compile_modules(program, [sound])[0].data:
        raise _no_validator(f"{program} does not compile for Vulkan")
    return f"{os.path.basename(program)} at {program}"


def try_opengl() -> str:
    """Describes the OpenGL that draws without a window. Raises GlslpackError if there is none."""
    from glslpack.render.context import headless_context

    info = headless_context().info
    back_end = "EGL" if sys.platform == "linux" else "the system's back end"
    return f"{info['GL_VERSION']} on {info['GL_RENDERER']}, through {back_end}"


def _no_validator(message: str) -> GlslpackError:
    return failure(Code.MISSING_PROGRAM, message, glslang.install_help())
