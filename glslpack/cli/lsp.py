"""`glslpack lsp`."""

import importlib.util
import sys

import click

from glslpack.diagnostics import missing_extra


@click.command("lsp")
@click.option("--stdio", is_flag=True, help="Changes nothing. Some editors pass it.")
def command(stdio: bool) -> None:
    """Run the language server, for an editor.

    It speaks the Language Server Protocol on standard input and output.
    """
    if not importlib.util.find_spec("pygls"):
        raise missing_extra("the language server needs the pygls package", "lsp")
    from glslpack.lsp.stdio import serve

    sys.exit(serve())
