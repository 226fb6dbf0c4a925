"""Fragment outputs, layout qualifiers and invariance, as WebGL restricts them."""

import functools
import re
from collections.abc import Iterator

from glslpack.diagnostics import Code, Diagnostic
from glslpack.syntax import tree
from glslpack.syntax.declarations import Declaration
from glslpack.syntax.tokens import NAME, integer_value
from glslpack.validate.rules.context import RuleContext
from glslpack.validate.rules.local import Finding, local_rule, mentions
from glslpack.validate.targets import Profile

# What Chromium has on a desktop. WebGL 2 promises 4 and 16.
MAX_DRAW_BUFFERS = 8
_MAX_ATTRIBUTES = 16

_LAYOUT = re.compile(r"\blayout\s*\(([^)]*)\)")
_UNUSUAL_PLACING = mentions("in out", r"\[|=(?!\s*[0-7]\s*\))")
_LOCATION = re.compile(r"\blocation\s*=\s*(\w+)")


def stated_location(qualifiers: tuple[str, ...]) -> int | None:
    numbers = _LOCATION.findall(" ".join(qualifiers))
    return integer_value(numbers[-1]) if numbers else None


def both_outputs(subject: RuleContext) -> Iterator[Diagnostic]:
    colour, data = (next(subject.find(name), None) for name in ("gl_FragColor", "gl_FragData"))
    if colour and data:
        yield subject.bundle.diagnostic_at(
            *data,
            Code.FRAGMENT_OUTPUT,
            "a shader cannot use both gl_FragData and gl_FragColor",
            notes=(f"gl_FragColor is used at {subject.place(*colour)}",),
            help="write gl_FragData[0] for gl_FragColor",
        )


def unplaced_output(subject: RuleContext) -> Iterator[Diagnostic]:
    if not subject.profile.is_webgl_300 or subject.profile.stage != "frag":
        return
    outputs = [
        (item, name)
        for item in subject.unit.items
        if "out" in item.declaration.names and not item.declaration.function
        for name in item.declaration.defines
        if name != "gl_FragDepth"
    ]
    for item, name in outputs if len(outputs) > 1 else ():
        if not _LOCATION.search(item.declaration.text):
            others = (other for other in outputs if other[1] != name)
            yield subject.bundle.diagnostic(
                item.first_line,
                Code.FRAGMENT_OUTPUT,
                f"'{name}' needs a location, because the shader has several outputs",
                token=name,
                notes=tuple(
                    f"'{other}' is declared at {subject.bundle.place(at.first_line)}"
                    for at, other in others
                ),
                help="declare each as 'layout(location = N) out ...', with its own N",
            )


@local_rule(
    lambda profile: profile.is_webgl_300,
    lambda each: not each.function and _UNUSUAL_PLACING(each),
)
def location_range(node: tree.Node, profile: Profile) -> Iterator[Finding]:
    direction, limit = (
        ("out", MAX_DRAW_BUFFERS) if profile.stage == "frag" else ("in", _MAX_ATTRIBUTES)
    )
    if not isinstance(node, tree.Variables) or direction not in node.qualifiers:
        return
    for each in node.declarators:
        sizes = each.symbol.type.sizes if each.symbol and each.symbol.type else ()
        if (stated_location(node.qualifiers) or 0) + ((sizes and sizes[0]) or 1) > limit:
            message = f"'{each.name}' goes past location {limit - 1}, the last that browsers have"
            yield Finding(each.offset, Code.LAYOUT, message, "use lower locations")


def layout_word(subject: RuleContext) -> Iterator[Diagnostic]:
    if not subject.profile.is_webgl_300 or "layout" not in subject.unit.names:
        return
    for item in subject.unit.items:
        for offset, word in _layout_words(item.declaration):
            if word in ("shared", "packed"):
                message, help = f"WebGL has no '{word}' layout", "write 'std140'"
            elif word != word.lower():
                message, help = f"'{word}' is not a layout qualifier", f"write '{word.lower()}'"
            elif word == "num_views" and subject.profile.stage != "vert":
                message, help = "only a vertex shader can state 'num_views'", "remove it here"
            else:
                continue
            yield subject.bundle.diagnostic_at(item, offset, Code.LAYOUT, message, help=help)


@functools.lru_cache(maxsize=2048)
def _layout_words(declaration: Declaration) -> list[tuple[int, str]]:
    text = declaration.text
    layouts = _LAYOUT.finditer(text) if "layout" in declaration.names else ()
    words = (word for layout in layouts for word in NAME.finditer(text, *layout.span(1)))
    return [(w.start(), w[0]) for w in words if not text[: w.start()].rstrip().endswith("=")]
