"""Links an entry: expands its includes, repairs their order, and applies the overrides."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from glslpack.diagnostics import Diagnostic, GlslpackError, has_errors
from glslpack.link.bundle import Bundle, generated
from glslpack.link.extensions import hoist_extensions
from glslpack.link.includes import HostRules, IncludeExpander
from glslpack.link.macro_overrides import MacroOverrides, macros_to_inject
from glslpack.link.modules.table import MACRO
from glslpack.link.order import unmet_needs
from glslpack.link.overrides import AppliedOverride, Override
from glslpack.link.templates import Instance
from glslpack.source.files import Source
from glslpack.source.resolver import IncludeResolver
from glslpack.syntax.outline import Directive
from glslpack.syntax.tokens import NAME

if TYPE_CHECKING:
    from glslpack.semantics.global_types import GlobalTypes

# One round nearly always settles the order; more are needed when a move uncovers new uses.
_MAX_ROUNDS = 10
_NO_HOST = HostRules()

# For each include, those in its run that must come before it.
_Needs = dict[Directive, set[Directive]]


class Linked(NamedTuple):
    """The result of linking one entry."""

    bundle: Bundle
    diagnostics: list[Diagnostic]
    settable: frozenset[str]
    """The names that an override can set in this entry; empty if there are no overrides."""
    applied: tuple[AppliedOverride, ...]


class _Expansion(NamedTuple):
    """One expansion of an entry."""

    bundle: Bundle
    as_written: Bundle
    """The bundle before the names in modules were made unique."""
    expander: IncludeExpander


def link(
    source: Source,
    stage: str,
    resolver: IncludeResolver,
    overrides: Sequence[Override] = (),
    host: HostRules = _NO_HOST,
) -> Linked:
    """Makes an entry's bundle.

    The entry is expanded again whenever an expansion shows that a macro must be injected, that an
    override needs the types of globals, or that includes must change places.
    """
    needs: _Needs = {}
    repeats: dict[Instance, Instance] = {}
    injected: list[str] = []
    types: GlobalTypes | None = None

    def expand_once() -> _Expansion:
        macros = MacroOverrides(overrides, injected, types)
        expander = IncludeExpander(resolver, macros, needs, repeats, host)
        as_written = expander.expand(source, stage)
        bundle, faults = _with_module_names(as_written, expander)
        expander.diagnostics += [] if has_errors(expander.diagnostics) else faults
        return _Expansion(bundle, as_written, expander)

    def expand() -> _Expansion:
        while (expansion := expand_once()).expander.templates.reject_repeats(expansion.bundle):
            pass
        return expansion

    for _ in range(_MAX_ROUNDS):
        bundle, as_written, expander = expansion = expand()
        diagnostics = expander.diagnostics
        if expander.modules.is_used and _lacks_glslify_macro(bundle):
            injected.append(f"{MACRO} 1")
            continue
        try:
            if overrides and (more := macros_to_inject(bundle, overrides)):
                injected += more
                continue
        except GlslpackError as error:
            diagnostics += error.diagnostics
        if expander.macros.needs_types and not types:
            types = _global_types(as_written)
        elif has_errors(diagnostics) or not _learn_needs(bundle, needs):
            break
    if expander.has_open_code and not has_errors(diagnostics):
        bundle, as_written, expander = _with_branches_in_order(expansion, needs, expand)
    linked = Linked(bundle, diagnostics, frozenset(), ())
    if overrides:
        linked = _overridden(linked, as_written, expander, overrides, injected)
    if has_errors(diagnostics):
        return linked
    return linked._replace(bundle=_keep_line_numbers(hoist_extensions(linked.bundle)))


# Few builds have overrides, modules or a change of order, so their code is imported late.


def _global_types(bundle: Bundle) -> "GlobalTypes":
    from glslpack.semantics.global_types import GlobalTypes

    return GlobalTypes(bundle.unit)


def _overridden(
    linked: Linked,
    as_written: Bundle,
    expander: IncludeExpander,
    overrides: Sequence[Override],
    injected: Sequence[str],
) -> Linked:
    """The result with its constants overridden, and with `settable` and `applied` filled in."""
    from glslpack.link.constants import override_constants, settable_names

    injected_names = {NAME.findall(argument)[0] for argument in injected}
    settable = settable_names(as_written) | injected_names | expander.macros.found
    overridden, applied, refusals = override_constants(as_written, overrides)
    bundle = _with_module_names(overridden, expander)[0] if applied else linked.bundle
    applied += expander.macros.applied
    applied += [AppliedOverride(o) for o in overrides if o.name in injected_names]
    return Linked(bundle, linked.diagnostics + refusals, settable, tuple(applied))


def _with_module_names(
    bundle: Bundle, expander: IncludeExpander
) -> tuple[Bundle, list[Diagnostic]]:
    if not (expander.modules.instances and bundle.parts):
        return bundle, []
    from glslpack.link.modules.renaming import with_module_names

    return with_module_names(bundle, expander.modules, expander.macro_owners)


def _lacks_glslify_macro(bundle: Bundle) -> bool:
    """Whether the shader mentions `GLSLIFY`, and neither a `#define` nor an override sets it."""
    return MACRO not in bundle.defined_macros | bundle.closed_macros and bundle.mentions(MACRO)


def _with_branches_in_order(
    expansion: _Expansion, needs: _Needs, expand: Callable[[], _Expansion]
) -> _Expansion:
    """Repairs an order that is wrong only when a host injects a macro, if that is safe.

    The shader is valid as it stands, so the new order must compile the same code by default.
    """
    moved = expansion
    for _ in range(_MAX_ROUNDS):
        if not _learn_needs(moved.bundle.with_all_branches(), needs):
            break
        moved = expand()
        if has_errors(moved.expander.diagnostics):
            return expansion
    if moved is expansion:
        return expansion
    from glslpack.link.equivalence import differs_only_in_order

    if not differs_only_in_order(expansion.bundle, moved.bundle):
        return expansion
    return expansion if unmet_needs(moved.bundle) else moved


def _learn_needs(bundle: Bundle, needs: _Needs) -> bool:
    """Adds the bundle's unmet needs to `needs`, and returns whether any is new."""
    has_new = False
    for user, definer in unmet_needs(bundle):
        has_new |= definer not in needs.setdefault(user, set())
        needs[user].add(definer)
    return has_new


def _keep_line_numbers(bundle: Bundle) -> Bundle:
    """Gives `__LINE__` its value back where lines were added to an entry without includes."""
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
