"""Which warnings are silenced, and which count as errors."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from glslpack.diagnostics import WARNING_CODES, Diagnostic
from glslpack.source.files import Source
from glslpack.syntax.tokens import COMMENT

_SILENCER = re.compile(r"\bglslpack-ignore(-file)?\b(.*)")


def apply_policy(
    diagnostics: Iterable[Diagnostic],
    ignore: Sequence[str],
    strict: bool,
    sources: Sequence[Source] = (),
) -> list[Diagnostic]:
    """The diagnostics without the silenced warnings and, if `strict`, with the rest as errors."""
    texts = {source.name: source.text for source in sources}
    return [
        replace(each, severity="error") if strict else each
        for each in diagnostics
        if each.is_error
        or not (each.code in ignore or _is_silenced(each, texts.get(each.file or "", "")))
    ]


def silencer(code: str, *, is_for_file: bool) -> str:
    """The comment that silences a warning on the next line, or in its whole file."""
    return f"// glslpack-ignore{'-file' * is_for_file} {code}"


def _is_silenced(warning: Diagnostic, text: str) -> bool:
    """By `glslpack-ignore CODE` on its line or alone on the one above, or by the -file form."""
    for comment in COMMENT.finditer(text) if "glslpack-ignore" in text else ():
        if not (match := _SILENCER.search(comment[0])):
            continue
        line = text.count("\n", 0, comment.end()) + 1
        is_alone = not text[text.rfind("\n", 0, comment.start()) + 1 : comment.start()].strip()
        named = set(re.findall(r"[\w-]+", match[2]))
        if (match[1] or warning.line in (line, line + is_alone)) and (
            warning.code in (named or WARNING_CODES)
        ):
            return True
    return False
