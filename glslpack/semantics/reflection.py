"""What a shader exchanges with its host: uniforms, blocks, inputs and outputs."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from glslpack.semantics.analysis import Analysis, Symbol
from glslpack.semantics.block_layout import FIXED_PACKINGS, laid_out
from glslpack.semantics.constants import constant_integer
from glslpack.semantics.layouts import Layout, has_layout, read_layout
from glslpack.semantics.resolved import ResolvedItem, ResolvedUnit
from glslpack.semantics.variables import Variable
from glslpack.syntax import tree
from glslpack.syntax.qualifiers import INTERFACE_STORAGE, interface_kind
from glslpack.syntax.tokens import integer_value
from glslpack.syntax.unit import TranslationUnit, UnitItem

MAX_ELEMENTS = 65536
_MAX_STRUCT_DEPTH = 64

_OF_INTERFACE = INTERFACE_STORAGE | {"constant_id"}


class SpecializationConstant(NamedTuple):
    """A constant that the application can set when it makes a pipeline."""

    id: int | None
    name: str
    type: str
    default: str
    """The default value, as GLSL text."""


@dataclass(frozen=True)
class Interface:
    """The variables that a shader shares with its host and with the neighbouring stages."""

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
    """A message and a line of the bundle, if the interface is too large, and so left empty."""

    def as_json(self) -> dict[str, Any]:
        """Uniforms, blocks, inputs and outputs, and any other field that is not empty."""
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


def read_interface(unit: TranslationUnit, target: str = "") -> Interface:
    """The interface of a unit's active declarations. The target decides the default layouts."""
    has_sets = target.startswith("vulkan")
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
        storage = kind or ("buffer" if "buffer" in node.qualifiers else None)
        outer = None if has_layout(node.qualifiers, "push_constant") else defaults.get(storage)
        layout = read_layout(node.qualifiers, outer, reader.evaluate)
        if has_sets and "binding" in layout.names and "set" not in layout.names:
            layout = layout._replace(numbers={"set": 0, **layout.numbers})
        if isinstance(node, tree.Requalify):
            defaults[storage] = layout
            sizes |= {name: layout.numbers.get(name) for name in layout.names}
        elif isinstance(node, tree.InterfaceBlock):
            if kind := _kind_of_block(node, kind):
                block = reader.block(node, layout)
                packing = _packing(block, kind, target)
                by_kind[kind].append(laid_out(block, packing) if packing else block)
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
    """A message and a line, if there are too many members to list. Nesting multiplies them."""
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


def _packing(block: Variable, kind: str, target: str) -> str | None:
    """The layout of a block's members; None if that is up to the driver."""
    if kind in ("inputs", "outputs"):
        return None
    if block.layout.packing:
        return block.layout.packing if block.layout.packing in FIXED_PACKINGS else None
    if target.startswith("vulkan"):
        return "std140" if kind == "blocks" and "uniform" in block.qualifiers else "std430"
    return "std140" if target.startswith("webgl") else None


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
    variable = Variable(symbol.name, type.name, type.sizes, symbol.precision, members, line=line)
    return replace(variable, is_reference=True) if type.is_reference else variable
