"""Overrides of macros. They apply while pasting, because they decide which includes are read."""

from collections.abc import Iterable, Sequence

from glslpack.link.bundle import Bundle, Placed, generated
from glslpack.link.constants import DEFINITION
from glslpack.link.overrides import Override
from glslpack.semantics.builtins import is_reserved
from glslpack.semantics.values import (
    BadValueError,
    as_operand,
    is_float_arithmetic,
    type_of,
    typed_value,
    with_floats,
)
from glslpack.source.files import Inclusion
from glslpack.syntax.free_names import free_names
from glslpack.syntax.macros import parse_macro
from glslpack.syntax.outline import CONDITIONALS, Directive, directive
from glslpack.syntax.preprocessor import Preprocessor
from glslpack.syntax.tokens import COMMENT


class MacroOverrides:
    def __init__(self, overrides: Iterable[Override], injected: Sequence[str] = ()) -> None:
        """`injected` holds the arguments of the `#define` lines that go after `#version`."""
        self._by_name = {each.name: each for each in overrides}
        self._injected = injected
        self.closed = frozenset(self._by_name)
        self.found: set[str] = set()
        """The names whose `#define` has been met."""

    def injections(self, entry: Inclusion) -> list[Placed]:
        text = "".join(f"#define {argument}\n" for argument in self._injected)
        return generated(text, entry) if text else []

    def rewrite(self, define: Directive, at: Inclusion, state: Preprocessor) -> Directive | None:
        """The `#define` as the overrides want it, or None to drop it. Raises GlslpackError."""
        override = self._by_name.get(define.subject)
        match = DEFINITION.fullmatch(define.argument)
        if override is None or match is None or not state.live:
            return define
        self.found.add(override.name)
        if override.value is None:
            # Under "#ifndef NAME" it is the default that -U asks for.
            tests = (test for each in state.conditionals for test in each.tests)
            return define if any(override.name in test.names for test in tests) else None
        parameters = override.parameters or match[2] or ""
        try:
            body = _body(override.value, None if parameters else match[3])
        except BadValueError as error:
            raise override.refusal(error, at, define.line) from None
        comments = " ".join(COMMENT.findall(define.text))
        indent = define.text[: len(define.text) - len(define.text.lstrip(" \t"))]
        words = ["#define", override.name + parameters, body, comments]
        text = indent + " ".join(filter(None, words))
        return directive(text + "\n", define.line)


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
                raise override.refusal(error, bundle.entry, 1) from None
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
    trees = unit.resolve(users)
    if users and len(trees) == len(users):
        return any(name in free_names(node, unit.version) for node in trees.values())
    return not bundle.declares(name)
