"""Where WebGL allows structs, and what a function's header may hold."""

from collections.abc import Iterator

from glslpack.diagnostics import Code, Diagnostic
from glslpack.semantics.types import Type, builtin_type
from glslpack.syntax import tree
from glslpack.validate.rules.context import RuleContext
from glslpack.validate.rules.local import Finding, local_rule, mentions
from glslpack.validate.targets import Profile

_MAX_NESTING = 4


def _nesting(type: Type | None, limit: int = _MAX_NESTING) -> int:
    if type is None or type.struct is None or limit == 0:
        return 0
    return 1 + max(
        (_nesting(each, limit - 1) for each in {*type.struct.members.values()}), default=0
    )


@local_rule(
    lambda profile: profile.is_webgl,
    mentions("struct uniform", r"\{"),
    lambda each, context: " ".join([each.text, *context]).count("struct") >= _MAX_NESTING,
)
def struct_nesting(node: tree.Node, profile: Profile) -> Iterator[Finding]:
    for owner in tree.walk(node):
        members = owner.members if isinstance(owner, tree.TypeName | tree.InterfaceBlock) else None
        for member in members or ():
            if member.type.symbol and _nesting(member.type.symbol.type) >= _MAX_NESTING:
                message = f"WebGL allows structs to nest only {_MAX_NESTING} deep"
                help = f"move the members of '{member.type.name}' up a level"
                yield Finding(member.offset, Code.STRUCT_NESTING, message, help)


def types_within(type: Type | None) -> set[Type]:
    """A type, and those of its members at any depth; each is visited once."""
    found: set[Type] = set()
    pending = [type]
    while pending:
        if (each := pending.pop()) and each not in found:
            found.add(each)
            pending += each.struct.members.values() if each.struct else ()
    return found


@local_rule(
    lambda profile: profile.is_webgl,
    lambda each: each.function and not builtin_type(each.header.split()[0]),
    lambda each, context: any("struct" in text and "sampler" in text for text in context),
)
def returned_sampler(node: tree.Node, profile: Profile) -> Iterator[Finding]:
    if not (isinstance(node, tree.Function) and node.symbol):
        return
    if any("sampler" in each.name and not each.struct for each in types_within(node.symbol.type)):
        message = f"'{node.type.name}' holds a sampler, so no function can return it"
        yield Finding(node.type.offset, Code.FUNCTION_HEADER, message, "pass it as a parameter")


def struct_in_parameter(subject: RuleContext) -> Iterator[Diagnostic]:
    for item, offset in subject.find("struct", r"\A[^{]*\([^{]*\b(struct)\b"):
        message = "a struct cannot be defined in a parameter list"
        help = "define it above the function"
        yield subject.bundle.diagnostic_at(item, offset, Code.FUNCTION_HEADER, message, help=help)
