"""What a shader exchanges with its host: uniforms, blocks, inputs and outputs."""

from dataclasses import dataclass, field

from glslpack.semantics.types import Type
from glslpack.syntax import tree
from glslpack.syntax.unit import Item, TranslationUnit

STORAGE_QUALIFIERS = frozenset({"uniform", "buffer", "in", "out", "attribute", "varying"})


@dataclass(frozen=True)
class Variable:
    name: str
    type: str
    """A built-in type, or the name of a struct or block."""
    sizes: tuple[int | None, ...] = ()
    precision: str | None = None
    members: tuple["Variable", ...] = ()
    qualifiers: tuple[str, ...] = ()
    line: int = field(default=0, compare=False)
    """Its line in the bundle."""

    @property
    def type_text(self) -> str:
        return self.type + "".join(f"[{size or ''}]" for size in self.sizes)

    def as_json(self) -> dict[str, object]:
        described: dict[str, object] = {"name": self.name, "type": self.type}
        if self.sizes:
            described["sizes"] = list(self.sizes)
        if self.members:
            described["members"] = [member.as_json() for member in self.members]
        return described


@dataclass(frozen=True)
class Interface:
    uniforms: tuple[Variable, ...] = ()
    blocks: tuple[Variable, ...] = ()
    """Uniform and buffer blocks: `type` is the block's name, `name` its instance's or empty."""
    inputs: tuple[Variable, ...] = ()
    outputs: tuple[Variable, ...] = ()

    def as_json(self) -> dict[str, list[dict[str, object]]]:
        return {kind: [each.as_json() for each in found] for kind, found in vars(self).items()}


def read_interface(unit: TranslationUnit) -> Interface:
    candidates = [
        item
        for item in unit.items
        if not item.declaration.function and item.declaration.names & STORAGE_QUALIFIERS
    ]
    found: dict[str, list[Variable]] = {"uniforms": [], "blocks": [], "inputs": [], "outputs": []}
    for item, node in unit.resolve(candidates).items():
        if isinstance(node, tree.Variables) and (kind := _kind(node.qualifiers, unit.stage)):
            found[kind] += [_declared(each, item) for each in node.declarators]
        elif isinstance(node, tree.InterfaceBlock):
            kind = _kind(node.qualifiers, unit.stage)
            found[kind if kind in ("inputs", "outputs") else "blocks"].append(_block(node, item))
    return Interface(**{kind: tuple(variables) for kind, variables in found.items()})


def _kind(qualifiers: tuple[str, ...], stage: str) -> str | None:
    if "uniform" in qualifiers:
        return "uniforms"
    if "out" in qualifiers or ("varying" in qualifiers and stage == "vert"):
        return "outputs"
    return "inputs" if {"in", "attribute", "varying"}.intersection(qualifiers) else None


def _declared(declarator: tree.Declarator, item: Item) -> Variable:
    symbol = declarator.symbol
    assert symbol is not None
    line = item.position(declarator.offset)[0]
    return _variable(symbol.name, symbol.type, symbol.precision, symbol.qualifiers, line)


def _block(node: tree.InterfaceBlock, item: Item) -> Variable:
    if node.instance:
        return _declared(node.instance, item)
    members = tuple(_declared(each, item) for row in node.members for each in row.declarators)
    return Variable("", node.name, (), None, members, node.qualifiers, item.first_line)


def _variable(
    name: str, type: Type | None, precision: str | None, qualifiers: tuple[str, ...], line: int
) -> Variable:
    if type is None:
        return Variable(name, "unknown", qualifiers=qualifiers, line=line)
    members: tuple[Variable, ...] = ()
    if struct := type.struct:
        members = tuple(
            _variable(member, member_type, struct.precisions[member], (), line)
            for member, member_type in struct.members.items()
        )
    return Variable(name, type.name, type.sizes, precision, members, qualifiers, line)
