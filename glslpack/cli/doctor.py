"""`glslpack doctor`."""

import platform
import sys
from functools import partial

import click

from glslpack.cli.report import printable
from glslpack.diagnostics import Code, GlslpackError, failure
from glslpack.render.context import headless_context
from glslpack.validate import glslang
from glslpack.version import VERSION


@click.command("doctor")
@click.option(
    "--validator",
    metavar="PATH",
    envvar="GLSLPACK_VALIDATOR",
    help="The glslangValidator program to try.",
)
def command(validator: str | None) -> None:
    """Try the validator and OpenGL, and say what to install."""
    click.echo(f"glslpack {VERSION}, Python {platform.python_version()}, {platform.system()}")
    status = 0
    for part, needed_for, describe in (
        ("validator", "check, and for build to validate", partial(_describe_validator, validator)),
        ("OpenGL", "preview, render, probe and snapshot", _describe_opengl),
    ):
        try:
            click.echo(f"ok       {part:<10} {printable(describe())}")
        except GlslpackError as error:
            status, problem = 3, error.diagnostics[0]
            click.echo(f"missing  {part:<10} {printable(problem.message)}")
            click.echo(f"{'':20}needed for {needed_for}\n{'':20}help: {problem.help}")
    sys.exit(status)


def _describe_validator(configured: str | None) -> str:
    help = f"install it: {glslang.install_command()}"
    if not (program := glslang.find_validator(configured)):
        raise failure(
            Code.MISSING_PROGRAM, f"{configured or 'glslangValidator'} was not found", help
        )
    sound, broken = glslang.run(
        program, [glslang.Input(text, "vert") for text in ("void main() {}\n", "broken\n")]
    )
    if sound or not broken:
        raise failure(Code.MISSING_PROGRAM, f"{program} does not work as glslangValidator", help)
    return f"glslang {glslang.version(program)} at {program}"


def _describe_opengl() -> str:
    info = headless_context().info
    back_end = "EGL" if sys.platform == "linux" else "the system's back end"
    return f"{info['GL_VERSION']} on {info['GL_RENDERER']}, through {back_end}"
