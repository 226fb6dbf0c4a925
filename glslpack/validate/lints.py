"""Turns the faults of the lints into warnings, with the macros and overrides behind each."""

from collections.abc import Iterable, Iterator, Sequence

from glslpack.diagnostics import Code, Diagnostic
from glslpack.link.bundle import Bundle
from glslpack.link.overrides import AppliedOverride, Override
from glslpack.semantics.checks.lints.context import LintedShader
from glslpack.semantics.checks.lints.running import lint
from glslpack.source.graph import reachable
from glslpack.syntax.faults import Fault, Location
from glslpack.syntax.memos import memo
from glslpack.syntax.origins import Extent, LineIndex
from glslpack.syntax.parser import deep_recursion
from glslpack.syntax.tokens import NAME, blank_comments, join_continued_lines, names_in
from glslpack.syntax.unit import UnitItem
from glslpack.validate.own_faults import checker_failure
from glslpack.validate.reporting import as_diagnostic

_DECIDED_BY_CONSTANTS = (Code.REVERSED_BOUNDS, Code.OUT_OF_DOMAIN, Code.INTEGER_DIVISION)
_ABOUT_MISSING_STATEMENT = (Code.UNINITIALIZED, Code.MISSING_RETURN, Code.UNWRITTEN_OUTPUT)


@deep_recursion()
def lint_warnings(
    linted: LintedShader,
    codes: frozenset[str],
    bundle: Bundle,
    applied: Sequence[AppliedOverride] = (),
) -> list[Diagnostic]:
    """The warnings of the lints with these codes. `linted` is the unit of `bundle`."""
    try:
        faults = lint(linted, codes)
    except Exception as error:  # The source can be anything, and no input may end in a traceback.
        faults = [checker_failure(error)]
    overrides, warnings = [change.override for change in applied], []
    for fault in faults:
        is_excused = _comes_from_macro(fault, bundle) or _may_be_in_open_branch(fault, bundle)
        if is_excused or _is_generated(fault.at, bundle):
            continue
        if fault.code in _DECIDED_BY_CONSTANTS:
            fault = _with_value_sources(fault, bundle, overrides)
        related = tuple(pair for pair in fault.related if not _is_generated(pair[1], bundle))
        warnings.append(as_diagnostic(fault._replace(related=related), bundle))
    return list(dict.fromkeys(warnings))


def _is_generated(at: Location, bundle: Bundle) -> bool:
    """Whether a place is in text that no file has, such as a host's prefix."""
    return bool(at.extent) and bundle.part_on(at.line)[0].is_generated


@memo(maxsize=4)
def _lines(bundle: Bundle) -> tuple[str, LineIndex]:
    code = join_continued_lines(blank_comments(bundle.text))
    return code, LineIndex(code)


def _unexpanded(item: UnitItem, extent: Extent, bundle: Bundle) -> str:
    """A range of an item as it is written, with its macros."""
    (code, lines), (first, last) = _lines(bundle), bundle.unit.origin(item, extent)
    return code[lines.offset(*first) : lines.offset(*last) + 1]


def _comes_from_macro(fault: Fault[Location], bundle: Bundle) -> bool:
    """Whether a fault's suspicious part comes from a macro, and the rest of it does not."""
    item, whole, part = fault.at.item, fault.at.extent, fault.unless_macro
    if not (item and whole and part):
        return False
    written = _unexpanded(item, part, bundle)
    is_macro = (name := NAME.match(written)) and name[0] in bundle.unit.macros
    return bool(is_macro) and written != _unexpanded(item, whole, bundle)


def _may_be_in_open_branch(fault: Fault[Location], bundle: Bundle) -> bool:
    """Whether the missing write or `return` may be in a branch that the host can turn on."""
    if fault.code not in _ABOUT_MISSING_STATEMENT or not (item := fault.at.item):
        return False
    word = "return" if fault.code == Code.MISSING_RETURN else fault.symbol or ""
    is_global = word in bundle.unit.definers or word.startswith("gl_")
    return any(
        part.is_live and word in part.piece.names and (is_global or item.covers_line(read.line))
        for part, read in zip(bundle.parts, bundle.unit.pieces, strict=True)
        if not read.is_live
    )


def _with_value_sources(
    fault: Fault[Location], bundle: Bundle, overrides: Iterable[Override]
) -> Fault[Location]:
    """The fault with the macros that its code names, and the overrides that reach it."""
    if not (fault.at.item and fault.at.extent):
        return fault
    unit, written = bundle.unit, _unexpanded(fault.at.item, fault.at.extent, bundle)
    in_force = unit.macros_at(fault.at.line)
    macros = [in_force[name] for name in dict.fromkeys(NAME.findall(written)) if name in in_force]
    related = [(f"{found.macro.name} is defined", found.location) for found in macros]

    def made_of(name: str) -> Iterator[str]:
        if name in in_force:
            yield from in_force[name].macro.free_tokens
        for item in unit.definers.get(name, ()):
            if item.declaration.is_constant:
                yield from names_in(_unexpanded(item, (0, len(item.declaration.text)), bundle))

    code, lines = _lines(bundle)
    local = (code[lines.offset(at.line) : lines.offset(at.line + 1)] for _, at in fault.related)
    names = reachable(names_in(" ".join([written, *local])), made_of)
    notes = (f"an override sets {o.name} to {o.value}" for o in overrides if o.name in names)
    return fault._replace(related=(*related, *fault.related), notes=(*notes, *fault.notes))
