"""Names that are used without a declaration, or that cannot be declared."""

from glslpack.diagnostics import Code
from glslpack.semantics.builtins import builtin_type, conditions_of, is_reserved_by_webgl, words
from glslpack.semantics.checks.context import CheckContext, Faults, Place, UnitFaults, first_defined
from glslpack.semantics.resolved import ResolvedUnit
from glslpack.syntax import tree
from glslpack.syntax.faults import Fault, Location
from glslpack.syntax.language import STAGE_NAMES
from glslpack.syntax.macros import BUILTIN_MACROS

_LONGEST_NAMES = {"webgl1": 256, "webgl2": 1024}

_Declaring = tree.Declarator | tree.Function | tree.TypeName | tree.InterfaceBlock


def undeclared(node: tree.Name | tree.Call | tree.TypeName, context: CheckContext) -> Fault[Place]:
    """The error for an undeclared name. It says which stage or extension would have the name."""
    name, profile = node.name, context.library.profile
    if name in context.library.keywords:
        return reserved_word(node, name, context)
    conditions, message = conditions_of(name), f"'{name}' is not declared"
    for extension in sorted(words("extensions"), reverse=True):
        if any(map(profile._replace(extensions=frozenset({extension})).meets, conditions)):
            message = f"'{name}' needs the extension {extension}"
    for stage in ("vert", "frag"):
        if any(map(profile._replace(stage=stage).meets, conditions)):
            message = f"'{name}' exists only in {STAGE_NAMES[stage]} shaders"
    return Fault(node, Code.UNDECLARED, message, symbol=name)


def reserved_word(at: Place, name: str, context: CheckContext) -> Fault[Place]:
    """The error for a type or a reserved word that stands as a name."""
    message = f"'{name}' is a reserved word, and cannot be a name"
    if name in context.library.types:
        message = f"'{name}' is a type, and cannot be a name"
    elif builtin_type(name):
        message = f"'{name}' is a reserved word in WebGL"
    return Fault(at, Code.RESERVED_WORD, message, "choose another name", name)


def variable_name(node: tree.Name, context: CheckContext) -> Faults:
    symbol, name = context.symbol_of(node), node.name
    kind = symbol.kind if symbol else "function" if name in context.library.functions else None
    if kind == "function":
        message = f"'{name}' is a function, and a value is needed"
        yield Fault(node, Code.TYPE_MISMATCH, message, f"call it, as {name}(...)", name)
    elif kind in ("struct", "block") or name in context.library.types:
        message = f"'{name}' is a type, and a value is needed"
        yield Fault(node, Code.SYNTAX, message, f"make a value of it with {name}(...)", name)
    elif symbol is None and not _lacks_type(context.parent):
        yield undeclared(node, context)


def _lacks_type(node: tree.Node | None) -> bool:
    """Whether this is a declaration such as `uniform x;`."""
    return isinstance(node, tree.Requalify) and node.qualifiers != ("invariant",)


def type_name(node: tree.TypeName, context: CheckContext) -> Faults:
    if node.members is not None:
        yield from declared_name(node, context)
    elif not (meanings := context.meanings(node)):
        if node.name not in context.library.types:
            yield undeclared(node, context)
    elif meanings[0].kind != "struct":
        message = f"'{node.name}' is a {meanings[0].kind}, and a type is needed"
        help = "look for a missing operator or ';' after it"
        yield Fault(node, Code.SYNTAX, message, help, node.name)


def declared_name(node: _Declaring, context: CheckContext) -> Faults:
    """Reports a declared name that GLSL reserves, or that is already taken in this scope."""
    name, symbol = node.name, context.symbol_of(node)
    if name in context.library.keywords:
        yield reserved_word(node, name, context)
    if name.startswith("gl_") and not is_redeclarable(name, context):
        message = f"'{name}': names that start with 'gl_' are reserved"
        yield Fault(node, Code.RESERVED_NAME, message, "rename it", name)
    earlier = symbol and context.analysis.clashes.get(symbol)
    if earlier and not (isinstance(node, tree.Function) and earlier.kind == "function"):
        message, help = f"'{name}' is already defined", "rename or remove one of the two"
        yield Fault(node, Code.REDEFINED, message, help, name, related=first_defined(earlier))


def is_redeclarable(name: str, context: CheckContext) -> bool:
    """Whether an extension lets the shader declare this built-in variable again."""
    if name == "gl_FragDepth":
        extensions = context.library.profile.extensions
        return "GL_EXT_conservative_depth" in extensions and context.stage == "frag"
    return name in ("gl_ClipDistance", "gl_CullDistance") and name in context.library.variables


def hidden_parameter(node: tree.Variables, context: CheckContext) -> Faults:
    """Reports a variable with a parameter's name, which glslang allows in ES 1.00."""
    for declarator in node.declarators:
        symbol = context.symbol_of(declarator)
        earlier = symbol and symbol.kind == "variable" and context.analysis.clashes.get(symbol)
        if earlier and earlier.kind == "parameter":
            message = f"'{earlier.name}' is already a parameter of this function"
            yield Fault(declarator, Code.REDEFINED, message, "rename one of the two", earlier.name)


def reserved_names(shader: ResolvedUnit) -> UnitFaults:
    """Reports each name that WebGL reserves, at its first use."""
    joined = " ".join(shader.unit.names)
    names = shader.unit.names - BUILTIN_MACROS if "webgl_" in joined or "__" in joined else ()
    for name in sorted(filter(is_reserved_by_webgl, names)):
        if "__" not in name:
            message = f"'{name}': names that start with 'webgl_' or '_webgl_' are reserved"
            yield Fault(_first_use(name, shader), Code.RESERVED_NAME, message, "rename it", name)
        else:
            message = f"'{name}': names that contain '__' are reserved"
            plain = "".join(c for i, c in enumerate(name) if not name.startswith("__", i))
            help = f"rename it, for example to '{plain}'"
            if name.startswith("__") and name.endswith("__"):
                help += "\nif your code replaces it, list this file under `exclude` in the config"
            yield Fault(_first_use(name, shader), Code.RESERVED_NAME, message, help, name)


def long_names(shader: ResolvedUnit) -> UnitFaults:
    unit, target = shader.unit, shader.profiles.first.target
    longest = _LONGEST_NAMES[target]
    api = "WebGL 1" if target == "webgl1" else "WebGL"
    message = f"{api} allows names of at most {longest} characters"
    for name in sorted([name for name in unit.names if len(name) > longest]):
        yield Fault(_first_use(name, shader), Code.WEBGL_LIMIT, message, "shorten it", name)
    for directive, line in unit.directives:
        names = directive.names if len(directive.argument) > longest else ()
        if len(name := max(names, key=len, default="")) > longest:
            at = Location(line, directive.extent_of(name))
            yield Fault(at, Code.WEBGL_LIMIT, message, "shorten it")


def _first_use(name: str, shader: ResolvedUnit) -> Location:
    return shader.unit.items_with(name)[0].find(name)[0]
