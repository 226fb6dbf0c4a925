"""Hides from glslang the overloads of built-ins that ES 3.00 forbids and Chromium lets pass."""

import re

from glslpack.syntax import tree
from glslpack.syntax.tokens import blank_comments
from glslpack.syntax.unit import TranslationUnit

_OVERLOADABLE = ("mix", "texture", "textureLod", "textureGrad", "textureSize", "texelFetch")


def mask_overloads(text: str, unit: TranslationUnit, mask: str) -> str:
    """Put `mask` before the name wherever it means the shader's own function."""
    for name in _OVERLOADABLE:
        if any(item.declaration.function for item in unit.definers.get(name, ())):
            call = re.compile(rf"\b{name}\s*\(")
            lines, code = text.split("\n"), blank_comments(text).split("\n")
            for number, are_own in _meanings(name, unit).items():
                # Macros move columns, so the uses on a line are paired off in order.
                starts = [match.start() for match in call.finditer(code[number - 1])]
                for start, is_own in reversed([*zip(starts, are_own, strict=False)]):
                    line = lines[number - 1]
                    lines[number - 1] = line[:start] + mask * is_own + line[start:]
            text = "\n".join(lines)
    return text


def _meanings(name: str, unit: TranslationUnit) -> dict[int, list[bool]]:
    """For each line, whether each use of the name means the shader's own function."""
    meanings: dict[int, list[bool]] = {}
    users = (item for item in unit.items if name in item.declaration.names)
    for item, node in unit.resolve(users).items():
        for each in tree.walk(node):
            if isinstance(each, tree.Function | tree.Call) and each.name == name:
                is_own = isinstance(each, tree.Function) or bool(each.targets)
                meanings.setdefault(item.position(each.offset)[0], []).append(is_own)
    return meanings
