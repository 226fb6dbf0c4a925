"""`glslpack import`."""

import os
import shlex

import click

from glslpack.cli.report import printable, say
from glslpack.cli.streams import folder_path
from glslpack.commands.importing import export_files, import_file
from glslpack.config.settings import CONFIG_NAMES
from glslpack.diagnostics import count
from glslpack.hosts.site_export import PRODUCT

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
    type=folder_path,
    help="The folder to write in. Default: the file's name without .json.",
)
def command(path: str, folder: str | None) -> None:
    stem = os.path.splitext(os.path.basename(path))[0].strip(". ")
    imported = import_file(path, os.path.normpath(folder or stem or "imported"))
    for target, export in imported.items():
        say(printable(f"Wrote {', '.join(export_files(export))} in {target}"))
        for tab in export.tabs:
            for sampler, what in tab.missing.items():
                instead = f"; it reads {tab.textures[sampler]}" if sampler in tab.textures else ""
                say(printable(f"  {sampler} of {tab.file} is not in the export: {what}{instead}"))
    tabs = (tab for shader in imported.values() for tab in shader.tabs)
    if missing := sum(len(tab.missing.keys() - tab.textures.keys()) for tab in tabs):
        inputs = count(missing, "input shows", "inputs show")
        say(f"{inputs} the test card until {CONFIG_NAMES[0]} names a picture")
    target, export = next(iter(imported.items()))
    say(printable(f"See it: cd {shlex.quote(target)} && glslpack serve {export.shown}"))
