"""Bridges the places where glslang's GLSL is not the target's."""

import re

from glslpack.link.bundle import Bundle
from glslpack.syntax.language import ES_100
from glslpack.syntax.outline import CONDITIONALS, Directive
from glslpack.syntax.tokens import join_continued_lines
from glslpack.validate.glslang import Message
from glslpack.validate.targets import is_webgl

_EXTENSION_MACRO = re.compile(r"\bGL_(?:[A-Z0-9]+_[a-z]\w*|core_profile)")


def driver_macros(bundle: Bundle, target: str) -> frozenset[str]:
    """The extension macros that the bundle tests and the target is taken to define."""
    if target == "webgl2":
        return frozenset()
    tests = bundle.directives(*CONDITIONALS)
    return frozenset(name for test, _ in tests for name in _EXTENSION_MACRO.findall(test.argument))


def text_to_validate(bundle: Bundle, target: str, *, follow_line_directives: bool = True) -> str:
    """The bundle's own text, unless glslang would read it otherwise than the target does.

    Every line keeps its number.
    """
    texts = []
    for part in bundle.parts:
        piece, text = part.piece, part.piece.text
        if isinstance(piece, Directive):
            if piece.name == "line" and not follow_line_directives:
                text = "\n" * text.count("\n")
            elif piece.name in CONDITIONALS and target == "webgl2":
                # glslang defines the macro of every extension that it knows; WebGL 2 does not.
                text = _EXTENSION_MACRO.sub(r"ABSENT_\g<0>", text)
        texts.append(text)
    text = "".join(texts)
    return join_continued_lines(text) if bundle.version == ES_100 and is_webgl(target) else text


def target_accepts(message: Message, bundle: Bundle, target: str) -> bool:
    """Whether glslang's complaint is about something that the target allows."""
    return (
        is_webgl(target)
        and bundle.version == ES_100
        and message.token.startswith("non-constant global initializer")
    )
