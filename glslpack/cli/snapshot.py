"""`glslpack snapshot`."""

import sys
from typing import Any

import click

from glslpack.cli.common import make_settings, optimise_options, source_options
from glslpack.cli.drawing import mouse_option, number, percent, size, uniform_options
from glslpack.render.context import require_extra


@click.command("snapshot")
@click.argument("arguments", nargs=-1, metavar="[PATH]... [NAME=VALUE]...", type=click.Path())
@click.option("--update", is_flag=True, help="Store the pictures that are new or have changed.")
@click.option(
    "--dir",
    "folder",
    metavar="DIR",
    type=click.Path(file_okay=False),
    help="Where the pictures are stored. Default: snapshots/.",
)
@click.option(
    "--tolerance",
    type=click.IntRange(0, 255),
    default=2,
    metavar="LEVELS",
    help="How far a channel may differ, out of 255. Default: 2.",
)
@click.option(
    "--allow",
    type=percent,
    default=0.1,
    metavar="PERCENT",
    help="How many of the pixels may differ by more. Default: 0.1.",
)
@click.option("--size", type=size, metavar="WxH", default="256x192", help="Default: 256x192.")
@click.option("--time", type=number, default=1.0, metavar="SECONDS", help="Default: 1.")
@mouse_option
@uniform_options
@source_options
@optimise_options
def command(arguments: tuple[str, ...], **flags: Any) -> None:
    """Compare each entry's picture with a stored one.

    Exits with 1 if a picture has changed or was never stored, and writes the expected picture,
    the actual one and their difference side by side.
    """
    require_extra()
    from glslpack.cli.snapshot_run import run_snapshots

    sys.exit(run_snapshots(make_settings(arguments, flags), flags))
