"""Links an entry: paste, inject, reorder, hoist and override."""

from collections.abc import Sequence
from typing import NamedTuple

from glslpack.diagnostics import Diagnostic, GlslpackError, has_errors
from glslpack.link.bundle import Bundle, generated
from glslpack.link.constants import override_constants, settable_names
from glslpack.link.extensions import hoist_extensions
from glslpack.link.finder import Finder
from glslpack.link.macro_overrides import MacroOverrides, macros_to_inject
from glslpack.link.order import unmet_needs
from glslpack.link.overrides import Override
from glslpack.link.paste import Paster
from glslpack.link.sources import Source
from glslpack.syntax.outline import Directive
from glslpack.syntax.tokens import NAME

# One round nearly always settles the order; more are needed when a move uncovers new uses.
_MAX_ROUNDS = 10


class Linked(NamedTuple):
    bundle: Bundle
    diagnostics: list[Diagnostic]
    settable: frozenset[str]
    """The names that an override can set in this entry; empty if there are no overrides."""


def link(
    source: Source,
    stage: str,
    finder: Finder,
    overrides: Sequence[Override] = (),
    *,
    keep_angle_includes: bool = False,
) -> Linked:
    needs: dict[Directive, set[Directive]] = {}
    injected: list[str] = []
    for _ in range(_MAX_ROUNDS):
        paster = Paster(finder, MacroOverrides(overrides, injected), needs, keep_angle_includes)
        bundle, diagnostics = paster.paste_entry(source, stage), paster.diagnostics
        try:
            if more := macros_to_inject(bundle, overrides):
                injected += more
                continue
        except GlslpackError as error:
            diagnostics += error.diagnostics
        if has_errors(diagnostics) or not _learn_needs(bundle, needs):
            break
    settable = _names_set_by(injected) | settable_names(bundle) if overrides else frozenset()
    bundle, refusals = override_constants(bundle, overrides)
    if not has_errors(diagnostics):
        bundle = _keep_line_numbers(hoist_extensions(bundle))
    return Linked(bundle, diagnostics + refusals, settable)


def _names_set_by(injected: list[str]) -> frozenset[str]:
    return frozenset(NAME.findall(argument)[0] for argument in injected)


def _learn_needs(bundle: Bundle, needs: dict[Directive, set[Directive]]) -> bool:
    is_news = False
    for user, definer in unmet_needs(bundle):
        is_news |= definer not in needs.setdefault(user, set())
        needs[user].add(definer)
    return is_news


def _keep_line_numbers(bundle: Bundle) -> Bundle:
    """Give `__LINE__` its value back where lines were added to an entry without includes."""
    if len(bundle.sources) > 1 or "__LINE__" not in bundle.entry.source.text:
        return bundle
    version = bundle.version
    parts = list(bundle.parts)
    # From this part on, every line is shifted by the same amount.
    shifts = [
        first - part.piece.line for first, part in zip(bundle.first_lines, parts, strict=True)
    ]
    start = len(parts) - 1
    while start > 0 and shifts[start - 1] == shifts[-1] and not parts[start - 1].is_generated:
        start -= 1
    if shifts[-1] == 0:
        return bundle
    number = parts[start].piece.line - (not version.es and version.number < 330)
    parts[start:start] = generated(f"#line {number}\n", bundle.entry)
    return bundle.with_parts(parts)
