"""Decides whether two orders of the same chunks mean the same."""

import operator
from collections import Counter
from collections.abc import Iterator, Set

from glslpack.link.bundle import Bundle
from glslpack.semantics.builtins import version_has_function
from glslpack.semantics.resolved import ResolvedUnit
from glslpack.semantics.resolver import default_precisions
from glslpack.syntax import tree
from glslpack.syntax.outline import CONDITIONALS, Directive
from glslpack.syntax.tokens import NAME
from glslpack.syntax.unit import TranslationUnit, UnitItem


def differs_only_in_order(first: Bundle, second: Bundle) -> bool:
    """Whether the same code is compiled, with the same macros, precisions and overloads."""
    if _contents(first) != _contents(second):
        return False
    pairs = [(first, second), (first.with_all_branches(), second.with_all_branches())]
    return all(_keeps_precisions(*pair) and _keeps_overloads(*pair) for pair in pairs)


def _contents(bundle: Bundle) -> Counter[object]:
    """What no order may change: the declarations, and the definitions that each condition sees."""
    contents: Counter[object] = Counter(item.declaration.text.strip() for item in bundle.unit.items)
    definitions: dict[str, tuple[Directive, ...]] = {}
    for directive, part in bundle.directives():
        if not part.is_live or part.is_generated:
            continue
        if directive.name in ("define", "undef"):
            definitions[directive.subject] = (*definitions.get(directive.subject, ()), directive)
        elif directive.name in CONDITIONALS:
            seen = (d.text for name in directive.names for d in definitions.get(name, ()))
            contents[directive, frozenset(seen)] = 1
    return contents


def _keeps_precisions(first: Bundle, second: Bundle) -> bool:
    """Whether default precisions are kept. A type may gain one, unless the host states them."""
    old, new = dict(_precisions(first.unit)), dict(_precisions(second.unit))
    keeps = operator.eq if first.has_host_precision else operator.le
    return all(keeps(old[text], new[text]) for text in old.keys() & new.keys())


def _keeps_overloads(first: Bundle, second: Bundle) -> bool:
    before, after = first.unit, second.unit
    # Only a declaration that now sees other overloads is parsed.
    seen = dict(_visible_overloads(after))
    moved = {text for text, old in _visible_overloads(before) if old != seen.get(text, old)}
    calls = dict(_calls(after, moved))
    return all(calls.get(call) == target for call, target in _calls(before, moved) if target)


def _text(item: UnitItem) -> str:
    return " ".join(item.declaration.text.split())


def _precisions(unit: TranslationUnit) -> Iterator[tuple[str, Set[tuple[str, str]]]]:
    """Each declaration, with the default precisions that can bear on it."""
    current, statements = default_precisions(unit.version, unit.stage), set(unit.precisions)
    for item in unit.items:
        if item in statements:
            words = NAME.findall(item.declaration.text)
            current[words[-1]] = words[-2:][0]
        else:
            types = item.declaration.names | {"float", "int"}
            yield _text(item), {pair for pair in current.items() if pair[0] in types}


def _visible_overloads(unit: TranslationUnit) -> Iterator[tuple[str, Set[str]]]:
    """Each declaration, with the headers above it of the functions that it names."""
    headers: dict[str, set[str]] = {}
    for item in unit.items:
        declaration = item.declaration
        yield _text(item), {h for name in declaration.names & headers.keys() for h in headers[name]}
        if declaration.function:
            headers.setdefault(declaration.function, set()).add(declaration.header.strip())


def _calls(unit: TranslationUnit, texts: Set[str]) -> Iterator[tuple[object, object]]:
    """Each call in these declarations, with the signatures that it may reach, if there are any."""
    parsed = ResolvedUnit(unit).parsed(item for item in unit.items if _text(item) in texts)
    for item, resolved in parsed.items():
        for number, call in enumerate(tree.find(resolved.nodes[0], tree.Call)):
            targets = resolved.analysis.targets_of(call)
            signatures = {tuple(str(p.type) for p in target.parameters) for target in targets}
            yield (_text(item), number), signatures or version_has_function(unit.version, call.name)
