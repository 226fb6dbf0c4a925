"""Finds a bundle's global constants and macros, and rewrites the initialisers of constants."""

import itertools
from collections.abc import Iterable, Iterator, Set
from typing import NamedTuple

from glslpack.diagnostics import Code, Diagnostic
from glslpack.link.bundle import Bundle
from glslpack.link.declarators import ConstantSite, declarators
from glslpack.link.overrides import AppliedOverride, Override
from glslpack.link.values import BadValueError, typed_value
from glslpack.semantics.builtins import is_reserved
from glslpack.semantics.global_types import GlobalTypes
from glslpack.syntax.macros import BUILTIN_MACROS
from glslpack.syntax.outline import CONDITIONALS
from glslpack.syntax.parser import try_parse
from glslpack.syntax.tokens import COMMENT, blank_comments, join_continued_lines


class Constant(NamedTuple):
    """A global `const` or an object-like macro: something that an override can set."""

    name: str
    kind: str
    """Either "const" or "macro"."""
    type: str | None
    value: str
    file: str
    line: int
    """With `file`, where the constant is written."""
    comment: str
    source_line: tuple[str, int] = ("", 0)
    """The name and line of its `Source`. For a shader in a string, those of the string."""

    def as_json(self) -> dict[str, object]:
        return {key: value for key, value in self._asdict().items() if key != "source_line"}


def settable_names(bundle: Bundle) -> frozenset[str]:
    """The names that an override may set, including those in inactive branches."""
    names = {declared.name for _, _, declared in declarators(bundle)}
    names.update(
        name for name, items in bundle.unit.definers.items() if items[0].declaration.is_constant
    )
    return bundle.defined_macros.union(names, filter(can_be_macro, bundle.tested_names))


def can_be_macro(name: str) -> bool:
    """Whether an override may define the name. Shared headers test ones such as `__GLSL__`."""
    return name not in BUILTIN_MACROS if name.startswith("__") else not is_reserved(name)


def list_constants(bundle: Bundle) -> list[Constant]:
    """The constants and macros, once each, in bundle order, when the host injects nothing."""
    first: dict[str, Constant] = {}
    for constant in declared_constants(bundle):
        first.setdefault(constant.name, constant)
    return list(first.values())


def declared_constants(bundle: Bundle) -> list[Constant]:
    """Each active declaration of a constant or a macro. Modules may repeat a name."""
    unit, types, written = bundle.unit, GlobalTypes(bundle.unit), bundle.written_names
    constants: list[tuple[int, Constant]] = []
    for index, part, declared in declarators(bundle):
        source, start, end = part.inclusion.source, declared.value_start, declared.end
        line = part.piece.line + part.piece.text.count("\n", 0, declared.name_start)
        bundle_line = _bundle_line(bundle, index, declared)
        items = unit.definers.get(declared.name, ())
        if any(item.covers_line(bundle_line) for item in items):
            value = " ".join(blank_comments(part.piece.text[start:end]).split())
            comment = _comment(source.lines, line)
            name, type = written.get(declared.name, declared.name), str(declared.type(types.expand))
            at = source.written(part.span((declared.name_start, declared.name_start + 1)))[1]
            own = source.name, line
            constant = Constant(name, "const", type, value, at.file, at.line, comment, own)
            constants.append((bundle_line, constant))
    for macro, _, bundle_line, _ in itertools.chain(*unit.macros.values()):
        if (body := macro.text) and macro.parameters is None:
            inclusion, line = bundle.origin(bundle_line)
            source, value_type = inclusion.source, types.of(body)
            type_name, comment = value_type and str(value_type), _comment(source.lines, line)
            name = written.get(macro.name, macro.name)
            (file, number), own = source.written_line(line), (source.name, line)
            constant = Constant(name, "macro", type_name, body, file.name, number, comment, own)
            constants.append((bundle_line, constant))
    return [constant for _, constant in sorted(constants, key=lambda pair: pair[0])]


def _comment(lines: list[str], line: int) -> str:
    """The comment at the end of a line or, failing that, alone on the line above."""
    comments = COMMENT.findall(lines[line - 1])
    above = lines[line - 2].strip() if line > 1 else ""
    text = comments[-1] if comments else "" if blank_comments(above).strip() else above
    return str(text).strip("/* \t")


def override_constants(
    bundle: Bundle, overrides: Iterable[Override]
) -> tuple[Bundle, list[AppliedOverride], list[Diagnostic]]:
    """Puts new initialisers in every branch that may be taken. What cannot be set is an error."""
    by_name = {given.name: given for given in overrides}
    edits: dict[int, list[tuple[int, int, str]]] = {}
    applied, diagnostics = [], []
    reached: set[tuple[str, int]] = set()
    types = GlobalTypes(bundle.unit)
    for index, part, declared in declarators(bundle):
        if not (part.is_live and (override := by_name.get(declared.name))):
            continue
        line = _bundle_line(bundle, index, declared)
        reached.add((declared.name, line))
        if override.value is None and override.name in bundle.tested_names | bundle.defined_macros:
            continue
        try:
            value = _initialiser(override, declared, types)
        except BadValueError as error:
            name = part.span((declared.name_start, declared.name_start + len(declared.name)))
            diagnostics.append(override.refusal(error, part.inclusion, name))
            continue
        start, end = declared.value_start, declared.end
        if declared.suspected_end is not None and not _parses(bundle, declared.name, line):
            end = declared.suspected_end  # A ";" is missing, as the validator will say.
        # Later lines keep their numbers.
        value += "\n" * part.piece.text.count("\n", start, end)
        edits.setdefault(index, []).append((start, end, value))
        applied.append(AppliedOverride.to(override, part, (declared.start, end + 1)))
    valued = [name for name, given in by_name.items() if given.value is not None]
    diagnostics += _out_of_reach(bundle, valued, reached)
    return bundle.edited(edits), applied, diagnostics


def _initialiser(override: Override, declared: ConstantSite, types: GlobalTypes) -> str:
    if override.value is None or override.parameters:
        raise BadValueError("is for a macro, and this is a constant")
    wanted = declared.type(types.expand)
    return typed_value(override.value, wanted, types.of_names(override.value))


def _bundle_line(bundle: Bundle, index: int, declared: ConstantSite) -> int:
    """The bundle line of a constant's name, counted with continued lines joined."""
    text = join_continued_lines(bundle.parts[index].piece.masked[: declared.name_start + 1])
    return bundle.first_lines[index] + text.rstrip("\n").count("\n")


def _parses(bundle: Bundle, name: str, line: int) -> bool:
    """Whether the declaration of `name` on a line is GLSL once its macros are expanded."""
    items = bundle.with_all_branches().unit.definers.get(name, ())
    on_line = (item for item in items if item.covers_line(line))
    return any(try_parse(item.declaration.text) for item in on_line)


def _out_of_reach(
    bundle: Bundle, names: Iterable[str], reached: Set[tuple[str, int]]
) -> Iterator[Diagnostic]:
    """An error for each constant of these names whose initialiser was not found in the text."""
    mentioned = list(filter(bundle.mentions, names))
    has_branches = mentioned and any(bundle.directives(*CONDITIONALS))
    units = [bundle.unit, bundle.with_all_branches().unit] if has_branches else [bundle.unit]
    for name in mentioned:
        lines = [line for other, line in reached if other == name]
        items = (item for unit in units for item in unit.definers.get(name, ()))
        missed = [
            item
            for item in items
            if item.declaration.is_constant and not any(item.covers_line(line) for line in lines)
        ]
        # A declaration that is broken as it stands is the validator's to report.
        definers = bundle.unit.definers.get(name, ())
        if missed and all(try_parse(item.declaration.text) for item in definers):
            message = f"cannot set {name}: a directive or a macro is part of its declaration"
            help = f"write it whole, as in const TYPE {name} = VALUE; in each branch"
            line = missed[0].first_line
            yield bundle.diagnostic(line, Code.BAD_OVERRIDE, message, help=help, symbol=name)
