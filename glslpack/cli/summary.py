"""The lines that end a successful build."""

import os
import shlex
import zlib
from collections.abc import Sequence

from glslpack.cli.report import count, printable, say, tally
from glslpack.project.build import Report
from glslpack.project.results import Result
from glslpack.project.settings import Settings

_MAX_ROWS = 20


def gzipped_size(text: str) -> int:
    return len(zlib.compress(text.encode(), level=9, wbits=31))


def show_summary(settings: Settings, report: Report, seconds: float) -> None:
    results = report.results
    paths = [os.path.normpath(os.path.join(settings.output, each.job.output)) for each in results]
    shown = [printable(path) for path in paths[:_MAX_ROWS]]
    width = max(map(len, shown), default=0)
    for path, result in zip(shown, results, strict=False):
        say(f"  {path:<{width}}  {_sizes([result])}")
    if rest := results[_MAX_ROWS:]:
        say(f"  {f'... and {len(rest):,} more':<{width}}  {_sizes(rest)}")
    warnings = tally(report.diagnostics)
    say(
        f"Built {count(len(results), 'bundle')} in {seconds:.2f} s"
        + f", with {warnings}" * bool(warnings)
    )
    for path, result in zip(paths, results, strict=True):
        if result.stage == "frag" and result.job.options.host != "three":
            say(f"See it: glslpack preview {printable(shlex.quote(path))}")
            break


def _sizes(results: Sequence[Result]) -> str:
    size = sum(len(each.text.encode()) for each in results)
    if not any(each.job.options.shake or each.job.options.minify for each in results):
        return f"{size:>7,} bytes"
    before = sum(each.linked_size for each in results)
    gzipped = sum(gzipped_size(each.text) for each in results)
    return f"{before:>7,} -> {size:>6,} bytes, {gzipped:>6,} gzipped"
