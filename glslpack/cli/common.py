"""The options that all commands which read shaders share, and the settings that they make."""

import os
import re
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import click

from glslpack.cli.formats import format_option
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
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


path_arguments = click.argument(
    "arguments", nargs=-1, metavar="[PATH]... [NAME=VALUE]...", type=click.Path()
)

exclude_option = click.option(
    "--exclude", multiple=True, metavar="GLOB", help="Leave these files out."
)
config_option = click.option(
    "--config",
    metavar="FILE",
    type=click.Path(),
    help="Default: the nearest glslpack.toml, or pyproject.toml with [tool.glslpack].",
)

source_options = bundled(
    click.option(
        "-D",
        "defines",
        multiple=True,
        metavar="NAME[=VALUE]",
        help="Set a constant or macro. A bare NAME=VALUE does the same.",
    ),
    click.option("-U", "undefines", multiple=True, metavar="NAME", help="Undefine a macro."),
    click.option(
        "-I",
        "include_dirs",
        multiple=True,
        metavar="DIR",
        type=click.Path(),
        help="Also look for chunks in DIR.",
    ),
    click.option(
        "--host",
        metavar="NAME",
        shell_complete=lambda _, __, typed: [name for name in HOSTS if name.startswith(typed)],
        help=f"What runs the shader: {', '.join(HOSTS)}, or one in the config."
        " Default: recognised from the source.",
    ),
    click.option(
        "--target",
        type=click.Choice(TARGETS),
        help="Whose rules apply. Default: webgl2 for ES 1.00 and 3.00.",
    ),
    click.option(
        "--loader-version",
        metavar="VERSION",
        help="The #version that your code puts above a shader that has none, such as '330 core'.",
    ),
    click.option(
        "--stage", type=click.Choice(STAGES), help="Default: told from the name, or the code."
    ),
    exclude_option,
    click.option("--validate/--no-validate", default=None, help="Run the validator (default)."),
    click.option(
        "--validator",
        metavar="PATH",
        envvar="GLSLPACK_VALIDATOR",
        help="The glslangValidator program to run, or 'builtin' for glslpack's own WebGL checker.",
    ),
    config_option,
)

warning_options = bundled(
    click.option("--strict/--no-strict", default=None, help="Treat warnings as errors."),
    click.option(
        "--ignore",
        multiple=True,
        metavar="CODE",
        type=click.Choice(WARNING_CODES),
        help="Silence the warnings with this code.",
    ),
)

optimise_options = bundled(
    click.option("--shake/--no-shake", default=None, help="Remove unused code."),
    click.option("--minify/--no-minify", default=None, help="Shake, then make it smallest."),
    click.option(
        "--freeze/--no-freeze", default=None, help="Promise that the host injects no macros."
    ),
    click.option(
        "--keep", multiple=True, metavar="NAME", help="Keep a macro open, or a name as it is."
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
    click.option(
        "--mangle/--no-mangle",
        default=None,
        help="With --minify, also shorten uniforms, blocks, attributes and varyings.",
    ),
)

# How `build` and `check` come to their report, and print it.
report_options = bundled(
    warning_options,
    click.option(
        "--select",
        multiple=True,
        metavar="CODE",
        type=click.Choice(LINT_CODES),
        help=f"Also run a lint that is off by default: {', '.join(OPTIONAL_LINTS)}.",
    ),
    click.option("--cache/--no-cache", default=None, help="Reuse what has not changed (default)."),
    click.option(
        "--list-skipped",
        is_flag=True,
        help="Name every file that was not fully checked, and say why.",
    ),
    format_option,
)

keep_going_option = click.option(
    "-k", "--keep-going", is_flag=True, help="Go on with the programs that pass, and exit 1."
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
    help=f"What to write, from {','.join(FORMATS)}. Default: glsl.",
)


def split_arguments(arguments: Sequence[str]) -> tuple[list[str], list[str]]:
    """The paths, and the bare NAME=VALUE overrides."""
    assignments = [a for a in arguments if _ASSIGNMENT.match(a) and not os.path.exists(a)]
    return [argument for argument in arguments if argument not in assignments], assignments


def make_settings(arguments: Sequence[str], flags: dict[str, Any]) -> Settings:
    """The settings for a command's PATH and NAME=VALUE arguments and its shared options."""
    paths, assignments = split_arguments(arguments)
    return load_settings(os.getcwd(), paths, flags | {"defines": (*flags["defines"], *assignments)})
