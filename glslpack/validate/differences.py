"""Where glslang and WebGL are known to differ. There, the checker's verdict counts."""

import re
from collections.abc import Iterator, Sequence

from glslpack.validate.glslang import Message
from glslpack.validate.messages import Complaint
from glslpack.validate.rules.context import RuleContext
from glslpack.validate.targets import WEBGL_EXTENSIONS, webgl_has

# ES 3.00 forbids overloading built-ins. Chromium lets these pass.
_OVERLOADABLE = ("mix", "texture", "textureLod", "textureGrad", "textureSize", "texelFetch")
_MEMBER_CALLED_LENGTH = re.compile(r"\.\s*length\b(?!\s*\()")


def is_beyond_glslang(context: RuleContext) -> bool:
    """Whether a WebGL shader has a construct that glslang misreads, so that it is not asked."""
    unit, profile = context.unit, context.profile
    return bool(
        any(not WEBGL_EXTENSIONS[each].is_known_to_glslang for each in profile.extensions)
        or ("gl_Max" in context.bundle.text and "gl_Max" in context.code)
        or context.shadowed_builtins
        or (profile.is_webgl_300 and not unit.definers.keys().isdisjoint(_OVERLOADABLE))
        or ("length" in unit.names and _MEMBER_CALLED_LENGTH.search(context.code))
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
