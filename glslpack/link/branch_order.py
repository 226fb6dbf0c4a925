"""Looks for includes that are out of order only when a host injects a macro."""

from collections import Counter

from glslpack.link.bundle import Bundle
from glslpack.syntax.outline import CONDITIONALS, Directive, Text


def with_all_branches(bundle: Bundle) -> Bundle:
    """Line for line, as if every branch that can be taken were."""
    return bundle.with_parts(
        part
        if part.is_live and getattr(part.piece, "name", "") not in CONDITIONALS
        else part._replace(piece=Text("\n" * part.piece.text.count("\n"), part.piece.line))
        for part in bundle.parts
    )


def differs_only_in_order(first: Bundle, second: Bundle) -> bool:
    """Whether the same code is compiled, and every condition sees the same macros."""
    return _contents(first) == _contents(second)


def _contents(bundle: Bundle) -> Counter[object]:
    contents: Counter[object] = Counter(item.declaration.text.strip() for item in bundle.unit.items)
    definitions: dict[str, tuple[Directive, ...]] = {}
    for directive, part in bundle.directives():
        if not part.is_live or part.is_generated:
            continue
        if directive.name in ("define", "undef"):
            definitions[directive.subject] = (*definitions.get(directive.subject, ()), directive)
        elif directive.name in CONDITIONALS:
            seen = (each.text for name in directive.names for each in definitions.get(name, ()))
            contents[directive, frozenset(seen)] = 1
    return contents
