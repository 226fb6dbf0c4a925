"""`glslpack init`."""

import os

import click

from glslpack.cli.report import say
from glslpack.commands.init import write_first_config
from glslpack.config.settings import CONFIG_NAMES
from glslpack.diagnostics import count


@click.command("init")
def command() -> None:
    """Write a glslpack.toml from what is in this folder.

    An existing config is never replaced.
    """
    draft = write_first_config(os.getcwd(), os.environ.get("GLSLPACK_VALIDATOR"))
    say(f"Wrote {CONFIG_NAMES[0]}, for {count(draft.shaders, 'shader')}")
    if not draft.shaders:
        say("Next: put a .frag file in shaders/, and run glslpack build")
    elif draft.failing:
        say(f"Next: glslpack check shows the errors in {count(draft.failing, 'shader')}")
    elif draft.has_only_strings:
        say("Next: glslpack check, or glslpack serve to see them")
    else:
        say("Next: glslpack build")
