"""Turns glslang's messages into diagnostics at the original lines, in plainer words."""

import re
from collections.abc import Iterable

from glslpack.diagnostics import Code, Diagnostic
from glslpack.link.bundle import Bundle
from glslpack.semantics.builtins import version_has_function
from glslpack.semantics.resolver import precision_family
from glslpack.semantics.types import builtin_type
from glslpack.syntax.tokens import TOKEN
from glslpack.validate.calls import no_overload
from glslpack.validate.causes import code_on
from glslpack.validate.explanations import Explanation, explain
from glslpack.validate.glslang import CUT_SHORT, Message

# (pattern of glslang's text, code, wording); the wording may use the token and the groups.
_TRANSLATIONS = [
    (r"undeclared identifier", "undeclared", "'{token}' is not declared"),
    (r"no matching overloaded function", "no-overload", "no overload of '{token}' fits this call"),
    (r"redefinition|function already has a body", "redefined", "'{token}' is defined twice"),
    (r"Macro redefined.*: (\w+)", "redefined", "macro '{0}' is defined twice, differently"),
    (r"cannot convert from '(.*)' to '(.*)'", "type-mismatch", "cannot convert {0} to {1}"),
    (
        r"left-hand operand of type '(.*)' and a right operand of type '(.*)' \(or",
        "type-mismatch",
        "'{token}' cannot combine {0} and {1}",
    ),
    (r"takes an operand of type (.*) \(or", "type-mismatch", "'{token}' cannot take {0}"),
    (
        r"undefined macro in expression not allowed in es profile (\w+)",
        "preprocessor",
        "'{0}' is not defined, and GLSL ES does not take that for 0",
    ),
    (r"extension not supported: (\w+)", "preprocessor", "the target has no extension '{0}'"),
    (r"^not supported for this version", "compiler", "'{token}' is not part of this GLSL version"),
    (CUT_SHORT, "syntax", "syntax error, unexpected end of file"),
    (r"syntax error(.*)", "syntax", "syntax error{0}"),
    (r"Reserved word", "reserved-word", "'{token}' is a reserved word in this GLSL version"),
    (r"requires declaration of default precision", "no-precision", "'{token}' has no precision"),
]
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


def translate(messages: Iterable[Message], bundle: Bundle) -> list[Diagnostic]:
    diagnostics: list[Diagnostic] = []
    seen: dict[int | None, list[Diagnostic]] = {}
    for message in sorted(messages, key=lambda each: not each.is_error):
        diagnostic = _translate(message, bundle)
        # Later complaints about a line mostly follow from the first.
        earlier = seen.setdefault(message.line, [])
        if not earlier or (diagnostic.code == Code.UNDECLARED and diagnostic not in earlier):
            earlier.append(diagnostic)
            diagnostics.append(diagnostic)
    return diagnostics


def _translate(message: Message, bundle: Bundle) -> Diagnostic:
    token, line = message.token, message.line or 1
    if message.is_error and (explanation := explain(f"{token}: {message.text}")):
        return _explained(explanation, token, line, bundle)
    if token == "sampler/image":
        # These two have a default precision.
        types = (t for t in _tokens_on(line, bundle) if t not in ("sampler2D", "samplerCube"))
        token = next((t for t in types if builtin_type(t) and re.search("sampler|image", t)), token)
    code = "preprocessor" if token.startswith(("#", "preprocessor")) else "compiler"
    text = f"'{token}': {message.text}" if token else message.text
    for pattern, known_code, wording in _TRANSLATIONS:
        if match := re.search(pattern, message.text):
            plain = _plain_type if known_code == "type-mismatch" else _plain_tokens
            token = match[1] if code == Code.PREPROCESSOR and match.groups() else token
            code, text = known_code, wording.format(*map(plain, match.groups()), token=token)
            break
    if not message.is_error:
        return bundle.diagnostic(line, Code.COMPILER_WARNING, text, token=token, severity="warning")
    if code == Code.NO_OVERLOAD and _is_unknown_function(token, line, bundle):
        code, text = "undeclared", f"'{token}' is not declared"
    marked = _token_to_mark(token, code, line, bundle)
    if code == Code.NO_OVERLOAD:
        return no_overload(token, line, bundle, marked)
    return bundle.diagnostic(line, Code(code), text, token=marked)


def _explained(explanation: Explanation, token: str, line: int, bundle: Bundle) -> Diagnostic:
    _, message, help, mark = explanation
    token, column = _token_to_mark(token, "compiler", line, bundle), None
    if mark and (match := re.search(mark, code_on(line, bundle))):
        group = match.lastindex or 0
        token, column = match[group], match.start(group) + 1
    return bundle.diagnostic(line, Code.COMPILER, message, token=token, column=column, help=help)


def _tokens_on(line: int, bundle: Bundle) -> list[str]:
    return TOKEN.findall(code_on(line, bundle))


def _token_to_mark(token: str, code: str, line: int, bundle: Bundle) -> str:
    """glslang gives no column, so a token is marked only if the line leaves no doubt."""
    tokens = _tokens_on(line, bundle)
    if code == Code.NO_PRECISION:
        return next((each for each in tokens if precision_family(builtin_type(each)) == token), "")
    if token in ("assign", "="):
        candidates = [each for each in tokens if _ASSIGNMENT.fullmatch(each)]
        return candidates[0] if len(candidates) == 1 else ""
    is_ambiguous = code in (Code.TYPE_MISMATCH, Code.NO_OVERLOAD) and tokens.count(token) > 1
    return "" if is_ambiguous else token


def _is_unknown_function(name: str, line: int, bundle: Bundle) -> bool:
    declared = any(item.first_line <= line for item in bundle.unit.definers.get(name, ()))
    return not declared and not version_has_function(bundle.version, name)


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
