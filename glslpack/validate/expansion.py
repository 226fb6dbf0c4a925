"""Expands the macros for glslang, where its preprocessor refuses what a browser's takes."""

import re
from collections.abc import Sequence
from dataclasses import replace

from glslpack.link.bundle import Placed
from glslpack.syntax.outline import Directive, outline
from glslpack.validate.glslang import Message
from glslpack.validate.rules.context import RuleContext

# An empty sole argument, a directive among the arguments, and `#define A-1.`.
_REFUSAL = re.compile(r"Too few args in Macro|unexpected '#'|missing space after macro name")
_UNSPACED_NAME = re.compile(r"\A\s*#\s*define\s+\w++(?=[^\s(\\])")


def needs_expanding(messages: Sequence[Message], subject: RuleContext) -> bool:
    if not subject.profile.is_webgl or not any(_REFUSAL.search(each.text) for each in messages):
        return False
    # Expansion would hide a '##', which browsers refuse.
    return not any("##" in directive.argument for directive, _ in subject.unit.directives)


def expanded(subject: RuleContext) -> RuleContext:
    """The directives, and between them the active code, expanded. Every line keeps its number."""
    bundle = subject.bundle
    lines = [""] * (bundle.text.count("\n") + 1)
    for item in subject.unit.items:
        for index, text in enumerate(item.declaration.text.split("\n"), item.line - 1):
            lines[index] += text
    for first, part in zip(bundle.first_lines, bundle.parts, strict=True):
        if isinstance(part.piece, Directive):
            spaced = _UNSPACED_NAME.sub(r"\g<0> ", part.piece.text).split("\n")[:-1]
            lines[first - 1 : first - 1 + len(spaced)] = spaced
    parts = (Placed(piece, bundle.entry) for piece in outline("\n".join(lines)))
    return replace(subject, bundle=bundle.with_parts(parts))
