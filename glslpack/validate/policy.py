"""Which warnings are silenced, and which count as errors."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from glslpack.diagnostics import WARNING_CODES, Diagnostic
from glslpack.source.files import Source
from glslpack.syntax.tokens import COMMENT

_SILENCER = r"\bglslpack-ignore(-file)?\b(.*)"


def apply_policy(
    diagnostics: Iterable[Diagnostic],
    ignore: Sequence[str],
    strict: bool,
    sources: Sequence[Source] = (),
) -> list[Diagnostic]:
    """The diagnostics without the silenced warnings and, if `strict`, with the rest as errors."""
    texts = {file.name: file.text for source in sources for file in source.files}
    return [
        replace(report, severity="error") if strict else report
        for report in diagnostics
        if report.is_error
        or not (report.code in ignore or _is_silenced(report, texts.get(report.file or "", "")))
    ]


def silencer(code: str, *, is_for_file: bool) -> str:
    """The comment that silences a warning on the next line, or in its whole file."""
    return f"// glslpack-ignore{'-file' * is_for_file} {code}"


def _is_silenced(warning: Diagnostic, text: str) -> bool:
    """Whether a `glslpack-ignore` covers a warning: on its line, alone above it, or as -file."""
    for comment in COMMENT.finditer(text) if "glslpack-ignore" in text else ():
        if not (match := re.search(_SILENCER, comment[0])):
            continue
        line = text.count("\n", 0, comment.end()) + 1
        is_alone = not text[text.rfind("\n", 0, comment.start()) + 1 : comment.start()].strip()
        named = set(re.findall(r"[\w-]+", match[2]))
        if (match[1] or warning.line in (line, line + is_alone)) and (
            warning.code in (named or WARNING_CODES)
        ):
            return True
    return False
