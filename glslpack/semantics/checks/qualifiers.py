"""Which qualifiers may stand where, and in which order."""

import itertools

from glslpack.diagnostics import Code
from glslpack.semantics.checks.context import USE_300, CheckContext, Faults, Place
from glslpack.semantics.checks.declarations import site_of
from glslpack.semantics.spellings import modern_spellings
from glslpack.syntax import tree
from glslpack.syntax.faults import Edit, Fault
from glslpack.syntax.language import ES_100, ES_300
from glslpack.syntax.qualifiers import CONDITIONS, PRECISIONS, QUALIFIERS, of_kind

Qualified = tree.Variables | tree.Function | tree.InterfaceBlock | tree.Requalify

INTERPOLATIONS = frozenset(of_kind("interpolation", "auxiliary"))

# A declaration takes one word of each kind, in this order.
_KINDS = ("invariance", "interpolation", "auxiliary", "storage", "precision")
_RANKS = {word: _KINDS.index(QUALIFIERS[word]) for word in of_kind(*_KINDS)}
_PARAMETER_RANKS = _RANKS | {"const": 0}
# For each site of a declaration: its name in messages, and the qualifiers that it takes.
_SITES = {
    "global": ("a global variable", {*_RANKS, "layout"} - {"inout"}),
    "local": ("a local variable", {"const", *PRECISIONS}),
    "parameter": ("a parameter", {"const", "in", "out", "inout", *PRECISIONS}),
    "member": ("a struct's member", {*PRECISIONS}),
    "uniform": ("a block's member", {"uniform", "layout", *PRECISIONS}),
    "Function": ("a function", {*PRECISIONS}),
    "InterfaceBlock": ("a block", {"uniform", "layout", *PRECISIONS}),
    "Requalify": ("a statement without a type", {"invariant", "layout", "uniform", "in"}),
}


def words_of(node: Qualified) -> list[str]:
    """The qualifiers, with "layout" for each `layout(...)`."""
    return [qualifier.partition("(")[0] for qualifier in node.qualifiers]


def misplaced(
    word: str, node: Qualified, context: CheckContext, message: str, help: str
) -> Fault[Place]:
    """An error at one of a declaration's qualifiers."""
    return Fault(context.find(word, node.extent), Code.QUALIFIER, message, help, word)


def qualifiers(node: Qualified, context: CheckContext) -> Faults:
    if not (words := words_of(node)):
        return
    site = site_of(node, context) if isinstance(node, tree.Variables) else type(node).__name__
    called, allowed = _SITES[site]
    for word in words:
        is_storage = word in ("in", "out") and site == "global"
        if word not in context.library.qualifiers or (is_storage and context.version == ES_100):
            yield _from_other_version(word, node, context)
        if word not in allowed:
            message = f"{called} cannot be '{word}'"
            help = "move it to the top level" if site == "local" else "remove this word"
            yield misplaced(word, node, context, message, help)
    for before, word in itertools.pairwise(words):
        if word == "layout" and before in ("in", "out", "uniform", "layout"):
            message = "a declaration has one layout(...), before 'in', 'out' or 'uniform'"
            at = context.find(word, (context.find(before, node.extent)[1], node.extent[1]))
            yield Fault(
                at, Code.QUALIFIER, message, "put all of it in one layout(...) at the start"
            )
    ranks = _PARAMETER_RANKS if site == "parameter" else _RANKS
    for first, second in itertools.pairwise(word for word in words if word in ranks):
        if ranks[first] == ranks[second]:
            message = f"a declaration cannot be both '{first}' and '{second}'"
            message = f"'{first}' stands twice" if first == second else message
            yield misplaced(second, node, context, message, "remove one of the two")
        if ranks[first] > ranks[second]:
            message = f"'{second}' must come before '{first}'"
            yield misplaced(second, node, context, message, "swap them")


def _from_other_version(word: str, node: Qualified, context: CheckContext) -> Fault[Place]:
    at, is_vertex = context.find(word, node.extent), context.stage == "vert"
    modern = modern_spellings(context.stage)
    version = "ES 1.00" if context.version == ES_100 else "ES 3.00"
    message, help, edit = f"{version} has no '{word}'", "remove it", None
    if word in modern:
        help = f"write '{modern[word]}'"
        edit = Edit(f"{help} for '{word}'", at, modern[word])
    elif word in ("in", "out"):
        message = f"in ES 1.00 only a parameter can be '{word}'"
        older = "attribute" if (word, is_vertex) == ("in", True) else "varying"
        older = "to gl_FragColor" if (word, is_vertex) == ("out", False) else f"'{older}'"
        help = f"write {older}, or {USE_300}"
    elif context.library.profile._replace(version=ES_300).meets(CONDITIONS[word]):
        help = f"remove it, or {USE_300}"
    return Fault(at, Code.WRONG_VERSION, message, help, word, edit=edit)


def written_parameter(node: tree.Variables, context: CheckContext) -> Faults:
    word = next((name for name in node.qualifiers if name in ("out", "inout")), None)
    if word and isinstance(context.parent, tree.Function):
        if "const" in node.qualifiers:
            message = f"a 'const' parameter cannot be '{word}'"
            yield misplaced(word, node, context, message, "remove one of the two")
        if (type := context.type_of(node.type)) and type.is_sampler:
            message = f"a sampler cannot be '{word}'"
            yield misplaced(word, node, context, message, "remove this word")
