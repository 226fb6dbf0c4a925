"""Numbers. glslang does not check their suffixes inside any `#if`, such as an include guard."""

import functools
import re
from collections.abc import Iterator

from glslpack.diagnostics import Code, Diagnostic
from glslpack.syntax.declarations import Declaration
from glslpack.syntax.tokens import TOKEN
from glslpack.validate.rules.context import RuleContext
from glslpack.validate.rules.local import Finding, report

# It starts at the letter, since digits are far more common.
_LETTER_AFTER_NUMBER = re.compile(r"[fFlLhHsS](?:(?<=[\d.].)|(?<=[\d.][uU].))[fFlLhHsS]?\b")
_SUFFIXED = re.compile(r"(0[xX][0-9a-fA-F]++|(?!0[xX])[\d.]++(?:[eE][-+]?\d++)?+)([A-Za-z]+)")


@functools.lru_cache(maxsize=2048)
def _bad_suffixes(declaration: Declaration, is_100: bool) -> list[Finding]:
    found = []
    text = declaration.text
    for token in TOKEN.finditer(text) if _LETTER_AFTER_NUMBER.search(text) else ():
        if not (number := _SUFFIXED.fullmatch(token[0])):
            continue
        digits, suffix = number[1], number[2].lower()
        if suffix == "f" and digits.isdigit():
            message, help = f"'{token[0]}' is not a number", f"write {digits}.0"
        elif suffix != "u" and (suffix != "f" or is_100):
            message = f"this GLSL version has no suffix '{suffix}' for numbers"
            help = f"write {digits}" + ", or use '#version 300 es'" * (suffix == "f")
        else:
            continue
        found.append(Finding(token.start(), Code.NUMBER_SUFFIX, message, help))
    return found


def number_suffix(subject: RuleContext) -> Iterator[Diagnostic]:
    is_100 = subject.profile.is_webgl_100
    for item in subject.unit.items:
        for finding in _bad_suffixes(item.declaration, is_100):
            yield report(finding, item, subject)
