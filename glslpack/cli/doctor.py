"""`glslpack doctor`."""

import platform
import sys
import textwrap
from functools import partial

import click

from glslpack.cli.report import printable
from glslpack.config.settings import Settings
from glslpack.diagnostics import GlslpackError
from glslpack.project.tools import try_compiler, try_opengl, try_validator
from glslpack.version import VERSION


@click.command("doctor")
@click.option(
    "--validator",
    metavar="PATH",
    envvar="GLSLPACK_VALIDATOR",
    help="The glslangValidator program to try, or 'builtin'.",
)
def command(validator: str | None) -> None:
    """Try the compilers and OpenGL, and say what to install."""
    click.echo(f"glslpack {VERSION}, Python {platform.python_version()}, {platform.system()}")
    status, settings = 0, Settings(validator=validator)
    for part, needed_for, describe in (
        ("validator", "validating desktop shaders", partial(try_validator, settings)),
        ("SPIR-V", "Vulkan shaders and --emit spv", partial(try_compiler, settings)),
        ("OpenGL", "preview, render, probe and snapshot", try_opengl),
    ):
        try:
            click.echo(f"ok       {part:<10} {printable(describe())}")
        except GlslpackError as error:
            status, problem = 3, error.diagnostics[0]
            click.echo(f"missing  {part:<10} {printable(problem.message)}")
            click.echo(textwrap.indent(f"needed for {needed_for}\nhelp: {problem.help}", " " * 20))
    sys.exit(status)
