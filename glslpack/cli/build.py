"""`glslpack build`."""

import contextlib
import sys
import time
from collections.abc import Callable
from typing import Any

import click

from glslpack.cli.common import (
    cache_option,
    emit_option,
    make_settings,
    optimise_options,
    source_options,
    vary_option,
    warning_options,
)
from glslpack.cli.formats import format_option, publish
from glslpack.cli.progress import progress_line
from glslpack.cli.report import count, printable, say, tally
from glslpack.cli.summary import show_rebuild, show_summary
from glslpack.diagnostics import Code, GlslpackError, exit_status, failure
from glslpack.project.build import Report, build
from glslpack.project.cache import Memory
from glslpack.project.output import Changes, stale_outputs, write_outputs
from glslpack.project.settings import Settings


@click.command("build")
@click.argument("arguments", nargs=-1, metavar="[PATH]... [NAME=VALUE]...", type=click.Path())
@click.option(
    "-o",
    "--output",
    "output_dir",
    metavar="DIR",
    type=click.Path(),
    help="Where the bundles go. Default: dist.",
)
@emit_option
@click.option("--watch", is_flag=True, help="Build again whenever a file changes.")
@click.option("--check", is_flag=True, help="Write nothing, and exit 1 if the output is stale.")
@click.option(
    "--depfile",
    metavar="FILE",
    type=click.Path(),
    help="List each output's sources, for Make or Ninja.",
)
@source_options
@vary_option
@optimise_options
@click.option(
    "--verify/--no-verify", default=None, help="Draw before and after optimising, and compare."
)
@warning_options
@cache_option
@format_option
def command(
    arguments: tuple[str, ...],
    output_format: str,
    watch: bool,
    check: bool,
    depfile: str | None,
    **flags: Any,
) -> None:
    """Bundle and validate shaders, and write them.

    PATH is an entry, or a folder to search for entries. Default: the entries in glslpack.toml,
    or else shaders/.
    """

    def read_settings() -> Settings:
        if check and (watch or depfile):
            raise failure(Code.USAGE, "--check writes nothing, so it takes no --watch or --depfile")
        return make_settings(arguments, flags)

    builder = _Builder(read_settings, output_format, depfile)
    if watch and not check:
        sys.exit(builder.watch())
    sys.exit(builder.check() if check else builder.build())


class _Builder:
    """Each of its ways to run returns the exit status."""

    def __init__(
        self, read_settings: Callable[[], Settings], output_format: str, depfile: str | None
    ) -> None:
        self._read_settings, self._format, self._depfile = read_settings, output_format, depfile
        self._memory: Memory | None = None
        self._sources: set[str] = set()
        self._has_built = False

    def build(self) -> int:
        started = time.perf_counter()
        changes: Changes | None = None
        try:
            settings = self._read_settings()
            report = self._compile(settings)
            if report.ok:
                changes = write_outputs(settings, report.results, self._depfile)
                if report.cache:
                    report.cache.save()
        except GlslpackError as error:
            report = Report([], error.diagnostics)
        publish(report.diagnostics, self._format)
        seconds = time.perf_counter() - started
        if changes is None:
            self._say(f"Build failed with {tally(report.diagnostics)}; nothing was written")
        elif self._format != "json":
            if self._has_built:
                show_rebuild(settings, changes, seconds)
            else:
                show_summary(settings, report, seconds)
            self._has_built = True
        return exit_status(report.diagnostics)

    def check(self) -> int:
        stale = []
        try:
            settings = self._read_settings()
            report = self._compile(settings)
            stale = stale_outputs(settings, report.results) if report.ok else []
        except GlslpackError as error:
            report = Report([], error.diagnostics)
        diagnostics = [*report.diagnostics, *stale]
        publish(diagnostics, self._format)
        if not report.ok:
            self._say(f"Build failed with {tally(diagnostics)}")
        elif stale:
            files = count(len(stale), "file")
            self._say(f"{files} in {settings.output} would change; build again without --check")
        else:
            self._say(f"{settings.output} is up to date")
        return exit_status(diagnostics)

    def watch(self) -> int:
        self._memory = {}
        try:
            settings: Settings = self._read_settings()
            while True:
                settings = self._watch_while_settings_are(settings)
        except GlslpackError as error:
            publish(error.diagnostics, self._format)
            return exit_status(error.diagnostics)
        except KeyboardInterrupt:
            return 0

    def _watch_while_settings_are(self, settings: Settings) -> Settings:
        from glslpack.project.watch import changes

        for changed in changes(settings, lambda: self._sources):
            # While the config is broken, the build says so, and the same files are watched.
            with contextlib.suppress(GlslpackError):
                if (now := self._read_settings()) != settings:
                    return now
            self.build()
            if not changed:
                self._say("Watching for changes; Ctrl-C stops")
        return settings

    def _compile(self, settings: Settings) -> Report:
        with progress_line() as progress:
            report = build(settings, progress=progress, memory=self._memory)
        self._sources = {path for r in report.results for path in (*r.sources, *r.host_files)}
        return report

    def _say(self, message: str) -> None:
        if self._format != "json":
            say(printable(message))
