"""Finds a bundle's global constants and macros, and rewrites the initialisers of constants."""

import functools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from glslpack.diagnostics import Diagnostic
from glslpack.link.bundle import Bundle, Placed
from glslpack.link.overrides import AppliedOverride, Override
from glslpack.semantics.types import Type, builtin_type
from glslpack.semantics.values import BadValueError, type_of, typed_value
from glslpack.syntax import tree
from glslpack.syntax.declarations import TOP_LEVEL, Nesting, scan_declaration
from glslpack.syntax.macros import parse_macro
from glslpack.syntax.outline import Directive, Text
from glslpack.syntax.parser import ParseError, parse
from glslpack.syntax.tokens import COMMENT, TOKEN, blank_comments, integer_value, split_at_commas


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


class _Declarator(NamedTuple):
    """One name of a global `const` declaration. Offsets are in the text of its piece."""

    name: str
    type: Type
    name_start: int
    value_start: int
    end: int
    start: int
    """Where the text that concerns this name alone starts."""


@functools.lru_cache(maxsize=1024)
def _declarators_in(code: Text, depth: int) -> tuple[_Declarator, ...]:
    """`depth` is how many brackets are open where the piece starts."""
    if "const" not in code.names:
        return ()
    text = code.masked
    found: list[_Declarator] = []
    # A piece that starts with a brace starts with the body of a function.
    start, nesting = _first_top_level(text, depth), Nesting(follows_parenthesis=True)
    while end := scan_declaration(text, start, nesting)[0]:
        # What stands before the `const` may be the call of a macro.
        marks = (each.start() for each in TOKEN.finditer(text, start, end) if each[0] == "const")
        if text[end - 1] == ";" and (mark := next(marks, None)) is not None:
            before = text[start:mark]
            if before.count("(") + before.count("{") == before.count(")") + before.count("}"):
                found += _parse_declarators(text[mark : end - 1], mark)
        start, nesting = end, TOP_LEVEL
    return tuple(found)


def _first_top_level(text: str, depth: int) -> int:
    """The offset at which `depth` open brackets have been closed."""
    for token in TOKEN.finditer(text) if depth else ():
        depth += (token[0] in "({") - (token[0] in ")}")
        if not depth:
            return token.end()
    return len(text) if depth else 0


def _parse_declarators(text: str, offset: int) -> Iterator[_Declarator]:
    """Only types and names are parsed: with macros in it, an initialiser need not be GLSL yet."""
    parts = split_at_commas(text.replace("\\\n", " \n"))
    try:
        node, *_ = parse(",".join(part.partition("=")[0] for part in parts) + ";")
    except ParseError:
        return
    if not (isinstance(node, tree.Variables) and len(node.declarators) == len(parts)):
        return
    base = builtin_type(node.type.name) or Type(node.type.name)
    for declarator, part in zip(node.declarators, parts, strict=True):
        head, _, value = part.partition("=")
        if value.strip():
            sizes = tuple(
                integer_value(size.text) if isinstance(size, tree.Literal) else None
                for size in (*declarator.sizes, *node.type.sizes)
            )
            names = (each.start() for each in TOKEN.finditer(head) if each[0] == declarator.name)
            name_start, end = offset + next(names), offset + len(part.rstrip())
            start = offset if len(parts) == 1 else name_start
            type = base._replace(sizes=sizes)
            yield _Declarator(
                declarator.name, type, name_start, end - len(value.strip()), end, start
            )
        offset += len(part) + 1


def _declarations(bundle: Bundle) -> Iterator[tuple[int, Placed, _Declarator]]:
    for index, part in enumerate(bundle.parts):
        if isinstance(part.piece, Text):
            yield from ((index, part, each) for each in _declarators_in(part.piece, part.depth))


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
        source, start, end = part.inclusion.source, declared.value_start, declared.end
        line = _line(part, declared.name_start)
        bundle_line = bundle.first_lines[index] + line - part.piece.line
        items = unit.definers.get(declared.name, ())
        if any(item.first_line <= bundle_line <= item.last_line for item in items):
            value = " ".join(blank_comments(part.piece.text[start:end]).split())
            comment = _comment(source.lines, line)
            type = str(declared.type)
            constant = Constant(declared.name, "const", type, value, source.name, line, comment)
            found.append((bundle_line, constant))
    for define, bundle_line in unit.directives:
        parameters, body = split_definition(define)
        if define.name == "define" and body and not parameters:
            inclusion, line = bundle.origin(bundle_line)
            source, value_type = inclusion.source, type_of(body, {})
            type_name, comment = value_type and str(value_type), _comment(source.lines, line)
            constant = Constant(
                define.subject, "macro", type_name, body, source.name, line, comment
            )
            found.append((bundle_line, constant))
    first: dict[str, Constant] = {}
    for _, constant in sorted(found, key=lambda pair: pair[0]):
        first.setdefault(constant.name, constant)
    return list(first.values())


def split_definition(define: Directive) -> tuple[str, str]:
    """A macro's parameter list, with its parentheses, and its body, both as they are written."""
    macro, rest = parse_macro(define.argument), define.argument.removeprefix(define.subject)
    end = rest.index(")") + 1 if macro and macro.parameters is not None else 0
    return rest[:end], rest[end:].lstrip()


def _comment(lines: list[str], line: int) -> str:
    """The comment at the end of a line or, failing that, alone on the line above."""
    comments = COMMENT.findall(lines[line - 1])
    above = lines[line - 2].strip() if line > 1 else ""
    text = comments[-1] if comments else above if COMMENT.fullmatch(above) else ""
    return str(text).strip("/* \t")


def override_constants(
    bundle: Bundle, overrides: Iterable[Override]
) -> tuple[Bundle, list[AppliedOverride], list[Diagnostic]]:
    """Put new initialisers in every branch that may be taken. Values that do not fit are errors."""
    by_name = {each.name: each for each in overrides if each.value is not None}
    declarations = list(_declarations(bundle)) if by_name else []
    known = {each.name: each.type if each.type.scalar else None for _, _, each in declarations}
    edits: dict[int, list[tuple[int, int, str]]] = {}
    applied, diagnostics = [], []
    for index, part, declared in declarations:
        if not (override := by_name.get(declared.name)) or not part.is_live:
            continue
        try:
            value = typed_value(override.value or "", declared.type, known)
        except BadValueError as error:
            name = part.span((declared.name_start, declared.name_start + len(declared.name)))
            diagnostics.append(override.refusal(error, part.inclusion, name))
            continue
        start, end = declared.value_start, declared.end
        # Later lines keep their numbers.
        value += "\n" * part.piece.text.count("\n", start, end)
        edits.setdefault(index, []).append((start, end, value))
        applied.append(AppliedOverride(override, part.span((declared.start, end + 1))))
    return bundle.edited(edits), applied, diagnostics
