"""Diagnostics as the bundlers get them: each is a `Problem` of protocol.ts."""

import os
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import click

from glslpack.cli.report import format_diagnostic
from glslpack.diagnostics import Code, Diagnostic, merge_repeats

Json = dict[str, Any]

LINK_CODES = frozenset({Code.LINK, Code.GUESSED_LINK, Code.UNUSED_MISMATCH})
"""The codes of what is wrong between the stages of a program."""
BINDING_CODES = frozenset({Code.UNKNOWN_BINDING, Code.BINDING_TYPE, Code.UNSET_UNIFORM})
"""The codes of what is wrong between a program and the application's code."""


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
