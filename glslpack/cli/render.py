"""`glslpack render`."""

import io
from typing import Any

import click

from glslpack.cli.common import batch_options, path_arguments
from glslpack.cli.drawing import (
    frame_option,
    make_inputs,
    positive,
    reporting,
    size,
    time_option,
    view_options,
)
from glslpack.cli.help import Command
from glslpack.cli.stdin import open_session
from glslpack.cli.streams import DASH, write_stdout
from glslpack.render.context import require_extra

_EXAMPLES = """
glslpack render shaders/clouds.frag -o clouds.png
glslpack render shaders/clouds.frag --vary FBM_OCTAVES=1..4
glslpack render shaders/clouds.frag --duration 3 -o clouds.mp4
"""


@click.command("render", cls=Command, epilog=_EXAMPLES)
@path_arguments
@click.option(
    "-o",
    "--output",
    "destination",
    metavar="FILE",
    type=click.Path(allow_dash=True),
    help="A .png, .gif, .webp, .jpg, .mp4 or .webm file, a folder, or - for stdout."
    " Default: NAME.png.",
)
@click.option(
    "--size",
    type=size,
    metavar="WxH",
    help="Of each picture. Default: 800x600; on a sheet, 320x240.",
)
@time_option
@frame_option
@view_options
@click.option("--duration", type=positive, metavar="SECONDS", help="Animate, from --time on.")
@click.option(
    "--fps", type=positive, metavar="N", help="Frames a second. Default: 60; animated, 30."
)
@click.option(
    "--vary",
    "sweeps",
    multiple=True,
    metavar="NAME=A,B",
    help="Draw each value, or a range such as 1..6, on a contact sheet.",
)
@click.option("--timing", is_flag=True, help="Print how long a frame of each picture takes.")
@batch_options
def command(arguments: tuple[str, ...], sweeps: tuple[str, ...], **flags: Any) -> None:
    """Draw a picture, a contact sheet or an animation.

    PATH is a source, a bundle, a folder, or code with shaders in strings, as in sketch.js or
    sketch.js#fragSrc. No display is needed. Several pictures share one labelled sheet, unless -o
    names a folder.
    """
    require_extra()
    from glslpack.commands.render import Destination, render

    session = open_session(arguments, flags)
    path = flags["destination"] or DASH * (DASH in arguments)
    stream = io.BytesIO() if path == DASH else None
    destination = Destination(
        "" if stream else path, flags["duration"], flags["fps"], flags["timing"], stream
    )
    with reporting("written") as terminal:
        render(session, make_inputs(flags), sweeps, destination, terminal)
        if stream:
            write_stdout(stream.getvalue())
