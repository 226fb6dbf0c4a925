"""Overrides of macros. They apply while pasting, because they decide which includes are read."""

from collections.abc import Iterable, Sequence

from glslpack.diagnostics import GlslpackError
from glslpack.link.bundle import Bundle, Placed, generated
from glslpack.link.constants import split_definition
from glslpack.link.overrides import AppliedOverride, Override
from glslpack.semantics.builtins import is_reserved
from glslpack.semantics.free_names import free_names
from glslpack.semantics.resolver import analyse
from glslpack.semantics.values import (
    BadValueError,
    as_operand,
    is_float_arithmetic,
    type_of,
    typed_value,
    with_floats,
)
from glslpack.source.files import Inclusion
from glslpack.syntax.macros import parse_macro
from glslpack.syntax.outline import CONDITIONALS, Directive
from glslpack.syntax.preprocessor import Preprocessor
from glslpack.syntax.tokens import COMMENT


class MacroOverrides:
    """Applies overrides to the `#define` lines of one expansion of an entry."""

    def __init__(self, overrides: Iterable[Override], injected: Sequence[str] = ()) -> None:
        """`injected` holds the arguments of the `#define` lines that go after `#version`."""
        self._by_name = {each.name: each for each in overrides}
        self._injected = injected
        self.closed = frozenset(self._by_name)
        self.found: set[str] = set()
        """The names whose `#define` has been met."""
        self.applied: list[AppliedOverride] = []

    def injections(self, entry: Inclusion) -> list[Placed]:
        """The `#define` lines for the macros that the source does not define itself."""
        text = "".join(f"#define {argument}\n" for argument in self._injected)
        return generated(text, entry) if text else []

    def rewrite(self, define: Directive, part: Placed, state: Preprocessor) -> Placed | None:
        """A `#define` as the overrides want it, or None to drop it. Raises GlslpackError."""
        override = self._by_name.get(define.subject)
        if override is None or not state.live:
            return part
        self.found.add(override.name)
        if override.value is None:
            # Under "#ifndef NAME" it is the default that -U asks for.
            tests = (test for each in state.conditionals for test in each.tests)
            return part if any(override.name in test.names for test in tests) else None
        parameters, body = split_definition(define)
        parameters = override.parameters or parameters
        start, end = define.extent_of(override.name)
        try:
            body = _body(override.value, None if parameters else body)
        except BadValueError as error:
            refusal = override.refusal(error, part.inclusion, part.span((start, end)))
            raise GlslpackError(refusal) from None
        text = define.text
        self.applied.append(AppliedOverride(override, part.span((end, len(text) - 1))))
        indent = len(text) - len(text.lstrip(" \t"))
        rest = parameters + "".join(f" {word}" for word in (body, *COMMENT.findall(text)) if word)
        head = f"#define {override.name}"
        return part.edited([(indent, end, head), (end, len(text) - 1, rest)])


def _body(value: str, old_body: str | None) -> str:
    if not value:
        return ""
    wanted = type_of(old_body, {}) if old_body else None
    if wanted is None and old_body and is_float_arithmetic(old_body):
        value = with_floats(value, {})
    return as_operand(typed_value(value, wanted, {}))


def macros_to_inject(bundle: Bundle, overrides: Sequence[Override]) -> list[str]:
    """Definitions for the names that the shader tests or uses, but does not get from its source."""
    # Conditions go first: they can bring in chunks that declare the other names.
    tested = {name for test, _ in bundle.directives(*CONDITIONALS) for name in test.names}
    first = [each for each in overrides if each.name in tested]
    return _definitions(bundle, first) or _definitions(bundle, overrides)


def _definitions(bundle: Bundle, overrides: Iterable[Override]) -> list[str]:
    arguments = []
    for override in overrides:
        name = override.name
        if override.value is None or name in bundle.unit.definers or is_reserved(name):
            continue
        if any(d.name == "define" and d.subject == name for d, _ in bundle.unit.directives):
            continue
        # Defined only under a condition that is off by default: the two must be the same.
        defines = [
            d for d, part in bundle.directives("define") if d.subject == name and part.is_live
        ]
        if defines:
            arguments.append(defines[0].argument)
        elif _is_read_by_directive(bundle, name) or _is_used_undeclared(bundle, name):
            try:
                arguments.append(
                    f"{name}{override.parameters} {_body(override.value, None)}".strip()
                )
            except BadValueError as error:
                raise GlslpackError(override.refusal(error, bundle.entry, 1)) from None
    return arguments


def _is_read_by_directive(bundle: Bundle, name: str) -> bool:
    for each, _ in bundle.directives():
        if name not in each.names:
            continue
        if each.name in CONDITIONALS:
            return True
        macro = parse_macro(each.argument) if each.name == "define" else None
        if macro and name in macro.body and name not in (macro.parameters or ()):
            return not bundle.declares(name)
    return False


def _is_used_undeclared(bundle: Bundle, name: str) -> bool:
    if name not in bundle.code_names:
        return False
    unit = bundle.unit
    users = [item for item in unit.items if name in item.declaration.names]
    analysis = analyse(unit, users)
    trees = analysis.trees
    if users and len(trees) == len(users):
        return any(name in free_names(node, unit.version, analysis) for node in trees.values())
    return not bundle.declares(name)
