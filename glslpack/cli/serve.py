"""`glslpack serve`."""

import contextlib
import socket
from collections.abc import Iterator
from typing import Any

import click

from glslpack.cli.common import make_settings, path_arguments, source_options
from glslpack.cli.drawing import camera_option, geometry_option, make_inputs, uniform_options
from glslpack.cli.help import Command
from glslpack.cli.report import say
from glslpack.diagnostics import GlslpackError, count
from glslpack.project.session import Session
from glslpack.render.context import require_extra

_DEFAULT_PORT = 4575

_EXAMPLES = """
glslpack serve --open
glslpack serve sketch.js
"""


@click.command("serve", cls=Command, epilog=_EXAMPLES)
@path_arguments
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    metavar="PORT",
    help=f"0 is any free port. Default: {_DEFAULT_PORT}, if it is free.",
)
@click.option("--open", "should_open", is_flag=True, help="Open the page in the default browser.")
@uniform_options
@geometry_option
@camera_option
@source_options
def command(arguments: tuple[str, ...], port: int | None, should_open: bool, **flags: Any) -> None:
    """Show shaders on a live page, with a control for each constant.

    PATH is a shader, a folder to search for shaders, or code with shaders in strings, as in
    sketch.js or sketch.js#fragSrc. Default: as for build.
    """
    require_extra("starlette", "uvicorn", "watchfiles", "tomlkit")
    from glslpack.web.live import LiveProject
    from glslpack.web.server import serving

    session = Session(lambda: make_settings(arguments, flags))
    project = LiveProject(session, list(_build_flags(flags)), make_inputs(flags))
    listener = _listen(port)
    address = "http://{}:{}/".format(*listener.getsockname())
    with contextlib.suppress(KeyboardInterrupt), listener, serving(listener, project) as publish:
        states = project.states()
        publish(next(states))
        say(f"Serving {count(len(project.jobs), 'shader')} at {click.style(address, bold=True)}")
        say("Press Ctrl+C to stop.")
        if should_open:
            click.launch(address)
        for state in states:
            publish(state)


def _listen(port: int | None) -> socket.socket:
    from glslpack.web.server import listen

    if port is not None:
        return listen(port)
    try:
        return listen(_DEFAULT_PORT)
    except GlslpackError:
        say(f"Port {_DEFAULT_PORT} is in use; taking a free one.")
        return listen(0)


def _build_flags(flags: dict[str, Any]) -> Iterator[str]:
    """The options that `build` needs to read the shaders as this command does."""
    for folder in flags["include_dirs"]:
        yield from ("-I", folder)
    for name in ("config", "host", "target", "validator"):
        if flags[name]:
            yield from (f"--{name}", flags[name])
    if flags["validate"] is not None:
        yield "--validate" if flags["validate"] else "--no-validate"
