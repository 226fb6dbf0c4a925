"""Finds a bundle's global constants and macros, and rewrites the initialisers of constants."""

import functools
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from glslpack.diagnostics import Diagnostic
from glslpack.link.bundle import Bundle, Placed
from glslpack.link.overrides import Override
from glslpack.semantics.types import Type, builtin_type
from glslpack.semantics.values import BadValueError, type_of, typed_value
from glslpack.syntax.outline import Text
from glslpack.syntax.tokens import COMMENT, blank_comments, integer_value, split_at_commas

DEFINITION = re.compile(r"(\w+)(\([^)]*\))?\s*(.*)", re.DOTALL)

_BRACKET_OR_CONST = re.compile(r"[{}()]|\bconst\b")
_SIZES = r"((?:\s*\[[^]]*\])*)"
_CONST = re.compile(rf"const\s+(?:(?:lowp|mediump|highp|precise)\s+)*(\w+\b){_SIZES}([^;]*);")
_DECLARATOR = re.compile(rf"\s*(\w+){_SIZES}\s*=\s*(.*\S)", re.DOTALL)


@dataclass(frozen=True)
class Constant:
    """A global `const` or an object-like macro: something that an override can set."""

    name: str
    kind: str
    """Either "const" or "macro"."""
    type: str | None
    value: str
    file: str
    line: int
    comment: str


class _Declared(NamedTuple):
    name: str
    type: Type
    name_offset: int
    value_span: tuple[int, int]


@functools.lru_cache(maxsize=1024)
def _declared_in(code: Text, depth: int) -> tuple[_Declared, ...]:
    found = []
    for mark in _BRACKET_OR_CONST.finditer(code.masked) if "const" in code.names else ():
        if mark[0] != "const":
            depth += 1 if mark[0] in "{(" else -1
        elif depth == 0 and (statement := _CONST.match(code.masked, mark.start())):
            base = builtin_type(statement[1]) or Type(statement[1])
            offset = statement.start(3)
            for text in split_at_commas(statement[3]):
                if match := _DECLARATOR.match(text):
                    sizes = re.findall(r"\[\s*([^]]*?)\s*\]", match[2] + statement[2])
                    type = base._replace(sizes=tuple(map(integer_value, sizes)))
                    span = (offset + match.start(3), offset + match.end(3))
                    found.append(_Declared(match[1], type, offset + match.start(1), span))
                offset += len(text) + 1
    return tuple(found)


def _declarations(bundle: Bundle) -> Iterator[tuple[int, Placed, _Declared]]:
    for index, part in enumerate(bundle.parts):
        if isinstance(part.piece, Text):
            yield from ((index, part, each) for each in _declared_in(part.piece, part.depth))


def _line(part: Placed, offset: int) -> int:
    return part.piece.line + part.piece.text.count("\n", 0, offset)


def settable_names(bundle: Bundle) -> frozenset[str]:
    """The names for which an override is no mistake, counting branches that are now off."""
    names = {declared.name for _, _, declared in _declarations(bundle)}
    names.update(define.subject for define, _ in bundle.directives("define"))
    for test, _ in bundle.directives("if", "ifdef", "ifndef", "elif"):
        names.update(name for name in test.names if not name.startswith(("GL_", "__")))
    return frozenset(names - {"defined"})


def list_constants(bundle: Bundle) -> list[Constant]:
    """Each name once, in bundle order, as it stands when the host injects nothing."""
    unit = bundle.unit
    found: list[tuple[int, Constant]] = []
    for index, part, declared in _declarations(bundle):
        source, (start, end) = part.inclusion.source, declared.value_span
        line = _line(part, declared.name_offset)
        bundle_line = bundle.first_lines[index] + line - part.piece.line
        items = unit.definers.get(declared.name, ())
        if any(item.first_line <= bundle_line <= item.last_line for item in items):
            value = " ".join(blank_comments(part.piece.text[start:end]).split())
            comment = _comment(source.lines, line)
            type = str(declared.type)
            constant = Constant(declared.name, "const", type, value, source.name, line, comment)
            found.append((bundle_line, constant))
    for define, bundle_line in unit.directives:
        match = DEFINITION.fullmatch(define.argument) if define.name == "define" else None
        if match and match[3] and not match[2]:
            inclusion, line = bundle.origin(bundle_line)
            source, value_type = inclusion.source, type_of(match[3], {})
            type_name, comment = value_type and str(value_type), _comment(source.lines, line)
            constant = Constant(match[1], "macro", type_name, match[3], source.name, line, comment)
            found.append((bundle_line, constant))
    first: dict[str, Constant] = {}
    for _, constant in sorted(found, key=lambda pair: pair[0]):
        first.setdefault(constant.name, constant)
    return list(first.values())


def _comment(lines: list[str], line: int) -> str:
    """The comment at the end of a line or, failing that, alone on the line above."""
    comments = COMMENT.findall(lines[line - 1])
    above = lines[line - 2].strip() if line > 1 else ""
    text = comments[-1] if comments else above if COMMENT.fullmatch(above) else ""
    return str(text).strip("/* \t")


def override_constants(
    bundle: Bundle, overrides: Iterable[Override]
) -> tuple[Bundle, list[Diagnostic]]:
    by_name = {each.name: each for each in overrides if each.value is not None}
    declarations = list(_declarations(bundle)) if by_name else []
    known = {declared.name: _checkable(declared.type) for _, _, declared in declarations}
    parts = list(bundle.parts)
    diagnostics: list[Diagnostic] = []
    # Backwards, so that the offsets still to be used stay valid.
    for index, part, declared in reversed(declarations):
        if not (override := by_name.get(declared.name)) or not part.is_live:
            continue
        try:
            value = typed_value(override.value or "", declared.type, known)
        except BadValueError as error:
            line = _line(part, declared.name_offset)
            diagnostics += override.refusal(error, part.inclusion, line).diagnostics
            continue
        text, (start, end) = parts[index].piece.text, declared.value_span
        # Later lines keep their numbers.
        text = text[:start] + value + "\n" * text.count("\n", start, end) + text[end:]
        parts[index] = part._replace(piece=Text(text, part.piece.line))
    return bundle if parts == list(bundle.parts) else bundle.with_parts(parts), diagnostics


def _checkable(type: Type) -> Type | None:
    return type if type.scalar else None
