"""Names that are used without a declaration, or that cannot be declared."""

from glslpack.diagnostics import Code
from glslpack.semantics.checker.context import USE_300, CheckContext, Findings
from glslpack.semantics.checker.faults import Finding
from glslpack.semantics.library import availability
from glslpack.syntax import tree

MAX_NAME = 1024

_Declaring = tree.Declarator | tree.Function | tree.TypeName | tree.InterfaceBlock
_STAGES = {"vert": "vertex", "frag": "fragment"}


def undeclared(node: tree.Name | tree.Call | tree.TypeName, context: CheckContext) -> Finding:
    """The error for a name that means nothing here, which says where else it would."""
    name, library = node.name, context.library
    message = f"'{name}' is not declared"
    lacking = min((each - library.facts for each in availability(name)), key=len, default=None)
    if lacking is None and name in library.keywords:
        return _reserved(node, context)
    if lacking and lacking <= _STAGES.keys():
        message = f"'{name}' exists only in {_STAGES[min(lacking)]} shaders"
    elif lacking and all(each.startswith("GL_") for each in lacking):
        message = f"'{name}' needs the extension {min(lacking)}"
    return Finding(node, Code.UNDECLARED, message, symbol=name)


def _reserved(node: tree.Name | tree.Call | _Declaring, context: CheckContext) -> Finding:
    kind = "type" if node.name in context.library.types else "reserved word"
    message = f"'{node.name}' is a {kind}, and cannot be a name"
    return Finding(node, Code.RESERVED_WORD, message, "choose another name", node.name)


def variable_name(node: tree.Name, context: CheckContext) -> Findings:
    symbol, name = context.symbol_of(node), node.name
    kind = symbol.kind if symbol else "function" if name in context.library.functions else None
    if kind == "function":
        message = f"'{name}' is a function, and a value is needed"
        yield Finding(node, Code.TYPE_MISMATCH, message, f"call it, as {name}(...)", name)
    elif kind in ("struct", "block") or name in context.library.types:
        message = f"'{name}' is a type, and a value is needed"
        yield Finding(node, Code.SYNTAX, message, f"make a value of it with {name}(...)", name)
    elif symbol is None and not _lacks_type(context.parent):
        yield undeclared(node, context)


def _lacks_type(node: tree.Node | None) -> bool:
    """Whether this is a declaration such as `uniform x;`."""
    return isinstance(node, tree.Requalify) and node.qualifiers != ("invariant",)


def type_name(node: tree.TypeName, context: CheckContext) -> Findings:
    if node.members is not None:
        yield from declared_name(node, context)
    elif not (found := context.binder.meanings(node)):
        if node.name not in context.library.types:
            yield undeclared(node, context)
    elif found[0].kind != "struct":
        message = f"'{node.name}' is a {found[0].kind}, and a type is needed"
        help = "look for a missing operator or ';' after it"
        yield Finding(node, Code.SYNTAX, message, help, node.name)


def declared_name(node: _Declaring, context: CheckContext) -> Findings:
    """A name that is GLSL's own, or is taken in this scope."""
    name, symbol = node.name, context.symbol_of(node)
    if name in context.library.keywords:
        yield _reserved(node, context)
    if name.startswith("gl_") and not is_redeclarable(name, context):
        message = f"'{name}': names that start with 'gl_' are reserved"
        yield Finding(node, Code.RESERVED_NAME, message, "rename it", name)
    if len(name) > MAX_NAME:
        message = f"WebGL allows names of at most {MAX_NAME} characters"
        yield Finding(node, Code.WEBGL_LIMIT, message, "shorten it")
    earlier = symbol and context.binder.clashes.get(symbol)
    if earlier and not (isinstance(node, tree.Function) and earlier.kind == "function"):
        message, help = f"'{name}' is already defined", "rename or remove one of the two"
        yield Finding(node, Code.REDEFINED, message, help, name, earlier=earlier)


def is_redeclarable(name: str, context: CheckContext) -> bool:
    """Whether an extension lets the shader declare this built-in variable again."""
    if name == "gl_FragDepth":
        return "GL_EXT_conservative_depth" in context.library.extensions and context.stage == "frag"
    return name in ("gl_ClipDistance", "gl_CullDistance") and name in context.library.variables


def needs_300(at: tree.Node | tuple[int, int], what: str, help: str = "") -> Finding:
    """The error for something that ES 1.00 lacks."""
    help = f"{help}, or {USE_300}" if help else USE_300
    return Finding(at, Code.WRONG_VERSION, f"ES 1.00 has no {what}", help)
