"""`glslpack preview`."""

from typing import Any

import click

from glslpack.cli.common import make_settings, optimise_options, path_arguments, source_options
from glslpack.cli.drawing import Terminal, make_inputs, size, time_option, view_options
from glslpack.cli.help import Command
from glslpack.project.session import Session
from glslpack.render.context import require_extra


@click.command("preview", cls=Command)
@path_arguments
@click.option("--size", type=size, metavar="WxH", help="Of the window. Default: 800x600.")
@time_option
@view_options
@source_options
@optimise_options
def command(arguments: tuple[str, ...], **flags: Any) -> None:
    """Show a shader in a window, and reload it on every save.

    PATH is a source, a bundle, a folder, or code with shaders in strings, as in sketch.js or
    sketch.js#fragSrc. Keys: Space pauses, R restarts time, S saves a screenshot, Left and Right go
    to the other entries in the folder or the code file, and Esc quits. Drag to turn a mesh, and
    scroll to zoom.
    """
    require_extra("glfw", "watchfiles")
    from glslpack.commands.preview import run_preview

    session = Session(lambda: make_settings(arguments, flags))
    run_preview(session, make_inputs(flags), Terminal())
