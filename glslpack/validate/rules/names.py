"""Names and numbers that WebGL refuses, everywhere or where they stand."""

import re
from collections.abc import Iterator

from glslpack.diagnostics import Code, Diagnostic
from glslpack.semantics.analysis import Analysis
from glslpack.syntax import tree
from glslpack.syntax.declarations import Declaration, declared_names
from glslpack.syntax.tokens import TOKEN
from glslpack.validate.places import Place
from glslpack.validate.rules.context import RuleContext
from glslpack.validate.rules.declarations import (
    DeclarationRule,
    Finding,
    in_webgl,
    in_webgl_100,
)
from glslpack.validate.rules.structs import may_have_members, members_within
from glslpack.validate.targets import Profile

_RESERVED_WORDS = frozenset(
    "image1DShadow image2DShadow image1DArrayShadow image2DArrayShadow samplerExternalOES".split()
)
_RESERVED_IN_ES_100 = _RESERVED_WORDS | {"sampler3D", "sampler2DShadow"}
_MAX_WEBGL_1_NAME = 256

_SUFFIXED = re.compile(
    r"(0[xX][0-9a-fA-F]++|(?!0[xX])[\d.]++(?:[eE][-+]?\d++)?+)([uU]?[fFlLhHsS]+)"
)
# It starts at the letter, since digits are far more common.
_LETTER_AFTER_NUMBER = re.compile(r"[fFlLhHsS](?:(?<=[\d.].)|(?<=[\d.][uU].))[fFlLhHsS]*\b")


def _at_first_use(
    name: str, context: RuleContext, code: Code, message: str, help: str
) -> Diagnostic:
    return context.find(name)[0].diagnostic(code, message, help=help, symbol=name)


def reserved_name(context: RuleContext) -> Iterator[Diagnostic]:
    names = context.unit.names
    joined = " ".join(names)
    for name in sorted(names) if "webgl_" in joined or "__" in joined else ():
        if name.startswith(("webgl_", "_webgl_")):
            message = f"'{name}': names that start with 'webgl_' or '_webgl_' are reserved"
            yield _at_first_use(name, context, Code.RESERVED_NAME, message, "rename it")
        if "__" in name:
            message = f"'{name}': names that contain '__' are reserved"
            help = f"rename it, say to '{re.sub('_+', '_', name)}'"
            yield _at_first_use(name, context, Code.RESERVED_NAME, message, help)


def reserved_word(context: RuleContext) -> Iterator[Diagnostic]:
    words = _RESERVED_IN_ES_100 if context.profile.is_webgl_100 else _RESERVED_WORDS
    for name in sorted(context.unit.names & words):
        if name != "samplerExternalOES" or not context.profile.extensions:
            message = f"'{name}' is a reserved word in WebGL"
            yield _at_first_use(name, context, Code.RESERVED_WORD, message, "choose another name")


def long_name(context: RuleContext) -> Iterator[Diagnostic]:
    """glslang has the same limit as WebGL 2."""
    if context.target != "webgl1":
        return
    message = f"WebGL 1 allows names of at most {_MAX_WEBGL_1_NAME} characters"
    for name in sorted(each for each in context.unit.names if len(each) > _MAX_WEBGL_1_NAME):
        yield _at_first_use(name, context, Code.WEBGL_LIMIT, message, "shorten it")
    for directive, line in context.unit.directives:
        if len(name := max(directive.names, key=len, default="")) > _MAX_WEBGL_1_NAME:
            yield Place(context.bundle, line, name).diagnostic(
                Code.WEBGL_LIMIT, message, help="shorten it"
            )


@DeclarationRule(
    in_webgl, if_declaration=lambda each: "gl_" in each.text and may_have_members(each)
).on_tree
def reserved_member(node: tree.Node, analysis: Analysis, profile: Profile) -> Iterator[Finding]:
    """A member of a struct or block whose name starts with `gl_`. glslang checks other names."""
    for row in members_within(node):
        for each in row.declarators:
            if each.name.startswith("gl_"):
                message = f"'{each.name}': names that start with 'gl_' are reserved"
                yield Finding(each, Code.RESERVED_NAME, message, "rename it", symbol=each.name)


def _may_redeclare_parameter(function: Declaration) -> bool:
    if not function.function:
        return False
    body = function.text[len(function.header) :]
    # A name after `]` or `}` is declared too, which `declared_names` does not see.
    is_unusual = "struct" in function.names or re.search(r"\]\s*[A-Za-z_]", function.text)
    return bool(is_unusual or declared_names(function.header) & declared_names(body))


@DeclarationRule(in_webgl_100, if_declaration=_may_redeclare_parameter).on_tree
def redeclared_parameter(
    node: tree.Node, analysis: Analysis, profile: Profile
) -> Iterator[Finding]:
    if not isinstance(node, tree.Function) or node.body is None:
        return
    parameters = {each.name for row in node.parameters for each in row.declarators}
    for row in node.body.statements:
        for each in row.declarators if isinstance(row, tree.Variables) else ():
            if each.name in parameters:
                message = f"'{each.name}' is already a parameter of this function"
                help = "rename one of the two"
                yield Finding(each, Code.REDEFINED, message, help, symbol=each.name)


@DeclarationRule(
    in_webgl, if_declaration=lambda each: _LETTER_AFTER_NUMBER.search(each.text)
).on_tokens
def number_suffix(declaration: Declaration, profile: Profile) -> Iterator[Finding]:
    """A suffix that the version lacks. glslang checks none inside an `#if`, such as a guard."""
    for token in TOKEN.finditer(declaration.text):
        if not (number := _SUFFIXED.fullmatch(token[0])):
            continue
        digits, suffix = number[1], number[2].lower()
        if suffix == "f" and digits.isdigit():
            message, help = f"'{token[0]}' is not a number", f"write {digits}.0"
        elif suffix != "f" or profile.is_webgl_100:
            message = f"this GLSL version has no suffix '{suffix}' for numbers"
            help = f"write {digits}" + ", or use '#version 300 es'" * (suffix == "f")
        else:
            continue
        yield Finding(token.span(), Code.NUMBER_SUFFIX, message, help)
