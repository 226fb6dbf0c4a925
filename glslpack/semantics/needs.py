"""Finds, without parsing, what code needs from the code around it."""

from collections.abc import Collection

from glslpack.semantics.builtins import is_reserved
from glslpack.syntax.language import ES_100
from glslpack.syntax.qualifiers import PRECISIONS
from glslpack.syntax.scopes import global_uses
from glslpack.syntax.unit import TranslationUnit


def used_globals(code: str) -> set[str]:
    """The global names that comment-free code uses, other than GLSL's own."""
    return {name for name in global_uses(code) if not is_reserved(name)}


def missing_names(unit: TranslationUnit, entry_points: Collection[str]) -> set[str]:
    """What a shader uses but does not define: names, bodies, an entry point or "precision"."""
    declarations = [item.declaration for item in unit.items]
    used = {name for declaration in declarations for name in used_globals(declaration.text)}
    has_body = {declaration.function for declaration in declarations if declaration.has_body}
    missing = used - unit.definers.keys()
    missing |= (used & unit.prototyped) - has_body
    missing |= {step.fault.at for step in unit.pieces if step.fault and unit.version.es}
    if has_body.isdisjoint(entry_points):
        missing.update(entry_points)
    is_imprecise = unit.version == ES_100 and unit.stage == "frag" and "main" in has_body
    return (
        missing | {"precision"} if is_imprecise and unit.names.isdisjoint(PRECISIONS) else missing
    )
