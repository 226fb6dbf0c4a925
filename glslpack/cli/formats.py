"""The `--format` choices of `build` and `check`."""

import itertools
import json
import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import quote

import click

from glslpack.cli.report import printable, say, show_diagnostics
from glslpack.diagnostics import Diagnostic
from glslpack.version import VERSION

if TYPE_CHECKING:
    from glslpack.output.results import Report

_FORMATS = ("text", "json", "github", "sarif")

format_option = click.option(
    "--format",
    "output_format",
    type=click.Choice(_FORMATS),
    default="text",
    help="How to report errors and warnings.",
)

_GITHUB_MESSAGE_ESCAPES = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_GITHUB_PROPERTY_ESCAPES = _GITHUB_MESSAGE_ESCAPES | str.maketrans({":": "%3A", ",": "%2C"})


def requested_format(arguments: Sequence[str]) -> str:
    """The --format in a command line, even one that click refuses."""
    words = (word for argument in arguments for word in argument.split("=", 1))
    named = [value for flag, value in itertools.pairwise(words) if flag == "--format"]
    return named[-1] if named and named[-1] in _FORMATS else "text"


def publish(
    diagnostics: Sequence[Diagnostic],
    output_format: str,
    subject: str = ".",
    /,
    **more_json: object,
) -> None:
    """Prints diagnostics. SARIF needs a location, so those without one get `subject`."""
    if output_format == "json":
        listed = [diagnostic.as_json() for diagnostic in diagnostics]
        click.echo(json.dumps({"diagnostics": listed, **more_json}, indent=2))
    elif output_format == "sarif":
        click.echo(json.dumps(_sarif_log(diagnostics, subject), indent=2))
    elif output_format == "github":
        for diagnostic in diagnostics:
            # The runner reads UTF-8, whatever the code page.
            click.echo(_annotation(diagnostic).encode())
    else:
        show_diagnostics(diagnostics)


def publish_report(report: "Report", output_format: str) -> None:
    more: dict[str, object] = {"validator": "builtin"} if report.is_by_checker else {}
    gaps = {
        "skipped": [gap._asdict() for gap in report.skipped],
        "checked_in_part": [gap._asdict() for gap in report.checked_in_part],
        "not_checked": [gap._asdict() for gap in report.not_checked],
        "not_linked": report.not_linked,
    }
    more |= {key: files for key, files in gaps.items() if files}
    subject = report.results[0].job.name if report.results else "."
    publish(report.diagnostics, output_format, subject, **more)
    if report.is_by_checker and output_format != "json":
        say("The verdict is that of glslpack's built-in WebGL checker, not of glslang")


def _full_message(diagnostic: Diagnostic) -> str:
    return "\n".join(map(printable, [diagnostic.message, *diagnostic.remarks()]))


def _repository_path(file: str) -> Path:
    """The path from the repository's root, as GitHub wants it, wherever the command was run."""
    root = os.path.realpath(os.environ.get("GITHUB_WORKSPACE") or ".")
    path = Path(os.path.abspath(file))
    return path.relative_to(root) if path.is_relative_to(root) else Path(file)


def _annotation(diagnostic: Diagnostic) -> str:
    column = diagnostic.column
    properties = {
        "file": diagnostic.file and _repository_path(diagnostic.file).as_posix(),
        "line": diagnostic.line,
        "col": column,
        "endColumn": column and column + diagnostic.length - 1,
        "title": f"glslpack [{diagnostic.code}]",
    }
    listed = ",".join(
        f"{key}={printable(str(value).translate(_GITHUB_PROPERTY_ESCAPES))}"
        for key, value in properties.items()
        if value
    )
    message = _full_message(diagnostic).translate(_GITHUB_MESSAGE_ESCAPES)
    return f"::{diagnostic.severity} {listed}::{message}"


def _sarif_log(diagnostics: Sequence[Diagnostic], subject: str) -> dict[str, object]:
    rules = [{"id": code} for code in sorted({diagnostic.code for diagnostic in diagnostics})]
    run = {
        "tool": {"driver": {"name": "glslpack", "version": VERSION, "rules": rules}},
        "columnKind": "unicodeCodePoints",
        "results": [_sarif_result(diagnostic, subject) for diagnostic in diagnostics],
    }
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    return {"$schema": schema, "version": "2.1.0", "runs": [run]}


def _sarif_result(diagnostic: Diagnostic, subject: str) -> dict[str, object]:
    # GitHub refuses a whole upload for one result without a location.
    path = _repository_path(diagnostic.file or diagnostic.entry or subject)
    uri = path.as_uri() if path.is_absolute() else quote(os.fsencode(path.as_posix()))
    region = {"startLine": diagnostic.line or 1}
    if column := diagnostic.column:
        region |= {"startColumn": column, "endColumn": column + diagnostic.length}
    return {
        "ruleId": diagnostic.code,
        "level": diagnostic.severity,
        "message": {"text": _full_message(diagnostic)},
        "locations": [{"physicalLocation": {"artifactLocation": {"uri": uri}, "region": region}}],
    }
