"""What a shader exchanges with its host: uniforms, blocks, inputs and outputs."""

import itertools
import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from glslpack.diagnostics import Code, failure
from glslpack.semantics.analysis import Analysis
from glslpack.semantics.resolver import analyse
from glslpack.semantics.types import Type, builtin_type
from glslpack.syntax import tree
from glslpack.syntax.tokens import integer_value, split_at_commas
from glslpack.syntax.unit import Item, TranslationUnit

STORAGE_QUALIFIERS = frozenset({"uniform", "buffer", "in", "out", "attribute", "varying"})
MAX_ELEMENTS = 65536

_LAYOUT = re.compile(r"\blayout\s*\(((?:[^()]|\([^()]*\))*)\)")


class LayoutQualifier(NamedTuple):
    """One entry of a `layout(...)`, such as `std140` or `location = 1`."""

    name: str
    value: str
    """The text after the `=`, or empty."""
    offset: int
    """Of the name, in the text that was read."""


def layout_qualifiers(text: str) -> Iterator[LayoutQualifier]:
    """The entries of each `layout(...)` in comment-free text, which need not parse as a whole."""
    for layout in _LAYOUT.finditer(text):
        start = layout.start(1)
        for entry in split_at_commas(layout[1]):
            before, _, value = entry.partition("=")
            if name := before.strip():
                yield LayoutQualifier(name, value.strip(), start + entry.index(name))
            start += len(entry) + 1


class Layout(NamedTuple):
    """What a declaration's `layout(...)` qualifiers say."""

    names: frozenset[str] = frozenset()
    """The entries that the declaration itself has."""
    location: int | None = None
    """None unless it is stated as a literal."""
    is_row_major: bool = False


def read_layout(qualifiers: Iterable[str], outer: Layout | None = None) -> Layout:
    """The layout that `qualifiers` state. The packing of matrices is inherited from `outer`."""
    values, is_row_major = {}, bool(outer and outer.is_row_major)
    for name, value, _ in layout_qualifiers(" ".join(qualifiers)):
        values[name] = value
        if name in ("row_major", "column_major"):
            is_row_major = name == "row_major"
    return Layout(frozenset(values), integer_value(values.get("location", "")), is_row_major)


@dataclass(frozen=True)
class Variable:
    """A variable or block of the interface, or a member of one, as it is declared."""

    name: str
    type: str
    """A built-in type, or the name of a struct or block."""
    sizes: tuple[int | None, ...] = ()
    precision: str | None = None
    members: tuple["Variable", ...] = ()
    qualifiers: tuple[str, ...] = ()
    line: int = field(default=0, compare=False)
    """Its line in the bundle."""
    layout: Layout = field(default=Layout(), compare=False, repr=False)

    @property
    def type_text(self) -> str:
        return self.type + "".join(f"[{size or ''}]" for size in self.sizes)

    @property
    def elements(self) -> int:
        """How many values of built-in types it holds."""
        each = sum(member.elements for member in self.members) or 1
        return each * math.prod(size or 1 for size in self.sizes)

    def as_json(self) -> dict[str, object]:
        described: dict[str, object] = {"name": self.name, "type": self.type}
        if self.sizes:
            described["sizes"] = list(self.sizes)
        if self.members:
            described["members"] = [member.as_json() for member in self.members]
        return described


@dataclass(frozen=True)
class Uniform:
    """A leaf of the interface, under the name by which a host sets it, such as `lights[1].tint`.

    It is a scalar, vector, matrix or sampler, or an array of them.
    """

    name: str
    type: Type
    """Of one element."""
    length: int | None = None
    """None unless it is an array."""
    block: str | None = None
    offsets: tuple[int, ...] = ()
    """In a block, the byte offset of each number."""

    @property
    def is_sampler(self) -> bool:
        return "sampler" in self.type.name

    @property
    def numbers(self) -> int:
        """How many numbers it holds."""
        return self.type.components * (self.length or 1)

    @property
    def type_text(self) -> str:
        return self.type.name + (f"[{self.length}]" if self.length else "")


@dataclass(frozen=True)
class Interface:
    """The variables through which a shader meets its host and the stages beside it."""

    uniforms: tuple[Variable, ...] = ()
    blocks: tuple[Variable, ...] = ()
    """Uniform and buffer blocks: `type` is the block's name, `name` its instance's or empty."""
    inputs: tuple[Variable, ...] = ()
    outputs: tuple[Variable, ...] = ()

    def as_json(self) -> dict[str, list[dict[str, object]]]:
        return {kind: [each.as_json() for each in found] for kind, found in vars(self).items()}


def read_interface(unit: TranslationUnit) -> Interface:
    """The interface that the unit's live declarations make."""
    candidates = [
        item
        for item in unit.items
        if not item.declaration.function and item.declaration.names & STORAGE_QUALIFIERS
    ]
    found: dict[str, list[Variable]] = {"uniforms": [], "blocks": [], "inputs": [], "outputs": []}
    # By storage: what a line such as `layout(row_major) uniform;` sets for the blocks after it.
    defaults: dict[str | None, Layout] = {}
    analysis = analyse(unit, candidates)
    for item, node in analysis.trees.items():
        if not isinstance(node, tree.Variables | tree.InterfaceBlock | tree.Requalify):
            continue
        kind = _kind(node.qualifiers, unit.stage)
        layout = read_layout(node.qualifiers, defaults.get(kind))
        if isinstance(node, tree.Requalify):
            defaults[kind] = layout
        elif isinstance(node, tree.InterfaceBlock):
            block = _block(node, item, analysis, layout)
            found[kind if kind in ("inputs", "outputs") else "blocks"].append(block)
        elif kind:
            found[kind] += [_declared(each, item, analysis, layout) for each in node.declarators]
    return Interface(**{kind: tuple(variables) for kind, variables in found.items()})


def _kind(qualifiers: tuple[str, ...], stage: str) -> str | None:
    if "uniform" in qualifiers:
        return "uniforms"
    if "out" in qualifiers or ("varying" in qualifiers and stage == "vert"):
        return "outputs"
    return "inputs" if {"in", "attribute", "varying"}.intersection(qualifiers) else None


def _declared(
    declarator: tree.Declarator, item: Item, analysis: Analysis, layout: Layout
) -> Variable:
    symbol = analysis.symbol_of(declarator)
    assert symbol is not None
    line = item.position(declarator.offset)[0]
    variable = _variable(symbol.name, symbol.type, symbol.precision, line)
    return replace(variable, qualifiers=symbol.qualifiers, layout=layout)


def _block(node: tree.InterfaceBlock, item: Item, analysis: Analysis, layout: Layout) -> Variable:
    layouts = {
        each.name: read_layout(row.qualifiers, layout)
        for row in node.members
        for each in row.declarators
    }
    if node.instance:
        block = _declared(node.instance, item, analysis, layout)
        members = tuple(replace(each, layout=layouts[each.name]) for each in block.members)
        return replace(block, members=members)
    declarators = (each for row in node.members for each in row.declarators)
    members = tuple(_declared(each, item, analysis, layouts[each.name]) for each in declarators)
    return Variable("", node.name, (), None, members, node.qualifiers, item.first_line, layout)


def _variable(name: str, type: Type | None, precision: str | None, line: int) -> Variable:
    if type is None:
        return Variable(name, "unknown", line=line)
    members: tuple[Variable, ...] = ()
    if struct := type.struct:
        members = tuple(
            _variable(member, member_type, struct.precisions[member], line)
            for member, member_type in struct.members.items()
        )
    return Variable(name, type.name, type.sizes, precision, members, line=line)


def flat_uniforms(interface: Interface) -> list[Uniform]:
    """The leaves of the uniforms and blocks.

    Raises GlslpackError for arrays that are far larger than any driver takes.
    """
    for variable in (*interface.uniforms, *interface.blocks, *interface.inputs):
        if variable.elements > MAX_ELEMENTS:
            name = variable.name or variable.type
            raise failure(Code.CANNOT_DRAW, f"{name} has more than {MAX_ELEMENTS:,} elements")
    found = [leaf for each in interface.uniforms for leaf in _Flattener(None).leaves(each)]
    for block in interface.blocks:
        for index in _indices(block.sizes):
            flattener = _Flattener(block.type + index)
            prefix = f"{block.name}{index}." if block.name else ""
            for member in block.members:
                found += flattener.leaves(member, prefix, member.layout.is_row_major)
    return found


def _indices(sizes: tuple[int | None, ...]) -> Iterator[str]:
    for indices in itertools.product(*(range(size or 1) for size in sizes)):
        yield "".join(f"[{index}]" for index in indices)


class _Flattener:
    """Flattens variables and, in a block, lays them out by the std140 rules."""

    def __init__(self, block: str | None) -> None:
        self._block = block
        self._end = 0

    def leaves(
        self, variable: Variable, prefix: str = "", is_row_major: bool = False
    ) -> Iterator[Uniform]:
        name = prefix + variable.name
        if variable.members:
            for index in _indices(variable.sizes):
                self._align(16)
                for member in variable.members:
                    yield from self.leaves(member, f"{name}{index}.", is_row_major)
                self._align(16)
        elif type := builtin_type(variable.type):
            length = (variable.sizes[-1] or 1) if variable.sizes else None
            for index in _indices(variable.sizes[:-1]):
                offsets = self._place(type, length, is_row_major) if self._block else ()
                yield Uniform(name + index, type, length, self._block, offsets)

    def _align(self, alignment: int) -> int:
        self._end = math.ceil(self._end / alignment) * alignment
        return self._end

    def _place(self, type: Type, length: int | None, is_row_major: bool) -> tuple[int, ...]:
        width = 8 if type.scalar == "double" else 4
        is_transposed = is_row_major and type.is_matrix
        vectors, size = (type.rows, type.columns) if is_transposed else (type.columns, type.rows)
        stride = width * (4 if size == 3 else size)
        is_padded = length is not None or type.is_matrix
        stride = max(stride, 16) if is_padded else stride
        start = self._align(stride)
        self._end += stride * vectors * (length or 1) if is_padded else width * size
        across, down = (width, stride) if is_transposed else (stride, width)
        return tuple(
            start + element * stride * vectors + column * across + row * down
            for element in range(length or 1)
            for column in range(type.columns)
            for row in range(type.rows)
        )
