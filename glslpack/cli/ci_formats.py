"""Diagnostics as GitHub's annotations, and as SARIF."""

import os
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import quote

from glslpack.cli.report import printable
from glslpack.diagnostics import Diagnostic
from glslpack.version import VERSION

_GITHUB_MESSAGE_ESCAPES = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_GITHUB_PROPERTY_ESCAPES = _GITHUB_MESSAGE_ESCAPES | str.maketrans({":": "%3A", ",": "%2C"})


def _full_message(diagnostic: Diagnostic) -> str:
    return "\n".join(map(printable, [diagnostic.message, *diagnostic.remarks()]))


def _repository_path(file: str) -> Path:
    """The path from the repository's root, as GitHub wants it, wherever the command was run."""
    root = os.path.realpath(os.environ.get("GITHUB_WORKSPACE") or ".")
    path = Path(os.path.abspath(file))
    return path.relative_to(root) if path.is_relative_to(root) else Path(file)


def annotation(diagnostic: Diagnostic) -> str:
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


def sarif_log(diagnostics: Sequence[Diagnostic], subject: str) -> dict[str, object]:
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
