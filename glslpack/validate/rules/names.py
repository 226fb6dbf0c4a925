"""Names that WebGL keeps for itself, or that cannot be used where they stand."""

import functools
import re
from collections.abc import Iterator

from glslpack.diagnostics import Code, Diagnostic
from glslpack.semantics.builtins import is_builtin_function
from glslpack.syntax import tree
from glslpack.syntax.declarations import Declaration
from glslpack.syntax.unit import Item
from glslpack.validate.rules.context import RuleContext
from glslpack.validate.rules.local import Finding, local_rule, mentions
from glslpack.validate.targets import Profile

_RESERVED_WORDS = frozenset(
    "image1DShadow image2DShadow image1DArrayShadow image2DArrayShadow samplerExternalOES".split()
)
_RESERVED_IN_ES_100 = _RESERVED_WORDS | {"sampler3D", "sampler2DShadow"}
_MAX_WEBGL_1_NAME = 256

_is_builtin_function = functools.lru_cache(maxsize=2048)(is_builtin_function)


def _at_first_use(
    name: str, subject: RuleContext, code: Code, message: str, help: str
) -> Diagnostic:
    return subject.bundle.diagnostic_at(*next(subject.find(name)), code, message, help=help)


def reserved_prefix(subject: RuleContext) -> Iterator[Diagnostic]:
    names = subject.unit.names
    if "webgl_" in " ".join(names):
        for name in sorted(each for each in names if each.startswith(("webgl_", "_webgl_"))):
            message = f"'{name}': names that start with 'webgl_' or '_webgl_' are reserved"
            yield _at_first_use(name, subject, Code.RESERVED_NAME, message, "rename it")


def double_underscore(subject: RuleContext) -> Iterator[Diagnostic]:
    names = subject.unit.names
    if "__" in " ".join(names):
        for name in sorted(each for each in names if "__" in each):
            message = f"'{name}': names that contain '__' are reserved"
            help = f"rename it, say to '{re.sub('_+', '_', name)}'"
            yield _at_first_use(name, subject, Code.RESERVED_NAME, message, help)


def reserved_word(subject: RuleContext) -> Iterator[Diagnostic]:
    words = _RESERVED_IN_ES_100 if subject.profile.is_webgl_100 else _RESERVED_WORDS
    for name in sorted(subject.unit.names & words):
        if name != "samplerExternalOES" or not subject.profile.extensions:
            message = f"'{name}' is a reserved word in WebGL"
            yield _at_first_use(name, subject, Code.RESERVED_WORD, message, "choose another name")


def long_name(subject: RuleContext) -> Iterator[Diagnostic]:
    """glslang has the same limit as WebGL 2."""
    if subject.target != "webgl1":
        return
    message = f"WebGL 1 allows names of at most {_MAX_WEBGL_1_NAME} characters"
    for name in sorted(each for each in subject.unit.names if len(each) > _MAX_WEBGL_1_NAME):
        yield _at_first_use(name, subject, Code.WEBGL_LIMIT, message, "shorten it")
    for directive, line in subject.unit.directives:
        if max(map(len, directive.names), default=0) > _MAX_WEBGL_1_NAME:
            yield subject.bundle.diagnostic(line, Code.WEBGL_LIMIT, message, help="shorten it")


@local_rule(lambda profile: profile.is_webgl, mentions("struct uniform", r"\{[^}]*\bgl_"))
def reserved_member(node: tree.Node, profile: Profile) -> Iterator[Finding]:
    for each in tree.find(node, tree.Declarator):
        if each.name.startswith("gl_"):
            message = f"'{each.name}': names that start with 'gl_' are reserved"
            yield Finding(each.offset, Code.RESERVED_NAME, message, "rename it")


def shadowed_builtins(subject: RuleContext) -> dict[str, Item]:
    """The global variables that are named after built-in functions, which glslang refuses."""
    if not subject.profile.is_webgl_300:
        return {}
    return {
        name: items[0]
        for name, items in subject.unit.definers.items()
        if _is_builtin_function(name)
        and not any(each.declaration.function for each in items)
        and not re.search(rf"\bstruct\s+{name}\b", items[0].declaration.text)
    }


def hidden_builtin(subject: RuleContext) -> Iterator[Diagnostic]:
    for name, variable in shadowed_builtins(subject).items():
        for item, offset in subject.find(name, rf"(?<![\w.]){name}\s*\("):
            if (item.line, item.indent) > (variable.line, variable.indent):
                yield subject.bundle.diagnostic_at(
                    item,
                    offset,
                    Code.HIDDEN_BUILTIN,
                    f"'{name}' is a variable here, which hides the built-in function",
                    notes=(f"declared at {subject.bundle.place(variable.first_line)}",),
                    help="rename the variable",
                )
                break


def _may_redeclare_parameter(function: Declaration) -> bool:
    if not (function.function and function.has_body):
        return False
    parameters = re.findall(r"\w\s+(\w+)\s*[,)\[]", function.header)
    declared = r"\b(?!return|else)\w+\s+(?:\w[^;{}]*,\s*)?(\w+)\s*[=;,\[]"
    body = function.text[len(function.header) :]
    return any(re.search(declared.replace(r"(\w+)", name), body) for name in parameters)


@local_rule(lambda profile: profile.is_webgl_100, _may_redeclare_parameter)
def redeclared_parameter(node: tree.Node, profile: Profile) -> Iterator[Finding]:
    if not isinstance(node, tree.Function) or node.body is None:
        return
    parameters = {each.name for row in node.parameters for each in row.declarators}
    for row in node.body.statements:
        for each in row.declarators if isinstance(row, tree.Variables) else ():
            if each.name in parameters:
                message = f"'{each.name}' is already a parameter of this function"
                yield Finding(each.offset, Code.REDEFINED, message, "rename one of the two")
