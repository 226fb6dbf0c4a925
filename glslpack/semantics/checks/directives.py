"""The preprocessor's errors, by Chromium's rules."""

import itertools
from collections.abc import Callable, Iterator

from glslpack.diagnostics import Code
from glslpack.semantics.builtins import webgl_extensions
from glslpack.semantics.checks.context import UnitFaults
from glslpack.semantics.extensions import parse_extension
from glslpack.semantics.resolved import ResolvedUnit
from glslpack.syntax.conditions import directive_fault
from glslpack.syntax.faults import Fault, Location
from glslpack.syntax.macros import BUILTIN_MACROS
from glslpack.syntax.outline import CONDITIONALS, CodeLines, Directive
from glslpack.syntax.preprocessor import one_name_fault
from glslpack.syntax.tokens import TOKEN, integer_value, is_name
from glslpack.syntax.unit import TranslationUnit

_LAST_LINE = 2**31 - 1
_INVARIANT_ALL = ["STDGL", "invariant", "(", "all", ")"]

# Faults placed at a word of the directive's argument or, if the word is empty, at its name.
_WordFaults = Iterator[Fault[str]]


def preprocessor_faults(shader: ResolvedUnit) -> UnitFaults:
    """Reports the faults that the preprocessor recorded, and those that its final state shows."""
    unit, code = shader.unit, Code.PREPROCESSOR
    for step in unit.pieces:
        if step.fault and isinstance(step.piece, Directive):
            yield _placed(step.fault, step.piece, step.line)
        if (start := step.piece.unclosed_comment) is not None:  # As in a host's own text.
            at = Location(step.line, (start, start + 2))
            yield Fault(at, Code.SYNTAX, "this comment is never closed", "add '*/'")
    for opener in (conditional.tests[0] for conditional in unit.preprocessor.conditionals):
        line = next(step.line for step in reversed(unit.pieces) if step.piece is opener)
        yield Fault(Location(line, opener.extent), code, "this #if is never closed", "add #endif")
    for name in sorted(unit.preprocessor.expander.pasting):
        message, help = "WebGL's preprocessor has no '##'", "write the joined names out"
        pasting = next(entry for entry in unit.macros[name] if "##" in entry.macro.body)
        yield Fault(pasting.location, code, message, help, name)
    end = sum(step.line + step.piece.text.count("\n") for step in unit.pieces[-1:])
    if unit.preprocessor.line_value(end) > _LAST_LINE:
        directive, line = [pair for pair in unit.directives if pair[0].name == "line"][-1]
        message = f"the lines after this #line count past {_LAST_LINE}"
        yield Fault(Location(line, directive.extent), code, message, "start lower")


def bad_macro_calls(shader: ResolvedUnit) -> UnitFaults:
    unit = shader.unit
    for error, line, _ in unit.bad_calls:
        items = [item for item in unit.items if item.line <= line <= item.last_line] or unit.items
        words = [at for item in items for name in item.declaration.names for at in item.find(name)]
        # The macro at fault may be one that a macro on this line calls.
        at = min(words, key=lambda at: (abs(at.line - line), at.text != error.macro, at.extent))
        help = "give it one argument for each parameter, between '(' and ')'"
        yield Fault(at, Code.PREPROCESSOR, str(error), help, error.macro)


def each_directive(shader: ResolvedUnit) -> UnitFaults:
    """Reports the first fault of each active directive other than a conditional."""
    for directive, line in shader.unit.directives:
        if directive.name not in CONDITIONALS:
            check = _BY_NAME.get(directive.name, _unknown)
            if fault := next(check(directive, shader), None):
                yield _placed(fault, directive, line)


def redefined_macros(shader: ResolvedUnit) -> UnitFaults:
    """Reports macros that are defined again with other tokens or other spacing."""
    for name, history in shader.unit.macros.items():
        for old, new in itertools.pairwise(history):
            is_same = old.macro == new.macro and old.macro.text.split() == new.macro.text.split()
            if old.end == new.line and not is_same:
                message = f"the macro '{name}' is already defined, with another value"
                help = f"remove one, or write '#undef {name}' first"
                related = (("first defined", old.location),)
                yield Fault(new.location, Code.REDEFINED, message, help, name, related=related)


def late_extension(shader: ResolvedUnit) -> UnitFaults:
    """Reports an `#extension` after code. The linker has moved those between declarations."""
    for directive, line in shader.unit.directives:
        if directive.name == "extension" and shader.items and line > shader.items[0].first_line:
            message = "#extension must come before any code"
            help = "move it out of the braces, to the top of the file"
            yield Fault(Location(line, directive.extent), Code.LATE_EXTENSION, message, help)


def invariant_all(unit: TranslationUnit) -> Location | None:
    """The place of `#pragma STDGL invariant(all)`, if the shader has it."""
    for directive, line in unit.directives:
        if directive.name == "pragma" and TOKEN.findall(directive.argument) == _INVARIANT_ALL:
            return Location(line, directive.extent_of("invariant"))
    return None


def invariant_fragment(shader: ResolvedUnit) -> UnitFaults:
    if at := invariant_all(shader.unit):
        message = "an ES 3.00 fragment shader cannot have '#pragma STDGL invariant(all)'"
        yield Fault(at, Code.PRAGMA, message, "keep it in the vertex shader only")


def _placed(fault: Fault[str], directive: Directive, line: int) -> Fault[Location]:
    symbol = fault.at if fault.at.isidentifier() and fault.code != Code.PRAGMA else None
    return fault._replace(symbol=symbol).placed(
        lambda word: Location(line, directive.extent_of(word))
    )


def _define(directive: Directive, shader: ResolvedUnit) -> _WordFaults:
    name = directive.subject
    if not (macro := directive.macro):
        yield directive_fault("", "expected a name after #define", "write '#define NAME VALUE'")
    elif name.startswith("GL_") or name in BUILTIN_MACROS or name == "defined":
        message = f"'{name}' is reserved, and cannot be defined"
        yield Fault(name, Code.RESERVED_NAME, message, "rename it")
    elif not macro.is_well_formed:
        message = f"the parameters of '{name}' must be different names, between commas"
        yield directive_fault(name, message, "if the '(' starts its value, put a space before it")


def _undef(directive: Directive, shader: ResolvedUnit) -> _WordFaults:
    yield from filter(None, [one_name_fault(directive)])
    if (name := directive.subject) in BUILTIN_MACROS or name in shader.unit.predefined:
        message = f"'{name}' is predefined, and cannot be undefined"
        yield directive_fault(name, message, "remove this line")


def _version(directive: Directive, shader: ResolvedUnit) -> _WordFaults:
    words, pieces = directive.argument.split(), shader.unit.pieces
    if words not in (["100"], ["300", "es"]):
        message = f"WebGL has no '#version {directive.argument}'"
        yield Fault("", Code.VERSION, message, "write '#version 300 es' or '#version 100'")
    first = next(r for r in pieces if not (isinstance(r.piece, CodeLines) and r.piece.is_blank))
    if first.piece is not directive or (words != ["100"] and first.line > 1):
        yield Fault("", Code.VERSION, "#version must be on the first line", "move it there")


def _extension(directive: Directive, shader: ResolvedUnit) -> _WordFaults:
    if not (request := parse_extension(directive)):
        help = "write '#extension NAME : enable', or require, warn or disable"
        yield directive_fault("", "expected a name, a ':' and a behaviour after #extension", help)
        return
    (name, behaviour), profile = request, shader.profiles.first
    if name == "all" and behaviour in ("require", "enable"):
        yield directive_fault(behaviour, f"cannot {behaviour} all extensions", "name each one")
    if behaviour == "require" and name not in webgl_extensions(profile.target, profile.version):
        message = f"the extension {name} does not exist for this target and version"
        yield directive_fault(name, message, "remove this line, or choose another --target")


def _line(directive: Directive, shader: ResolvedUnit) -> _WordFaults:
    if any((integer_value(word) or 0) > _LAST_LINE for word in TOKEN.findall(directive.argument)):
        yield directive_fault("", f"#line takes numbers up to {_LAST_LINE}", "use a lower one")


def _pragma(directive: Directive, shader: ResolvedUnit) -> _WordFaults:
    match TOKEN.findall(directive.argument):
        case ["optimize" | "debug" as name]:
            pass
        case ["optimize" | "debug" as name, "(", value, ")"]:
            if value in ("on", "off") or not is_name(value):
                return
        case _:
            return
    help = f"write '{name}(on)' or '{name}(off)'"
    yield Fault(name, Code.PRAGMA, f"'#pragma {name}' must be on or off", help)


def _error_directive(directive: Directive, shader: ResolvedUnit) -> _WordFaults:
    message = f"#error {directive.argument}".strip()
    yield directive_fault("", message, "see the conditions that lead to this line")


def _unknown(directive: Directive, shader: ResolvedUnit) -> _WordFaults:
    if directive.name or directive.argument:
        help = "GLSL has #define, #undef, #if, #ifdef, #ifndef, #elif, #else, #endif, #error, "
        message = f"'#{directive.name}' is not a directive"
        yield directive_fault("", message, help + "#pragma, #extension and #line")


_BY_NAME: dict[str, Callable[[Directive, ResolvedUnit], _WordFaults]] = {
    "define": _define, "undef": _undef, "version": _version, "extension": _extension,
    "line": _line, "pragma": _pragma, "error": _error_directive,
}  # fmt: skip
