"""`glslpack import`."""

import os
import shlex

import click

from glslpack.cli.report import count, printable, say
from glslpack.hosts.exports import PRODUCT
from glslpack.project.importing import import_file
from glslpack.project.settings import CONFIG_NAMES

_HELP = f"""Turn a {PRODUCT} export into files and a config.

Nothing is fetched, and no file is replaced. Several shaders get a folder each.
"""


@click.command("import", help=_HELP)
@click.argument("path", metavar="FILE.json", type=click.Path())
@click.option(
    "-o",
    "--output",
    "folder",
    metavar="DIR",
    type=click.Path(),
    help="The folder to write in. Default: the file's name without .json.",
)
def command(path: str, folder: str | None) -> None:
    stem = os.path.splitext(os.path.basename(path))[0].strip(". ")
    imported = import_file(path, os.path.normpath(folder or stem or "imported"))
    for own, export in imported.items():
        files = ", ".join([*(tab.file for tab in export.tabs), CONFIG_NAMES[0]])
        say(printable(f"Wrote {files} in {own}"))
        for tab in export.tabs:
            for sampler, what in tab.missing.items():
                say(printable(f"  {sampler} of {tab.file} is not in the export: {what}"))
        for note in export.notes:
            say(printable(f"  {note}"))
    if missing := sum(len(tab.missing) for each in imported.values() for tab in each.tabs):
        inputs = count(missing, "input shows", "inputs show")
        say(f"{inputs} the test card until {CONFIG_NAMES[0]} names a picture")
    own, export = next(iter(imported.items()))
    say(printable(f"See it: cd {shlex.quote(own)} && glslpack serve {export.shown}"))
