"""Where glslang and WebGL are known to differ. There, the checker's verdict counts."""

import functools
import re
from collections.abc import Iterator, Sequence

from glslpack.semantics.builtins import DERIVATIVES, is_builtin_function
from glslpack.syntax.unit import TranslationUnit
from glslpack.validate.glslang import Message
from glslpack.validate.messages import Complaint
from glslpack.validate.rules.context import RuleContext
from glslpack.validate.targets import WEBGL_EXTENSIONS, webgl_has

# ES 3.00 forbids overloading built-ins. Chromium lets these pass.
_OVERLOADABLE = ("mix", "texture", "textureLod", "textureGrad", "textureSize", "texelFetch")
# For each construct, a text that it must hold, which is quicker to look for, and its pattern.
_CONSTRUCTS = {
    "gl_Max": re.compile(r"\bgl_Max"),
    "length": re.compile(r"\.\s*length\b(?!\s*\()"),
    "[(": re.compile(r"\[\([^()]*,"),
    # An unbraced declaration after `do`, and a declaration of nothing with a layout.
    "while": re.compile(r"\bdo\s++(?!return\b)\w++\s++\w"),
    "layout": re.compile(r"\)\s*+(?:uniform|in|out)\s++(?:\w+p\s++)?\w++\s*+;"),
    "struct": re.compile(r"\bstruct\b[^{}]*+{[^{}]*sampler"),
    **{name: re.compile(rf"const\b[^;(){{}}=]*=[^;]*\b{name}\b") for name in DERIVATIVES},
}
_UNUSUAL_DIRECTIVE = re.compile(r"(if|elif) .*(<<|>>|&&[^()&]*\|\|)|extension all\b|line \d{10}")
_is_builtin_function = functools.lru_cache(maxsize=4096)(is_builtin_function)


def is_beyond_glslang(context: RuleContext) -> bool:
    """Whether a WebGL shader has a construct that glslang misreads, so that it is not asked."""
    unit, profile, code = context.unit, context.profile, context.code
    directives = (each for each, _ in unit.directives if each.name != "define")
    return (
        any(not WEBGL_EXTENSIONS[each].is_known_to_glslang for each in profile.extensions)
        or any(text in code and pattern.search(code) for text, pattern in _CONSTRUCTS.items())
        or any(_UNUSUAL_DIRECTIVE.match(f"{each.name} {each.argument}") for each in directives)
        or any(each.declaration.function for each in context.items_with("struct"))
        or (profile.is_webgl_300 and (_takes_name_of_builtin(unit) or _has_odd_block(context)))
    )


def _has_odd_block(context: RuleContext) -> bool:
    """Whether a uniform block has a built-in's name, or its instance may stand as a value."""
    text = "".join(each.declaration.text for each in context.items_with("uniform"))
    if any(map(_is_builtin_function, re.findall(r"\buniform\s+(\w+)\s*{", text))):
        return True
    names = "|".join(re.findall(r"}\s*(\w+)\s*;", text))
    return bool(names and re.search(rf"[;{{(,]\s*({names})\s*[;,)]", context.code))


def _takes_name_of_builtin(unit: TranslationUnit) -> bool:
    return any(
        name in _OVERLOADABLE or not unit.definers[name][0].declaration.function
        for name in filter(_is_builtin_function, unit.definers)
    )


def unexcused(messages: Sequence[Message], context: RuleContext) -> Iterator[Message]:
    """The messages that stand although the checker finds no fault in the shader."""
    profile = context.profile
    for message in messages:
        if Complaint.MISREAD.match(message):
            return
        extension = Complaint.EXTENSION.match(message)
        if extension and webgl_has(extension[1], profile.target, profile.version):
            continue
        if not Complaint.ALLOWED_IN_WEBGL.match(message):
            yield message
