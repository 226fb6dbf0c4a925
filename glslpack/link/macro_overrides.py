"""Overrides of macros. They apply while pasting, because they decide which includes are read."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from glslpack.diagnostics import GlslpackError
from glslpack.link.bundle import Bundle, BundlePart, generated
from glslpack.link.overrides import AppliedOverride, Override
from glslpack.source.files import Inclusion
from glslpack.syntax.outline import Directive
from glslpack.syntax.preprocessor import Preprocessor
from glslpack.syntax.tokens import COMMENT, names_in

# Most builds have no overrides, so the code that parses values is imported late.
if TYPE_CHECKING:
    from glslpack.semantics.global_types import GlobalTypes


class MacroOverrides:
    """Applies overrides to the `#define` lines of one expansion of an entry."""

    def __init__(
        self, overrides: Iterable[Override], injected: Sequence[str], types: "GlobalTypes | None"
    ) -> None:
        """`injected` holds the arguments of the `#define` lines that go after `#version`.

        `types` are the global types from an earlier expansion.
        """
        self._types = types
        self.needs_types = False
        """Whether a value, or the body that it replaced, has names, so that `types` are needed."""
        self._by_name = {override.name: override for override in overrides}
        self._injected = injected
        self.closed = frozenset(self._by_name)
        self.found: set[str] = set()
        """The names whose `#define` has been met."""
        self.applied: list[AppliedOverride] = []

    def injections(self, entry: Inclusion) -> list[BundlePart]:
        """The `#define` lines for the macros that the source does not define itself."""
        text = "".join(f"#define {argument}\n" for argument in self._injected)
        return generated(text, entry) if text else []

    def rewrite(
        self, define: Directive, part: BundlePart, state: Preprocessor
    ) -> BundlePart | None:
        """A `#define` as the overrides want it, or None to drop it. Raises GlslpackError."""
        override = self._by_name.get(define.subject)
        if override is None or not state.live:
            return part
        self.found.add(override.name)
        if override.value is None:
            # Under "#ifndef NAME", the `#define` is the default that -U asks for, so it stays.
            tests = (test for conditional in state.conditionals for test in conditional.tests)
            return part if any(override.name in test.names for test in tests) else None
        from glslpack.link.values import BadValueError, macro_body

        parameters, body = _split_definition(define)
        parameters = override.parameters or parameters
        start, end = define.extent_of(override.name)
        self.needs_types |= not parameters and bool(names_in(f"{body} {override.value}"))
        try:
            body = macro_body(override.value, None if parameters else body, self._types)
        except BadValueError as error:
            refusal = override.refusal(error, part.inclusion, part.span((start, end)))
            raise GlslpackError(refusal) from None
        text = define.text
        self.applied.append(AppliedOverride.to(override, part, (end, len(text) - 1)))
        indent = len(text) - len(text.lstrip(" \t"))
        rest = parameters + "".join(f" {word}" for word in (body, *COMMENT.findall(text)) if word)
        head = f"#define {override.name}"
        return part.edited([(indent, end, head), (end, len(text) - 1, rest)])


def _split_definition(define: Directive) -> tuple[str, str]:
    """A macro's parameter list, with its parentheses, and its body, both as they are written."""
    body = define.macro.text if define.macro else ""
    return define.argument.removeprefix(define.subject).removesuffix(body).strip(), body


def macros_to_inject(bundle: Bundle, overrides: Sequence[Override]) -> list[str]:
    """The argument of a `#define` for each override that the shader uses but does not define."""
    # Conditions go first: they can bring in chunks that declare the other names.
    first = [override for override in overrides if override.name in bundle.tested_names]
    return _definitions(bundle, first) or _definitions(bundle, overrides)


def _definitions(bundle: Bundle, overrides: Iterable[Override]) -> list[str]:
    from glslpack.link.constants import can_be_macro
    from glslpack.link.values import BadValueError, macro_body

    arguments = []
    for override in overrides:
        name = override.name
        if override.value is None or not can_be_macro(name):
            continue
        # A uniform under `#ifndef NAME` gives way to the macro; a constant takes the value itself.
        definers, is_tested = bundle.unit.definers.get(name, ()), name in bundle.tested_names
        is_constant = any(item.declaration.is_constant for item in definers)
        if is_constant or (definers and not is_tested) or name in bundle.unit.macros:
            continue
        # If only a branch that is off by default defines it, the injected copy must be identical.
        defines = [
            d for d, part in bundle.directives("define") if d.subject == name and part.is_live
        ]
        if defines:
            arguments.append(defines[0].argument)
        elif is_tested or _is_free_in_macro(bundle, name) or _is_used_undeclared(bundle, name):
            try:
                body = macro_body(override.value, None)
            except BadValueError as error:
                raise GlslpackError(override.refusal(error, bundle.entry, 1)) from None
            arguments.append(f"{name}{override.parameters} {body}".strip())
    return arguments


def _is_free_in_macro(bundle: Bundle, name: str) -> bool:
    """Whether a macro's body has the name, and no code declares it."""
    macros = filter(None, (define.macro for define, _ in bundle.directives("define")))
    return any(name in macro.free_tokens for macro in macros) and not bundle.declares(name)


def _is_used_undeclared(bundle: Bundle, name: str) -> bool:
    if name not in bundle.code_names:
        return False
    from glslpack.semantics.resolved import ResolvedUnit

    unit = bundle.unit
    users = unit.items_with(name)
    parsed = ResolvedUnit(unit).parsed(users).values()
    if users and len(parsed) == len(users):
        return any(name in resolved.free_names() for resolved in parsed)
    return not bundle.declares(name)
