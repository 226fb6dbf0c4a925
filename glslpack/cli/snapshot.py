"""`glslpack snapshot`."""

import sys
from typing import Any

import click

from glslpack.cli.common import batch_options, make_settings, path_arguments
from glslpack.cli.drawing import (
    frame_option,
    make_inputs,
    number,
    percent,
    reporting,
    size,
    view_options,
)
from glslpack.cli.help import Command
from glslpack.cli.report import say, show_diagnostics
from glslpack.cli.streams import folder_path
from glslpack.diagnostics import Code, count, exit_status
from glslpack.project.session import Session
from glslpack.render.context import require_extra


@click.command("snapshot", cls=Command)
@path_arguments
@click.option("--update", is_flag=True, help="Store the pictures that are new or have changed.")
@click.option(
    "--dir",
    "folder",
    metavar="DIR",
    type=folder_path,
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
@click.option("--size", type=size, metavar="WxH", help="Of each picture. Default: 256x192.")
@click.option(
    "--time", type=number, default=1.0, metavar="SECONDS", help="The shader's time. Default: 1."
)
@frame_option
@view_options
@batch_options
def command(arguments: tuple[str, ...], update: bool, folder: str | None, **flags: Any) -> None:
    """Compare each shader's picture with a stored one.

    PATH is a source, a folder, or code with shaders in strings, as in sketch.js. Exits with 1 if a
    picture has changed or was never stored, and writes the expected picture, the actual one and
    their difference side by side.
    """
    require_extra()
    from glslpack.commands.snapshot import run_snapshots
    from glslpack.render.comparison import Tolerance

    session, inputs = Session(make_settings(arguments, flags)), make_inputs(flags)
    tolerance = Tolerance(flags["tolerance"], flags["allow"])
    with reporting("stored" if update else "compared") as terminal:
        total, changes = run_snapshots(session, inputs, folder, tolerance, terminal, update=update)
        errors = [] if update else changes
        show_diagnostics(errors)
        codes = [error.code for error in errors]
        tallies = {
            "changed": codes.count(Code.SNAPSHOT_CHANGED),
            "missing": codes.count(Code.SNAPSHOT_MISSING),
            "stored": len(changes) if update else 0,
            "unchanged": total - len(changes),
        }
        verdict = ", ".join(f"{amount:,} {kind}" for kind, amount in tallies.items() if amount)
        say(f"{count(total, 'snapshot')}: {verdict}")
    sys.exit(exit_status(errors))
