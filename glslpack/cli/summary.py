"""The lines that end a build."""

import os
import shlex
import zlib
from collections.abc import Sequence
from dataclasses import replace

from glslpack.cli.coverage import show_assumptions
from glslpack.cli.report import printable, say, tally
from glslpack.config.settings import Settings
from glslpack.diagnostics import count, listed
from glslpack.output.folder import Changes
from glslpack.output.formats import bundle_suffixes
from glslpack.output.overviews import GALLERY, OVERVIEW_FORMATS
from glslpack.output.results import Report, Result

_MAX_ROWS = 30
_MAX_NAMED_CHANGES = 5


def show_summary(settings: Settings, report: Report, seconds: float) -> None:
    results = report.passed
    suffixes = bundle_suffixes(settings)
    if ".spv" in suffixes and "glsl" not in settings.emit:
        modules = (
            result._replace(job=replace(result.job, output=name), data=spirv, spirv=spirv)
            for result in results
            for name, spirv in result.modules.items()
        )
        _show_sizes(settings, list(modules), ".spv")
    elif suffixes:
        _show_sizes(settings, results, suffixes[0])
    for name, format in OVERVIEW_FORMATS.items():
        if format in settings.emit and not name.endswith(".d.ts"):
            say(f"  {printable(_in_output(settings, name))}")
    if settings.options.mangle:
        _show_names(results)
    show_assumptions(results)
    warnings = tally(report.diagnostics) if report.ok else ""
    built = f"Built {count(len(results), 'bundle' if suffixes else 'shader')} in {seconds:.2f} s"
    say(f"{built}, with {warnings}" if warnings else built)
    drawable = (result for result in results if result.can_be_drawn)
    if "html" in settings.emit:
        say(f"See it: open {printable(_in_output(settings, GALLERY))} in a browser")
    elif first := next(drawable, None):
        say(f"See it: {printable(shlex.join(_preview_command(settings, first)))}")


def _show_sizes(settings: Settings, results: Sequence[Result], suffix: str) -> None:
    labels = [printable(_in_output(settings, r.job.output + suffix)) for r in results[:_MAX_ROWS]]
    groups = [[result] for result in results[:_MAX_ROWS]]
    if rest := list(results[_MAX_ROWS:]):
        labels.append(f"... and {len(rest):,} more")
        groups.append(rest)
    rows = [[f"{size:,}" for size in _sizes(group)] for group in groups]
    width, *widths = (max(map(len, column)) for column in (labels, *zip(*rows, strict=True)))
    layout = "{} bytes" if len(widths) == 1 else "{} -> {} bytes, {} gzipped"
    for label, row in zip(labels, rows, strict=True):
        say(f"  {label:<{width}}  {layout.format(*map(str.rjust, row, widths))}")


def _show_names(results: Sequence[Result]) -> None:
    """Says which names were mangled, so that one which a library sets can be noticed."""
    from glslpack.emit.identifiers import plain_names

    names = {old: new for result in results for old, new in plain_names(result.names).items()}
    if renamed := sorted(old for old, new in names.items() if old != new):
        say(f"Mangled {count(len(renamed), 'name')}: {listed(renamed)}")
        say("  If a library or your data sets one of them, add --keep NAME")
    if kept := sorted(names.keys() - renamed):
        say(f"Kept what your code, a host or another stage may know: {listed(kept)}")


def show_rebuild(settings: Settings, changes: Changes, seconds: float) -> None:
    """One line, for each build of a watch after the first."""
    done = []
    for verb, names in (("wrote", list(changes.writes)), ("removed", changes.removals)):
        if len(names) > _MAX_NAMED_CHANGES:
            done.append(f"{verb} {count(len(names), 'file')}")
        elif names:
            done.append(f"{verb} {', '.join(_in_output(settings, name) for name in names)}")
    say(printable(f"Rebuilt in {seconds:.2f} s: {'; '.join(done) or 'no output changed'}"))


def _in_output(settings: Settings, name: str) -> str:
    return os.path.normpath(os.path.join(settings.output, name))


def _sizes(results: Sequence[Result]) -> list[int]:
    """The results' total bytes; if they are optimised, the totals before, after and gzipped."""
    size = sum(len(result.data) for result in results)
    options = results[0].job.options
    if results[0].data is results[0].spirv or not (
        options.shake or options.minify or options.freeze
    ):
        return [size]
    before = sum(result.linked_size for result in results)
    gzipped = sum(len(zlib.compress(result.data, level=9, wbits=31)) for result in results)
    return [before, size, gzipped]


def _preview_command(settings: Settings, result: Result) -> list[str]:
    options = result.job.options
    flags = ["--host", options.host] if options.host else []
    use = result.job.use
    if "glsl" in settings.emit and not (options.mangle or (use and (use.defines or use.headers))):
        path = _in_output(settings, result.job.output)
    else:
        # No bundle can be drawn on its own, so the source is shown as it was built.
        path = result.job.name
        flags += [word for folder in settings.include_dirs for word in ("-I", folder)]
        for override in (o for o in options.overrides if o.name in result.settable):
            setting = f"{override.name}{override.parameters}={override.value}"
            flags += ["-U", override.name] if override.value is None else ["-D", setting]
    return ["glslpack", "preview", os.path.join(".", path) if path[0] == "-" else path, *flags]
