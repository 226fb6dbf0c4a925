"""The command line. Each command is a module here, imported only when it is run."""

import atexit
import gc
import importlib
import sys
from typing import Any

import click

from glslpack.cli.formats import publish, requested_format
from glslpack.cli.streams import prepare_streams, show_system_error
from glslpack.diagnostics import Code, Diagnostic, GlslpackError, close_match, exit_status
from glslpack.version import VERSION

_GROUPS = {
    "Start here": ("check", "build", "serve"),
    "Draw and test": ("render", "preview", "snapshot", "probe"),
    "Work on the source": ("format", "inspect", "explain"),
    "Set up": ("init", "import", "lsp", "doctor"),
}
_COMMANDS = [name for group in _GROUPS.values() for name in group]


class _Commands(click.Group):
    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        # Little here is cyclic garbage, and looking for it takes a tenth of a short build.
        gc.set_threshold(500_000)
        atexit.register(gc.freeze)
        prepare_streams()
        try:
            # Otherwise click would expand a quoted glob on Windows, even in an override.
            return super().__call__(*args, windows_expand_args=False, **kwargs)
        except OSError as error:
            sys.exit(show_system_error(error))

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        command: click.Command = importlib.import_module(f"{__name__}.{cmd_name}").command
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, _COMMANDS))
        for heading, names in _GROUPS.items():
            commands = filter(None, (self.get_command(ctx, name) for name in names))
            with formatter.section(heading):
                formatter.write_dl(
                    [(f"{c.name:<{width}}", c.get_short_help_str(limit=200)) for c in commands]
                )

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        is_unknown = args[0] not in _COMMANDS and not ctx.resilient_parsing
        if is_unknown and (near := close_match(args[0], _COMMANDS)):
            ctx.fail(f"No such command {args[0]!r}. Did you mean {near}?")
        return super().resolve_command(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        output_format = requested_format(ctx.args)
        try:
            return super().invoke(ctx)
        except click.UsageError as error:
            if output_format == "text":
                raise
            publish([Diagnostic("error", Code.USAGE, error.format_message())], output_format)
            ctx.exit(error.exit_code)
        except GlslpackError as error:
            publish(error.diagnostics, output_format)  # JSON is JSON on failure too.
            ctx.exit(exit_status(error.diagnostics))


@click.group(
    cls=_Commands,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog="Try `glslpack check .` in your project. Each command has its own --help.",
)
@click.version_option(VERSION, prog_name="glslpack")
def main() -> None:
    """Check, bundle, shrink and show GLSL shaders."""
