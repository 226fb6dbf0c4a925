"""Diagnostics as the bundlers get them: each is a `Problem` of protocol.ts."""

import os
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import click

from glslpack.cli.report import format_diagnostic
from glslpack.diagnostics import Diagnostic, merge_repeats

Json = dict[str, Any]


def as_warnings(diagnostics: Iterable[Diagnostic]) -> list[Diagnostic]:
    return [replace(diagnostic, severity="warning") for diagnostic in diagnostics]


def problems(diagnostics: Iterable[Diagnostic], base: str) -> list[Json]:
    return [
        {
            "severity": diagnostic.severity,
            "code": diagnostic.code,
            "message": diagnostic.message,
            "file": diagnostic.file and os.path.normpath(os.path.join(base, diagnostic.file)),
            "line": diagnostic.line,
            "column": diagnostic.column,
            "length": diagnostic.length,
            "lineText": diagnostic.source_line or "",
            "remarks": diagnostic.remarks(),
            "text": click.unstyle(format_diagnostic(diagnostic)),
        }
        for diagnostic in merge_repeats(diagnostics)
    ]
