"""The options that all commands which read shaders share, and the settings that they make."""

import os
import re
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import click

from glslpack.cli.formats import format_option
from glslpack.cli.help import Section, option
from glslpack.config.loading import load_settings
from glslpack.config.settings import FORMATS, Settings
from glslpack.diagnostics import LINT_CODES, OPTIONAL_LINTS, WARNING_CODES
from glslpack.hosts import HOSTS
from glslpack.syntax.language import STAGES
from glslpack.validate.targets import TARGETS

_Command = TypeVar("_Command", bound=Callable[..., Any])
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*(\([^)]*\))?=")


def bundled(*options: Callable[[Any], Any]) -> Callable[[_Command], _Command]:
    """One decorator that applies several."""

    def decorate(command: _Command) -> _Command:
        for decorator in reversed(options):
            command = decorator(command)
        return command

    return decorate


path_arguments = click.argument(
    "arguments", nargs=-1, metavar="[PATH]... [NAME=VALUE]...", type=click.Path()
)

exclude_option = option(
    Section.RARE, "--exclude", multiple=True, metavar="GLOB", help="Leave these files out."
)
config_option = option(
    Section.RARE,
    "--config",
    metavar="FILE",
    type=click.Path(),
    help="The config. Default: the nearest glslpack.toml, or pyproject.toml with [tool.glslpack].",
)

source_options = bundled(
    click.option(
        "-D",
        "defines",
        multiple=True,
        metavar="NAME[=VALUE]",
        help="Set a constant or macro. A bare NAME=VALUE does the same.",
    ),
    click.option(
        "-I",
        "include_dirs",
        multiple=True,
        metavar="DIR",
        type=click.Path(),
        help="Also look for included files in DIR.",
    ),
    option(
        Section.HOST,
        "--host",
        metavar="NAME",
        shell_complete=lambda _, __, typed: [name for name in HOSTS if name.startswith(typed)],
        help=f"What runs the shader: {', '.join(HOSTS)}, or one in the config.",
    ),
    option(
        Section.HOST,
        "--target",
        metavar="NAME",
        type=click.Choice(TARGETS),
        help=f"Whose rules apply: {', '.join(TARGETS)}.",
    ),
    option(
        Section.HOST,
        "--stage",
        metavar="STAGE",
        type=click.Choice(STAGES),
        help=f"The stage of every shader: {', '.join(STAGES)}.",
    ),
    option(
        Section.HOST,
        "--loader-version",
        metavar="VERSION",
        help="The #version that your code puts above a shader that has none, such as '330 core'.",
    ),
    option(
        Section.RARE, "-U", "undefines", multiple=True, metavar="NAME", help="Undefine a macro."
    ),
    exclude_option,
    config_option,
    option(
        Section.RARE, "--validate/--no-validate", default=None, help="Run the validator (default)."
    ),
    option(
        Section.RARE,
        "--validator",
        metavar="PATH",
        envvar="GLSLPACK_VALIDATOR",
        help="The glslangValidator program to run, or 'builtin' for glslpack's own WebGL checker.",
    ),
)

warning_options = bundled(
    option(Section.REPORT, "--strict/--no-strict", default=None, help="Treat warnings as errors."),
    option(
        Section.REPORT,
        "--ignore",
        multiple=True,
        metavar="CODE",
        type=click.Choice(WARNING_CODES),
        help="Silence the warnings with this code.",
    ),
)

optimise_options = bundled(
    option(
        Section.SIZE,
        "--minify/--no-minify",
        default=None,
        help="Remove unused code, and shorten the rest.",
    ),
    option(Section.SIZE, "--shake/--no-shake", default=None, help="Only remove unused code."),
    option(
        Section.SIZE,
        "--freeze/--no-freeze",
        default=None,
        help="Promise that your code defines no macro at run time, so #ifs can be resolved.",
    ),
    option(
        Section.SIZE,
        "--keep",
        multiple=True,
        metavar="NAME",
        help="Leave this name, or the #ifs that test this macro, as they are.",
    ),
)

# What `build` and `check` compile.
compile_options = bundled(
    source_options,
    click.option(
        "--vary",
        multiple=True,
        metavar="NAME=A,B",
        help="One variant for each value, or for each in a range such as 1..6.",
    ),
    optimise_options,
    option(
        Section.SIZE,
        "--mangle/--no-mangle",
        default=None,
        help="With --minify, also rename uniforms, blocks, attributes and varyings.",
    ),
)

# How `build` and `check` come to their report, and print it.
report_options = bundled(
    warning_options,
    option(
        Section.REPORT,
        "--select",
        multiple=True,
        metavar="CODE",
        type=click.Choice(LINT_CODES),
        help=f"Also run a lint that is off by default: {', '.join(OPTIONAL_LINTS)}.",
    ),
    option(
        Section.REPORT,
        "--list-skipped",
        is_flag=True,
        help="Name every file that was not fully checked, and say why.",
    ),
    format_option,
    option(
        Section.RARE,
        "--cache/--no-cache",
        default=None,
        help="Reuse what has not changed (default).",
    ),
)

keep_going_option = option(
    Section.REPORT,
    "-k",
    "--keep-going",
    is_flag=True,
    help="Go on with the shaders that have no errors, and exit 1.",
)

# For the commands that draw every entry.
batch_options = bundled(keep_going_option, source_options, warning_options, optimise_options)


def _complete_formats(_: click.Context, __: click.Parameter, typed: str) -> list[str]:
    *done, last = typed.split(",")
    fitting = (name for name in FORMATS if name.startswith(last) and name not in done)
    return [",".join([*done, name]) for name in fitting]


emit_option = click.option(
    "--emit",
    multiple=True,
    metavar="FORMATS",
    shell_complete=_complete_formats,
    help=f"What to write, from {', '.join(FORMATS)}; join several with commas. Default: glsl.",
)


def split_arguments(arguments: Sequence[str]) -> tuple[list[str], list[str]]:
    """The paths, and the bare NAME=VALUE overrides."""
    assignments = [a for a in arguments if _ASSIGNMENT.match(a) and not os.path.exists(a)]
    return [argument for argument in arguments if argument not in assignments], assignments


def make_settings(arguments: Sequence[str], flags: dict[str, Any]) -> Settings:
    """The settings for a command's PATH and NAME=VALUE arguments and its shared options."""
    paths, assignments = split_arguments(arguments)
    return load_settings(os.getcwd(), paths, flags | {"defines": (*flags["defines"], *assignments)})
