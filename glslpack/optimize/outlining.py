"""What each part provides and uses, going by its names alone."""

from collections.abc import Set

from glslpack.optimize.parts import Part
from glslpack.semantics.builtins import PRECISIONS
from glslpack.semantics.reflection import STORAGE_QUALIFIERS
from glslpack.semantics.types import builtin_type
from glslpack.syntax.declarations import Declaration, split_declarations
from glslpack.syntax.macros import parse_macro
from glslpack.syntax.outline import CONDITIONALS
from glslpack.syntax.tokens import NAME, names_in

OUTSIDE_QUALIFIERS = STORAGE_QUALIFIERS | {"shared", "layout", "patch", "invariant", "subroutine"}


def outline_part(part: Part, macro_names: Set[str]) -> None:
    part.provides, part.uses, part.is_root = set(), set(part.names), False
    if part.expanded is not None:
        declarations = [d for d in split_declarations(part.expanded) if d.text.strip() != ";"]
        part.uses.update(names_in(part.expanded))
        part.is_root = not all(map(_is_removable, declarations))
        part.provides.update(name for each in declarations for name in each.defines)
    elif declaration := sole_declaration(part, macro_names):
        part.is_root = not _is_removable(declaration)
        part.provides.update(declaration.defines)
    else:
        part.is_root = bool(part.code)
    for directive in part.directives:
        if directive.name in ("define", "undef"):
            part.provides.add(directive.subject)
        elif directive.name not in CONDITIONALS:
            part.is_root = True
    if not part.code and (macro := parse_macro(part.directives[0].argument)):
        part.uses.difference_update(macro.parameters or () if part.provides else ())


def sole_declaration(part: Part, macro_names: Set[str]) -> Declaration | None:
    """The declaration that an opaque part is, unless macros or branches could make it another."""
    declarations = () if part.is_irregular else split_declarations(part.code)
    if len(declarations) != 1:
        return None
    declaration = declarations[0]
    if not declaration.defines or not macro_names.isdisjoint(declaration.defines):
        return None
    opening = NAME.findall(getattr(part.pieces[0], "plain", ""))
    if declaration.defines[0] not in opening:
        return None
    before = [w for w in opening[: opening.index(declaration.defines[0])] if w not in PRECISIONS]
    if declaration.function:
        return declaration if len(before) == 1 else None
    # A macro in front of a variable could stand for "uniform".
    is_plain = before and (before[0] in {"const", "struct"} | OUTSIDE_QUALIFIERS)
    return declaration if is_plain or (before and builtin_type(before[0])) else None


def _is_removable(declaration: Declaration) -> bool:
    if declaration.function:
        return "subroutine" not in declaration.names
    if not declaration.defines or not declaration.names.isdisjoint(OUTSIDE_QUALIFIERS):
        return False
    # An initialiser runs even if nothing reads the variable.
    initialiser = declaration.text.partition("=")[2]
    return "const" in declaration.names or not any(
        sign in initialiser for sign in ("(", "++", "--", "=")
    )
