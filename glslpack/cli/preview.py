"""`glslpack preview`."""

from typing import Any

import click

from glslpack.cli.common import make_settings, optimise_options, source_options
from glslpack.cli.drawing import (
    Terminal,
    camera_option,
    geometry_option,
    make_inputs,
    mouse_option,
    size,
    time_option,
    uniform_options,
)
from glslpack.project.session import Session
from glslpack.render.context import require_extra


@click.command("preview")
@click.argument("arguments", nargs=-1, metavar="[PATH]... [NAME=VALUE]...", type=click.Path())
@click.option("--size", type=size, metavar="WxH", help="Of the window. Default: 800x600.")
@time_option
@mouse_option
@geometry_option
@camera_option
@uniform_options
@source_options
@optimise_options
def command(arguments: tuple[str, ...], **flags: Any) -> None:
    """Show a shader in a window, and reload it on every save.

    PATH is a source, a bundle or a folder. Keys: Space pauses, R restarts time, S saves a
    screenshot, Left and Right go to the other entries in the folder, and Esc quits. Drag to turn a
    mesh, and scroll to zoom.
    """
    require_extra("glfw", "watchfiles")
    from glslpack.commands.preview import run_preview

    session = Session(lambda: make_settings(arguments, flags))
    run_preview(session, make_inputs(flags), Terminal())
