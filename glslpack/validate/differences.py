"""The constructs that glslang refuses although WebGL accepts them. There, the checks decide."""

import itertools
from collections.abc import Iterator, Sequence

from glslpack.semantics.builtins import is_builtin_function, webgl_extensions
from glslpack.semantics.checks.triggers import Trigger, TriggerSet
from glslpack.semantics.library import library
from glslpack.syntax.language import ES_300
from glslpack.syntax.scopes import declarations_in
from glslpack.validate.compiled import CompiledUnit
from glslpack.validate.glslang import Message
from glslpack.validate.messages import Complaint

_MISREAD = TriggerSet(
    [
        Trigger("*gl_Max*"),
        Trigger("length <bare-length>"),
        Trigger("[ <comma-operator>"),
        Trigger("do"),
        Trigger("layout <unusual-qualifiers>"),
        Trigger("struct *sampler*|<function>"),
        Trigger("const dFdx|dFdy|fwidth"),
        Trigger("<function> <bare-name>|<comma-operator>", "<block>"),
    ]
)


def trusted_messages(messages: Sequence[Message], compiled: CompiledUnit) -> Iterator[Message]:
    """The messages of glslang that still count when the checks find no error in the shader."""
    available = webgl_extensions(compiled.target, compiled.bundle.version)
    for message in () if _is_misread(compiled) else messages:
        if Complaint.MISREAD.match(message):
            return
        extension = Complaint.EXTENSION.match(message)
        is_available = extension and extension[1] in available
        if not (is_available or Complaint.ALLOWED_IN_WEBGL.match(message)):
            yield message


def _is_misread(compiled: CompiledUnit) -> bool:
    """Whether the shader has a construct after which none of glslang's messages can be trusted."""
    unit = compiled.unit
    has_construct = any(_MISREAD.items(unit, unit.items))
    return has_construct or (unit.version == ES_300 and _takes_name_of_builtin(compiled))


def _takes_name_of_builtin(compiled: CompiledUnit) -> bool:
    """Whether a global has a built-in function's name, as Chromium lets some have."""
    redefinable = library(compiled.profile).redefinable
    declarations = (item.declaration for item in compiled.unit.items)
    declared = (own.globals if own.function else declarations_in(own.text) for own in declarations)
    return any(
        is_builtin_function(token.name)
        and (token.declares != "function" or token.name in redefinable)
        for token in itertools.chain(*declared)
    )
