"""Reads glslang's messages. No other module knows their words.

They reach the user for desktop and Vulkan shaders, and for WebGL only if the checks find nothing.
"""

import itertools
import re
from collections.abc import Sequence
from enum import Enum
from typing import NamedTuple

from glslpack.diagnostics import Code
from glslpack.link.bundle import Bundle
from glslpack.semantics.builtins import builtin_type, is_reserved, version_has_function
from glslpack.semantics.resolver import precision_family
from glslpack.syntax.faults import Fault, Location
from glslpack.syntax.operators import ASSIGNMENTS
from glslpack.syntax.parser import parse_leniently
from glslpack.syntax.tokens import NAME, is_name
from glslpack.syntax.unit import TranslationUnit
from glslpack.validate.glslang import NEWER_COMPILER_HELP, Message
from glslpack.validate.places import in_directive, items_on, occurrences, tokens_on


class Complaint(Enum):
    """A kind of message that other modules act on. Its value is a pattern for "token: text"."""

    CUT_SHORT = "compilation terminated"
    """Follows other errors. On its own, it means an unexpected end of file."""
    BLOCK_CLASH = "Anonymous member"
    STRAY_SEMICOLON = "^extraneous semicolon"
    DIRECTIVE = "^#|^preprocessor"
    EXTENSION = r"^#extension: extension (?:not|is only partially) \w+: (\w+)"
    UNKNOWN_EXTENSION = r"^#extension: extension not supported: (\w+)"
    ALLOWED_IN_WEBGL = (
        "^#pragma:|^floating-point suffix:|^variable indexing fragment shader output"
        "|^#(define|undef): names containing consecutive underscores"
        r"|^\w+: overloaded functions must have the same parameter precision"
        "|^invariant: cannot change qualification after use|non-constant global initializer"
        "|cannot use both gl_FragColor"
        "|last case/default label not followed|arrayed type|token pasting|stringify"
        "|expect an array name|^void: type cannot have precision"
    )
    """Messages that glslang also gives for code that WebGL takes."""
    MISREAD = (
        "Too few args in Macro|unexpected '#'|missing space after macro name"
        "|literal (digit )?too (big|large)|bad digit|End of line in string"
        "|non-constant initializer|const initializers must be constant|assigning non-constant"
        "|^preprocessor evaluation|#el(se|if) after #else|defined. can't be|^#define: bad argument"
        "|constant expression required|array size must be a constant"
    )
    """Messages that show glslang misparsed valid WebGL. They and all later ones are dropped."""

    def match(self, message: Message) -> re.Match[str] | None:
        return re.search(self.value, f"{message.token}: {message.text}")


class _Wording(NamedTuple):
    """Plainer words for the messages that match `pattern`. They may use its groups."""

    pattern: str
    code: Code
    message: str
    help: str = ""


def _reworded(pattern: str, message: str, help: str) -> _Wording:
    return _Wording(pattern, Code.COMPILER, message, help)


_WORDINGS = (
    _reworded(r"must be qualified as flat (\w+)",
     "an integer '{0}' variable cannot be interpolated",
     "write 'flat {0}', and 'flat' in the other stage too"),
    _reworded("location qualifier on (?:input|output|uniform)",
     "this GLSL version has no 'location' here",
     "remove it, and go by the variable's name; or use '#version 430'"),
    _reworded(r"overlapping use of location (\d+)", "location {0} is taken twice",
     "give each its own; a matrix takes one for each column, and an array for each element"),
    _reworded(r"l-value required.*can't modify (?:an? )?([\w ]+)", "a {0} cannot be changed",
     "copy it to a local variable, and change that"),
    _reworded(r"^(\w+): vector swizzle selection out of range",
     "'.{0}' goes past the end of this vector",
     "a vec2 has only x and y, and a vec3 has no w"),
    _reworded("non-opaque uniforms outside a block", "Vulkan has no uniforms outside a block",
     "move it into 'layout(binding = 0) uniform Name {{ ... }};', or into a push_constant block"),
    _reworded("SPIR-V requires location|non-opaque uniform variables need a layout",
     "in SPIR-V this variable needs a location",
     "put 'layout(location = N)' before it, with a number of its own"),
    _reworded(r"requires? layout\(binding=X\)", "in SPIR-V this resource needs a binding",
     "put 'layout(binding = N)' before it, with the number that the program binds it to"),
    _reworded("not supported for current targeted SPIR-V version|requires SPIR-V 1",
     "'{token}' needs a later Vulkan than the target",
     "pass --target vulkan, which takes the lowest version that fits, or name a later one"),
    _reworded("only allowed when (?:using GLSL for Vulkan|generating SPIR-V)",
     "'{token}' is for Vulkan", "pass --target vulkan"),
    _reworded("constructor: not enough data", "this constructor is given too few components",
     "give one value for each component, or one scalar for all"),
    _reworded("constructor: too many arguments", "this constructor is given too many components",
     "remove the extra arguments, or make a longer type"),
    _reworded("boolean expression expected", "a condition must be a bool",
     "compare the number, as in 'x != 0.0'; for a bvec, use any() or all()"),
    _Wording("undeclared identifier", Code.UNDECLARED, "'{token}' is not declared"),
    _Wording("no matching overloaded function", Code.NO_OVERLOAD,
     "no overload of '{token}' fits this call",
     "pass the types of one of its forms; a constructor such as vec3() converts"),
    _Wording("redefinition|already has a body", Code.REDEFINED, "'{token}' is defined twice"),
    _Wording(r"Macro redefined.*: (\w+)", Code.REDEFINED,
     "macro '{0}' is defined twice, differently"),
    _Wording("cannot convert from '(.*)' to '(.*)'", Code.TYPE_MISMATCH,
     "cannot convert {0} to {1}", "a constructor such as float() or vec3() converts"),
    _Wording(r"^%: wrong operand types.*float", Code.TYPE_MISMATCH, "'%' takes integers",
     "for floats write mod(a, b)"),
    _Wording(r"left-hand operand of type '(.*)' and a right operand of type '(.*)' \(or",
     Code.TYPE_MISMATCH, "'{token}' cannot combine {0} and {1}"),
    _Wording(r"takes an operand of type (.*) \(or", Code.TYPE_MISMATCH,
     "'{token}' cannot take {0}"),
    _Wording(r"undefined macro in expression not allowed in es profile (\w+)", Code.PREPROCESSOR,
     "'{0}' is not defined, and GLSL ES does not take that for 0",
     "write 'defined({0}) && ...', or give it a value: -D {0}=0"),
    _Wording(r"extension not supported: (\w+)", Code.PREPROCESSOR,
     "the target has no extension '{0}'"),
    _Wording(Complaint.STRAY_SEMICOLON.value, Code.WRONG_VERSION,
     "this ';' ends no declaration, which not every compiler allows", "remove it"),
    _Wording(": not supported for this version", Code.WRONG_VERSION,
     "'{token}' is not part of this GLSL version"),
    _Wording(Complaint.CUT_SHORT.value, Code.SYNTAX, "syntax error, unexpected end of file"),
    _Wording("syntax error", Code.SYNTAX, "syntax error"),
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
# Placing an error reads its whole line, and a minified shader has only one.
_MAX_PER_LINE = 20


def read_spirv_messages(messages: Sequence[Message], bundle: Bundle) -> list[Fault[Location]]:
    """The faults in a SPIR-V compiler's messages. An old compiler may not know an extension."""
    unknown = {m: e[1] for m in messages if (e := Complaint.UNKNOWN_EXTENSION.match(m))}
    faults = []
    for message, name in unknown.items():
        # Editors ask for this extension, which only names Vulkan's own dialect.
        if message.is_error or name != "GL_KHR_vulkan_glsl":
            fault = Fault(
                in_directive(message.line or 1, name, bundle),
                Code.PREPROCESSOR if message.is_error else Code.COMPILER_WARNING,
                f"this shader needs a newer compiler: the installed one does not know '{name}'",
                f"if the name is right, {NEWER_COMPILER_HELP}",
                severity="error" if message.is_error else "warning",
            )
            faults.append(fault)
    if any(said.is_error for said in unknown):
        return faults
    return faults + read_messages([said for said in messages if said not in unknown], bundle)


def read_messages(messages: Sequence[Message], bundle: Bundle) -> list[Fault[Location]]:
    """The faults in the messages, less those that only follow from another."""
    if any(said.is_error and not Complaint.CUT_SHORT.match(said) for said in messages):
        messages = [said for said in messages if not Complaint.CUT_SHORT.match(said)]
    by_line: dict[int | None, list[Message]] = {}
    for message in sorted(messages, key=lambda said: not said.is_error):
        by_line.setdefault(message.line, []).append(message)
    faults: list[Fault[Location]] = []
    for on_line in by_line.values():
        first, *later = (_as_fault(said, bundle) for said in on_line[:_MAX_PER_LINE])
        # Later complaints about a line mostly follow from the first.
        faults += [first, *(fault for fault in later if fault.code == Code.UNDECLARED)]
    return list(dict.fromkeys(faults))


def _as_fault(message: Message, bundle: Bundle) -> Fault[Location]:
    token, line, unit = message.token, message.line or 1, bundle.unit
    if token == "sampler/image":
        words = (at.text for at in tokens_on(line, unit))
        token = next(filter(_lacks_default_precision, words), token)
    is_directive = Complaint.DIRECTIVE.match(message)
    code = Code.PREPROCESSOR if is_directive else Code.COMPILER
    text, help = f"'{token}': {message.text}" if token else message.text, ""
    for wording in _WORDINGS:
        if match := re.search(wording.pattern, f"{message.token}: {message.text}"):
            code = wording.code
            groups = [*map(_plain_type if code == Code.TYPE_MISMATCH else str, match.groups())]
            token = groups[0] if is_directive and groups else token
            text, help = (t.format(*groups, token=token) for t in (wording.message, wording.help))
            break
    if code == Code.SYNTAX and (fault := _syntax_error(line, unit)):
        return fault
    if code == Code.NO_OVERLOAD and not _is_known_function(token, line, unit):
        code, text, help = Code.UNDECLARED, f"'{token}' is not declared", ""
    overloads = unit.definers.get(token, []) if code == Code.NO_OVERLOAD else []
    return Fault(
        _place(token, code, line, bundle),
        code if message.is_error else Code.COMPILER_WARNING,
        text,
        help,
        token if NAME.fullmatch(token) and token in unit.names else None,
        candidates=tuple(
            (" ".join(item.declaration.header.rstrip(";").split()), Location(item.first_line))
            for item in overloads
        ),
        severity="error" if message.is_error else "warning",
    )


def _syntax_error(line: int, unit: TranslationUnit) -> Fault[Location] | None:
    """Finds the syntax error with glslpack's parser. glslang names only the line it gave up on."""
    above = [item for item in unit.items if item.first_line <= line]
    for item in items_on(line, unit) or above[-1:]:
        errors = sorted(parse_leniently(item.declaration.text).faults, key=lambda fault: fault.at)
        faults = [fault.placed(item.location) for fault in errors if fault.code != Code.WEBGL_LIMIT]
        # Faults above glslang's line are in code that it accepted, such as `[[unroll]]`.
        nearest = max((fault.at.line for fault in faults if fault.at.line <= line), default=0)
        for fault in (fault for fault in faults if fault.at.line >= nearest):
            return Fault(
                fault.at, Code.SYNTAX, fault.message, fault.edit and fault.help, edit=fault.edit
            )
    # To glslang, a struct that was never declared is a syntax error.
    for first, second in itertools.pairwise(tokens_on(line, unit)):
        name = first.text
        is_known = is_reserved(name) or _is_declared(name, line, unit)
        if is_name(name) and is_name(second.text) and not is_known:
            return Fault(first, Code.UNDECLARED, f"'{name}' is not declared", symbol=name)
    return None


def _lacks_default_precision(word: str) -> bool:
    is_opaque = builtin_type(word) is not None and ("sampler" in word or "image" in word)
    return is_opaque and word not in ("sampler2D", "samplerCube")


def _place(token: str, code: Code, line: int, bundle: Bundle) -> Location:
    """Where glslang's token stands. glslang gives no column, so in doubt this is the whole line."""
    unit = bundle.unit
    if code == Code.PREPROCESSOR or not (tokens := tokens_on(line, unit)):
        return in_directive(line, token, bundle)
    if code == Code.NO_PRECISION:
        places = [at for at in tokens if precision_family(builtin_type(at.text)) == token][:1]
    elif token in ("assign", "="):
        places = [at for at in tokens if at.text in ASSIGNMENTS]
    else:
        places = [at for at in tokens if at.text == token]
        if code == Code.UNDECLARED:
            members = [b for a, b in itertools.pairwise(tokens) if a.text == "."]
            # A macro call that spans lines is expanded on the first, and reported on the last.
            named = occurrences(line, token, unit)
            places = [at for at in places if at not in members]
            places = places or [at for at in named if at.line < line][-1:]
        if code not in (Code.TYPE_MISMATCH, Code.NO_OVERLOAD):
            places = places[:1]
    return places[0] if len(places) == 1 else Location(line)


def _is_declared(name: str, line: int, unit: TranslationUnit) -> bool:
    return any(item.first_line <= line for item in unit.definers.get(name, ()))


def _is_known_function(name: str, line: int, unit: TranslationUnit) -> bool:
    return _is_declared(name, line, unit) or version_has_function(unit.version, name)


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
