"""Reads glslang's messages. No other module knows their words."""

import itertools
import re
from enum import Enum
from typing import NamedTuple

from glslpack.diagnostics import Code, Diagnostic
from glslpack.link.bundle import Bundle
from glslpack.semantics.builtins import version_has_function
from glslpack.semantics.resolver import precision_family
from glslpack.semantics.types import builtin_type
from glslpack.syntax.tokens import NAME
from glslpack.validate.calls import no_overload
from glslpack.validate.glslang import Message
from glslpack.validate.places import Place, items_on, occurrences, tokens_on


class Complaint(Enum):
    """A kind of message that other modules act on. Its value is a pattern for "token: text"."""

    SYNTAX = "syntax error"
    CUT_SHORT = "compilation terminated"
    """Stands for a syntax error at the end of a shader that had other errors."""
    EARLY_END = f"{CUT_SHORT}|end of file"
    MISSING_SEMICOLON = "expecting.*SEMICOLON"
    STRAY_BRACE = "unexpected LEFT_BRACE"
    STRAY_CHARACTER = "unexpected token|^#(?!error)|^preprocessor"
    DIRECTIVE = "^#|^preprocessor"
    REDEFINITION = "redefinition"
    NEWER_OPERATOR = "^(%|bit|[^:]*(shift|array))[^:]*: not supported for this version"
    # An empty sole argument, a directive among the arguments, and `#define A-1.`.
    UNUSUAL_MACRO = "Too few args in Macro|unexpected '#'|missing space after macro name"
    PASTING = "token pasting|stringify"
    BAD_TOKEN = "literal (digit )?too (big|large)|bad digit|End of line in string"
    BIG_LITERAL = "literal too big"
    EXTENSION = r"^#extension: extension (?:not|is only partially) \w+: (\w+)"
    INDEXED_OUTPUT = "^variable indexing fragment shader output"
    NOT_CONSTANT = (
        "non-constant (global )?initializer|const initializers must be constant"
        "|assigning non-constant"
    )
    EMPTY_LAST_CASE = "last case/default label not followed"
    ARRAY_TYPE = "arrayed type"
    ALLOWED_IN_WEBGL = (
        "^#pragma:|^floating-point suffix:"
        "|^#(define|undef): names containing consecutive underscores(?!.* __(LINE|FILE|VERSION)__$)"
        r"|^\w+: overloaded functions must have the same parameter precision"
        "|^invariant: cannot change qualification after use"
    )

    def match(self, message: Message) -> re.Match[str] | None:
        return re.search(self.value, f"{message.token}: {message.text}")


class _Wording(NamedTuple):
    """Plainer words for the messages that match `pattern`. They may use its groups."""

    pattern: str
    code: Code
    message: str
    help: str = ""
    mark: str = ""
    """A pattern for the code to point at, where glslang names no token."""


def _explained(pattern: str, message: str, help: str, mark: str = "") -> _Wording:
    return _Wording(pattern, Code.COMPILER, message, help, mark)


_WORDINGS = (
    _explained("variable indexing sampler array",
     "an array of samplers takes only constant indices",
     "write one lookup for each index, or use a sampler2DArray"),
    _explained(r"must be qualified as flat (\w+)",
     "an integer '{0}' variable cannot be interpolated",
     "write 'flat {0}', and 'flat' in the other stage too"),
    _explained("location qualifier on (?:in|out)put",
     "this GLSL version gives varyings no location",
     "remove 'layout(location = N)'; the stages are matched by name", "location"),
    _explained("location qualifier on uniform", "this GLSL version gives uniforms no location",
     "remove 'layout(location = N)', and call getUniformLocation in the host", "location"),
    _explained("^binding: not supported", "this GLSL version has no 'binding'",
     "remove it; the host binds a sampler with uniform1i, and a block with uniformBlockBinding"),
    _explained(r"overlapping use of location (\d+)", "location {0} is taken twice",
     "give each its own; a matrix takes one for each column, and an array for each element"),
    _explained(r"^(\w+): cannot initialize this type",
     "this '{0}' variable cannot be given a value here",
     "remove the value and set it from outside, or make the variable a 'const'"),
    _explained("redefinition of built-in function|name is redeclaration of existing name",
     "this function's name is taken by a built-in function or a variable",
     "rename it; or, if the built-in does the same, remove it", r"\w+(?=\s*\()"),
    _explained("extraneous semicolon", "GLSL ES allows no lone ';' outside a function",
     "remove it; a function's '}}' needs none", r"(?<![^\n])\s*(;)"),
    _explained(r"function does not return a value: (\w+)", "'{0}' does not return a value",
     "add a 'return', or declare it 'void'"),
    _explained("^arrays of arrays", "this GLSL version has no arrays of arrays",
     "use one array, and index it as [row * WIDTH + column]"),
    _explained("style initializers", "this GLSL version has no '{{ }}' initialisers",
     "call a constructor, as in vec2(1.0, 2.0) or, from ES 3.00, float[](1.0, 2.0)",
     r"=\s*(\{)"),
    _explained("^token pasting",
     "GLSL ES has no '##' in macros", "pass the whole name as an argument"),
    _explained(r"l-value required.*can't modify (?:an? )?([\w ]+)", "a {0} cannot be changed",
     "copy it to a local variable, and change that"),
    _explained(r"^(\w+): vector swizzle selection out of range",
     "'.{0}' goes past the end of this vector",
     "a vec2 has only x and y, and a vec3 has no w"),
    _explained("^scalar swizzle", "a scalar has no components in this GLSL version",
     "remove the selector, or make a vector, as in vec3(x)"),
    _explained("constructor: not enough data", "this constructor is given too few components",
     "give one value for each component, or one scalar for all"),
    _explained("constructor: too many arguments", "this constructor is given too many components",
     "remove the extra arguments, or make a longer type"),
    _explained("boolean expression expected", "a condition must be a bool",
     "compare the number, as in 'x != 0.0'; for a bvec, use any() or all()"),
    _explained("array size must be a constant", "an array's size must be a constant integer",
     "size it with a 'const int' for the most that it can hold"),
    _explained("scalar integer expression required",
     "an integer is needed here", "convert it with int()"),
    _explained(r"^(\w+): not allowed in nested scope", "'{0}' is not allowed inside a function",
     "move the declaration out of the function"),
    _explained(r"^(\w+): can't use function syntax",
     "'{0}' is a variable here, and cannot be called",
     "rename the variable if it hides a function; or is an operator missing?"),
    _explained("require specifying the 'es' profile", "this version exists only in GLSL ES",
     "add 'es', as in '#version 300 es'"),
    _Wording("undeclared identifier", Code.UNDECLARED, "'{token}' is not declared"),
    _Wording("no matching overloaded function", Code.NO_OVERLOAD, "'{token}' is not declared"),
    _Wording("redefinition|already has a body", Code.REDEFINED, "'{token}' is defined twice"),
    _Wording(r"Macro redefined.*: (\w+)", Code.REDEFINED,
     "macro '{0}' is defined twice, differently"),
    _Wording("cannot convert from '(.*)' to '(.*)'", Code.TYPE_MISMATCH,
     "cannot convert {0} to {1}"),
    _Wording(r"left-hand operand of type '(.*)' and a right operand of type '(.*)' \(or",
     Code.TYPE_MISMATCH, "'{token}' cannot combine {0} and {1}"),
    _Wording(r"takes an operand of type (.*) \(or", Code.TYPE_MISMATCH,
     "'{token}' cannot take {0}"),
    _Wording(r"undefined macro in expression not allowed in es profile (\w+)", Code.PREPROCESSOR,
     "'{0}' is not defined, and GLSL ES does not take that for 0",
     "write 'defined({0}) && ...', or give it a value: -D {0}=0"),
    _Wording(r"extension not supported: (\w+)", Code.PREPROCESSOR,
     "the target has no extension '{0}'"),
    _Wording(": not supported for this version", Code.COMPILER,
     "'{token}' is not part of this GLSL version"),
    _Wording(Complaint.CUT_SHORT.value, Code.SYNTAX, "syntax error, unexpected end of file"),
    _Wording("syntax error(.*)", Code.SYNTAX, "syntax error{0}"),
    _Wording("Reserved word", Code.RESERVED_WORD,
     "'{token}' is a reserved word in this GLSL version"),
    _Wording("requires declaration of default precision", Code.NO_PRECISION,
     "'{token}' has no precision", "add 'precision highp {token};' above the first declaration"),
)  # fmt: skip
_GLSLANG_TYPE = re.compile(
    r" *(?:(?:temp|const|global|uniform|in|out|inout|smooth|flat|highp|mediump|lowp|gl_\w+|frag\w+"
    r"|\(read only\)|layout\([^)]*\)) )*(?:(\d+)-element array of )?(?:\w+p )?"
    r"(?:(\d)-component vector of |(\d)X(\d) matrix of )?(float|int|uint|bool|double|\w+)\b.*"
)
_ASSIGNMENT = re.compile(r"([-+*/%&|^]|<<|>>)?=")
_PUNCTUATION = {
    "SEMICOLON": "';'", "COMMA": "','", "COLON": "':'", "EQUAL": "'='", "DOT": "'.'",
    "LEFT_PAREN": "'('", "RIGHT_PAREN": "')'", "LEFT_BRACE": "'{'", "RIGHT_BRACE": "'}'",
    "LEFT_BRACKET": "'['", "RIGHT_BRACKET": "']'", "STAR": "'*'", "SLASH": "'/'",
    "IDENTIFIER": "name", "FLOATCONSTANT": "number", "INTCONSTANT": "number",
}  # fmt: skip


class Reading(NamedTuple):
    """One of glslang's messages as data."""

    message: Message
    place: Place
    diagnostic: Diagnostic
    types: tuple[str, ...] = ()
    """For a type mismatch, the types that do not fit."""


def read_message(message: Message, bundle: Bundle) -> Reading:
    token, line = message.token, message.line or 1
    if token == "sampler/image":
        words = (each.text for each in tokens_on(line, bundle))
        token = next(filter(_lacks_default_precision, words), token)
    is_directive = Complaint.DIRECTIVE.match(message)
    code = Code.PREPROCESSOR if is_directive else Code.COMPILER
    text, help, mark = f"'{token}': {message.text}" if token else message.text, "", ""
    groups: tuple[str, ...] = ()
    for wording in _WORDINGS:
        if match := re.search(wording.pattern, f"{message.token}: {message.text}"):
            code, mark = wording.code, wording.mark
            plain = _plain_type if code == Code.TYPE_MISMATCH else _plain_tokens
            groups = tuple(map(plain, match.groups()))
            token = groups[0] if is_directive and groups else token
            text, help = (t.format(*groups, token=token) for t in (wording.message, wording.help))
            break
    marked = tokens_on(line, bundle, re.compile(mark)) if mark else None
    place = marked[0] if marked else _place(token, code, line, bundle)
    symbol = token if NAME.fullmatch(token) and token in bundle.text else None
    if not message.is_error:
        warning = place.diagnostic(Code.COMPILER_WARNING, text, severity="warning", symbol=symbol)
        return Reading(message, place, warning)
    if code == Code.NO_OVERLOAD:
        if _is_known_function(token, line, bundle):
            return Reading(message, place, no_overload(token, place))
        code, place = Code.UNDECLARED, _place(token, Code.UNDECLARED, line, bundle)
    diagnostic = place.diagnostic(code, text, help=help or None, symbol=symbol)
    return Reading(message, place, diagnostic, groups if code == Code.TYPE_MISMATCH else ())


def _lacks_default_precision(word: str) -> bool:
    is_opaque = builtin_type(word) is not None and ("sampler" in word or "image" in word)
    return is_opaque and word not in ("sampler2D", "samplerCube")


def _place(token: str, code: Code, line: int, bundle: Bundle) -> Place:
    """Where glslang's token stands. It gives no column, so a doubt leaves the whole line."""
    if code == Code.PREPROCESSOR or any(at == line for _, at in bundle.unit.directives):
        return Place(bundle, line, token)
    tokens = tokens_on(line, bundle)
    if code == Code.NO_PRECISION:
        found = [each for each in tokens if precision_family(builtin_type(each.text)) == token][:1]
    elif token in ("assign", "="):
        found = [each for each in tokens if _ASSIGNMENT.fullmatch(each.text)]
    else:
        found = [each for each in tokens if each.text == token]
        if code == Code.UNDECLARED:
            members = [b for a, b in itertools.pairwise(tokens) if a.text == "."]
            # A macro call that spans lines is expanded on the first, and reported on the last.
            named = (p for i in items_on(line, bundle) for p in occurrences(token, i, bundle))
            above = [each for each in named if each.line < line]
            found = [each for each in found if each not in members] or above[-1:]
        if code not in (Code.TYPE_MISMATCH, Code.NO_OVERLOAD):
            found = found[:1]
    return found[0] if len(found) == 1 else Place(bundle, line)


def _is_known_function(name: str, line: int, bundle: Bundle) -> bool:
    declared = any(item.first_line <= line for item in bundle.unit.definers.get(name, ()))
    return declared or version_has_function(bundle.version, name)


def _plain_tokens(text: str) -> str:
    def spell(word: re.Match[str]) -> str:
        return _PUNCTUATION.get(word[0], f"'{word[0].lower()}'")

    return re.sub(r"\b[A-Z][A-Z_0-9]+\b", spell, text) if text.startswith(",") else text


def _plain_type(text: str) -> str:
    """' temp highp 3-component vector of float' is 'vec3'."""
    if not (match := _GLSLANG_TYPE.fullmatch(text)):
        return text.strip()
    length, size, columns, rows, scalar = match.groups()
    prefix = "" if scalar == "float" else scalar[0]
    name = f"{prefix}vec{size}" if size else scalar
    if columns:
        name = f"{prefix}mat{columns}" + f"x{rows}" * (rows != columns)
    return f"{name}[{length}]" if length else name
