"""Where WebGL allows structs, and what a function's header may hold."""

from collections.abc import Iterator

from glslpack.diagnostics import Code, Diagnostic
from glslpack.semantics.analysis import Analysis
from glslpack.semantics.types import Type, builtin_type
from glslpack.syntax import tree
from glslpack.syntax.declarations import Declaration
from glslpack.validate.rules.context import RuleContext
from glslpack.validate.rules.declarations import DeclarationRule, Finding, in_webgl
from glslpack.validate.targets import Profile

_MAX_NESTING = 4


def _nesting(type: Type | None, limit: int = _MAX_NESTING) -> int:
    if type is None or type.struct is None or limit == 0:
        return 0
    return 1 + max(
        (_nesting(each, limit - 1) for each in {*type.struct.members.values()}), default=0
    )


def may_have_members(declaration: Declaration) -> bool:
    """Whether it may define a struct or a block."""
    return "struct" in declaration.names or (declaration.has_body and not declaration.function)


def members_within(node: tree.Node) -> Iterator[tree.Variables]:
    """The member declarations of the structs and blocks that a tree defines."""
    for owner in tree.walk(node):
        if isinstance(owner, tree.TypeName | tree.InterfaceBlock):
            yield from owner.members or ()


def _has_enough_structs(context: RuleContext) -> bool:
    texts = (item.declaration.text for item in context.items_with("struct"))
    return sum(text.count("struct") for text in texts) >= _MAX_NESTING


@DeclarationRule(in_webgl, _has_enough_structs, may_have_members).on_tree
def struct_nesting(node: tree.Node, analysis: Analysis, profile: Profile) -> Iterator[Finding]:
    for member in members_within(node):
        symbol = analysis.symbol_of(member.type)
        if symbol and _nesting(symbol.type) >= _MAX_NESTING:
            message = f"WebGL allows structs to nest only {_MAX_NESTING} deep"
            help = f"move the members of '{member.type.name}' up a level"
            yield Finding(member.type, Code.STRUCT_NESTING, message, help)


def _has_sampler_in_struct(context: RuleContext) -> bool:
    return any("sampler" in item.declaration.text for item in context.items_with("struct"))


@DeclarationRule(
    in_webgl,
    _has_sampler_in_struct,
    lambda each: each.function and not builtin_type(each.header.split()[0]),
).on_tree
def returned_sampler(node: tree.Node, analysis: Analysis, profile: Profile) -> Iterator[Finding]:
    if not (isinstance(node, tree.Function) and (function := analysis.symbol_of(node))):
        return
    held = function.type.struct.held if function.type and function.type.struct else ()
    if any("sampler" in each.name for each in held):
        message = f"'{node.type.name}' holds a sampler, so no function can return it"
        yield Finding(node.type, Code.FUNCTION_HEADER, message, "pass it as a parameter")


def struct_in_parameter(context: RuleContext) -> Iterator[Diagnostic]:
    for place in context.find("struct"):
        header = place.item.declaration.header if place.item else ""
        if "(" in header[: place.start] and place.start < len(header):
            message = "a struct cannot be defined in a parameter list"
            yield place.diagnostic(
                Code.FUNCTION_HEADER, message, help="define it above the function"
            )
