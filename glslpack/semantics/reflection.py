"""What a shader exchanges with its host: uniforms, blocks, inputs and outputs."""

import itertools
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from glslpack.diagnostics import Code, failure
from glslpack.semantics.analysis import Analysis, Symbol
from glslpack.semantics.builtins import builtin_type
from glslpack.semantics.constants import constant_integer
from glslpack.semantics.layouts import Layout, has_layout, read_layout
from glslpack.semantics.resolved import ResolvedItem, ResolvedUnit
from glslpack.semantics.types import Type
from glslpack.syntax import tree
from glslpack.syntax.qualifiers import INTERFACE_STORAGE, interface_kind
from glslpack.syntax.tokens import integer_value
from glslpack.syntax.unit import TranslationUnit, UnitItem

MAX_ELEMENTS = 65536
_MAX_STRUCT_DEPTH = 64

_OF_INTERFACE = INTERFACE_STORAGE | {"constant_id"}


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
        return str(Type(self.type, self.sizes))

    @property
    def global_names(self) -> list[str]:
        """The names by which code uses it: for a block without an instance, its members'."""
        return [self.name] if self.name else [member.name for member in self.members]

    @property
    def elements(self) -> int:
        """How many values of built-in types it holds."""
        per_element = sum(member.elements for member in self.members) or 1
        return per_element * math.prod(size or 1 for size in self.sizes)

    def as_json(self) -> dict[str, object]:
        described: dict[str, object] = {"name": self.name, "type": self.type}
        if self.sizes:
            described["sizes"] = list(self.sizes)
        if self.members:
            described["members"] = [member.as_json() for member in self.members]
        return described | self.layout.placement


class SpecializationConstant(NamedTuple):
    """A constant that the application can set when it makes a pipeline."""

    id: int | None
    name: str
    type: str
    default: str
    """The default value, as GLSL text."""


class Uniform(NamedTuple):
    """A leaf of the interface, under the name by which a host sets it, such as `lights[1].tint`.

    It is a scalar, vector, matrix or sampler, or an array of them.
    """

    name: str
    type: Type
    """The type of one element."""
    length: int | None = None
    """The array's length; None unless the uniform is an array."""
    block: str | None = None
    offsets: tuple[int, ...] = ()
    """In a block, the byte offset of each number."""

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
    push_constants: tuple[Variable, ...] = ()
    specialization_constants: tuple[SpecializationConstant, ...] = ()
    workgroup_size: tuple[int | None, ...] = ()
    """The size along x, y and z, before specialisation; empty for a stage that has none."""
    exceeded_limit: tuple[str, int] | None = None
    """If it is too large to describe, and so empty: why, and the line in the bundle."""

    def as_json(self) -> dict[str, Any]:
        """The four kinds of variable, and those of the other fields that are not empty."""
        kinds = ("uniforms", "blocks", "inputs", "outputs")
        others = {
            "push_constants": [block.as_json() for block in self.push_constants],
            "specialization_constants": [
                const._asdict() for const in self.specialization_constants
            ],
            "workgroup_size": list(self.workgroup_size),
        }
        described = {kind: [var.as_json() for var in getattr(self, kind)] for kind in kinds}
        return described | {name: value for name, value in others.items() if value}


def read_interface(unit: TranslationUnit, *, has_sets: bool = False) -> Interface:
    """The interface that the unit's live declarations make. `has_sets` is for Vulkan."""
    candidates = [
        item
        for item in unit.items
        if not item.declaration.function and item.declaration.names & _OF_INTERFACE
    ]
    shader = ResolvedUnit(unit, "vulkan" * has_sets)
    by_kind: defaultdict[str, list[Any]] = defaultdict(list)
    # By storage: what a line such as `layout(row_major) uniform;` sets for the blocks after it.
    defaults: dict[str | None, Layout] = {}
    sizes: dict[str, int | None] = {}
    parsed = shader.parsed(candidates)
    if exceeded := _exceeded_limit(parsed):
        return Interface(exceeded_limit=exceeded)
    for item, resolved in parsed.items():
        node, reader = resolved.nodes[0], _InterfaceReader(shader, item, resolved.analysis)
        if not isinstance(node, tree.Variables | tree.InterfaceBlock | tree.Requalify):
            continue
        kind = interface_kind(node.qualifiers, unit.stage)
        layout = read_layout(node.qualifiers, defaults.get(kind), reader.evaluate)
        if has_sets and "binding" in layout.names and "set" not in layout.names:
            layout = layout._replace(numbers={"set": 0, **layout.numbers})
        if isinstance(node, tree.Requalify):
            defaults[kind] = layout
            sizes |= {name: layout.numbers.get(name) for name in layout.names}
        elif isinstance(node, tree.InterfaceBlock):
            if kind := _kind_of_block(node, kind):
                by_kind[kind].append(reader.block(node, layout))
        elif kind:
            by_kind[kind] += [reader.declared(decl, layout) for decl in node.declarators]
        elif "constant_id" in layout.names:
            number, text = layout.numbers.get("constant_id"), item.declaration.text
            by_kind["specialization_constants"] += [
                SpecializationConstant(
                    number, decl.name, node.type.name, text[slice(*value.extent)]
                )
                for decl in node.declarators
                if (value := decl.value)
            ]
    for axis in "xyz" if unit.stage in ("comp", "mesh", "task") else ():
        by_kind["workgroup_size"].append(size := sizes.get(f"local_size_{axis}", 1))
        if (key := f"local_size_{axis}_id") in sizes:
            name = f"gl_WorkGroupSize.{axis}"
            constant = SpecializationConstant(sizes[key], name, "uint", str(size))
            by_kind["specialization_constants"].append(constant)
    fields: dict[str, Any] = {kind: tuple(values) for kind, values in by_kind.items()}
    return Interface(**fields)


def _exceeded_limit(parsed: Mapping[UnitItem, ResolvedItem]) -> tuple[str, int] | None:
    """Where spelling out every member would not end: each nested struct can double their number."""
    count = 0
    for item, resolved in parsed.items():
        declared = (symbols[0] for symbols in resolved.declared.values())
        for variable in (symbol for symbol in declared if symbol.kind == "variable"):
            pending = [(variable, 0)]
            while pending:
                symbol, depth = pending.pop()
                pending += [(member, depth + 1) for member in _members(symbol)]
                count += 1
                if count > MAX_ELEMENTS or depth > _MAX_STRUCT_DEPTH:
                    limits = f"{MAX_ELEMENTS:,} members, in structs {_MAX_STRUCT_DEPTH} deep"
                    message = f"'{variable.name}' is too large to describe: the limit is {limits}"
                    return message, item.first_line
    return None


def _members(symbol: Symbol) -> Iterable[Symbol]:
    # A buffer reference holds an address, and not the members that it leads to.
    struct = symbol.type and symbol.type.struct
    return struct.members.values() if struct and struct.kind != "reference" else ()


def _kind_of_block(node: tree.InterfaceBlock, kind: str | None) -> str | None:
    if kind in ("inputs", "outputs"):
        return kind
    if has_layout(node.qualifiers, "push_constant"):
        return "push_constants"
    is_only_a_type = has_layout(node.qualifiers, "buffer_reference") and not node.instance
    return None if is_only_a_type else "blocks"


class _InterfaceReader(NamedTuple):
    """Describes what one resolved item declares."""

    shader: ResolvedUnit
    item: UnitItem
    analysis: Analysis

    def evaluate(self, text: str) -> int | None:
        """The value of an integer expression, which may name the global constants."""
        if (value := integer_value(text)) is not None:
            return value
        resolved = self.shader.expression(text)
        return constant_integer(*resolved) if resolved else None

    def declared(self, declarator: tree.Declarator, layout: Layout) -> Variable:
        symbol = self.analysis.symbol_of(declarator)
        assert symbol is not None
        variable = _variable(symbol, self.item.position(declarator.offset)[0])
        return replace(variable, qualifiers=symbol.qualifiers, layout=layout)

    def block(self, node: tree.InterfaceBlock, layout: Layout) -> Variable:
        rows = [(row, declarator) for row in node.members for declarator in row.declarators]
        layouts = {d.name: read_layout(row.qualifiers, layout, self.evaluate) for row, d in rows}
        if node.instance:
            block = self.declared(node.instance, layout)
            members = tuple(replace(m, layout=layouts[m.name]) for m in block.members)
            return replace(block, members=members)
        members = tuple(self.declared(d, layouts[d.name]) for _, d in rows)
        line = self.item.first_line
        return Variable("", node.name, (), None, members, node.qualifiers, line, layout)


def _variable(symbol: Symbol, line: int) -> Variable:
    type = symbol.type or symbol.foreign_type
    assert type is not None
    members = tuple(_variable(member, line) for member in _members(symbol))
    return Variable(symbol.name, type.name, type.sizes, symbol.precision, members, line=line)


def flat_uniforms(interface: Interface) -> list[Uniform]:
    """The leaves of the uniforms and blocks.

    Raises GlslpackError for arrays that are far larger than any driver takes.
    """
    for variable in (*interface.uniforms, *interface.blocks, *interface.inputs):
        if variable.elements > MAX_ELEMENTS:
            name = variable.name or variable.type
            raise failure(Code.CANNOT_DRAW, f"{name} has more than {MAX_ELEMENTS:,} elements")
    leaves = [leaf for uniform in interface.uniforms for leaf in _Flattener(None).leaves(uniform)]
    for block in interface.blocks:
        for index in _indices(block.sizes):
            flattener = _Flattener(block.type + index)
            prefix = f"{block.name}{index}." if block.name else ""
            for member in block.members:
                leaves += flattener.leaves(member, prefix, member.layout.is_row_major)
    return leaves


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
