"""Where the interfaces of a vertex and a fragment shader disagree."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from glslpack.semantics.reflection import Interface, Variable, read_interface
from glslpack.syntax import tree
from glslpack.syntax.language import ES_100
from glslpack.validate.rules.context import RuleContext
from glslpack.validate.rules.directives import invariant_all_line
from glslpack.validate.rules.layout import stated_location

_ALIKE = "declare both alike"
_SAME_PRECISION = "state the same precision on both; the stages' default precisions differ"


class Mismatch(NamedTuple):
    name: str
    fragment_line: int
    vertex_line: int | None
    message: str
    help: str = _ALIKE
    is_idle: bool = False
    """Whether it is a kind that matters only if used, and is not used."""


class _Stage(NamedTuple):
    subject: RuleContext
    interface: Interface

    def uses(self, name: str) -> bool:
        """Whether any function refers to the global of this name, even one that is never called."""
        unit = self.subject.unit
        users = [i for i in unit.items if i.declaration.function and name in i.declaration.names]
        trees = unit.resolve(users)
        names = (each for node in trees.values() for each in tree.find(node, tree.Name))
        return len(trees) < len(users) or any(
            each.name == name and each.symbol and each.symbol.is_global for each in names
        )


def find_mismatches(vertex: RuleContext, fragment: RuleContext) -> Iterator[Mismatch]:
    first, second = vertex.bundle.version, fragment.bundle.version
    if first != second and (first.es or second.es) and min(first, second).number < 300:
        message = _differs("the version", str(second), str(first))
        yield Mismatch("", 1, 1, message, "give both the same #version")
        return
    stages = [_Stage(each, read_interface(each.unit)) for each in (vertex, fragment)]
    for compare in (_varyings, _uniforms, _blocks, _block_members, _invariance):
        yield from compare(*stages)


def _differs(what: str, here: str, there: str) -> str:
    return f"{what} is {here} here, but {there} in the vertex shader"


def _difference(path: str, here: Variable, there: Variable, *, precision: bool) -> str | None:
    sizes_differ = here.sizes != there.sizes and None not in here.sizes + there.sizes
    if here.type != there.type or sizes_differ:
        return _differs(f"'{path}'", here.type_text, there.type_text)
    stated = precision and "sampler" not in here.type and here.precision and there.precision
    if stated and here.precision != there.precision:
        return _differs(f"'{path}'", str(here.precision), str(there.precision))
    ours, theirs = (", ".join(member.name for member in each.members) for each in (here, there))
    if ours != theirs:
        return _differs(f"'{path}'", f"{{{ours}}}", f"{{{theirs}}}")
    inner = (
        _difference(f"{path}.{first.name}", first, second, precision=precision)
        for first, second in zip(here.members, there.members, strict=True)
    )
    return next(filter(None, inner), None)


def _interpolation(variable: Variable) -> str:
    return next((w for w in variable.qualifiers if w in ("flat", "noperspective")), "smooth")


def _varyings(vertex: _Stage, fragment: _Stage) -> Iterator[Mismatch]:
    unit = fragment.subject.unit
    outputs = {each.name: each for each in vertex.interface.outputs}
    for here in fragment.interface.inputs:
        name, there = here.name, outputs.get(here.name)
        # Blocks and placed variables are not matched by name; glslang checks those.
        is_block = here.members and here.type and here.type not in unit.definers
        if is_block or stated_location(here.qualifiers) is not None or name.startswith("gl_"):
            continue
        if there is None:
            if fragment.uses(name):
                keyword = "varying" if "varying" in here.qualifiers else "out"
                help = f"declare '{keyword} {here.type_text} {name};' there, and write to it"
                message = f"'{name}' is read here, but the vertex shader does not declare it"
                yield Mismatch(name, here.line, None, message, help)
            continue
        difference = _difference(name, here, there, precision=False)
        if unit.version.es and _interpolation(here) != _interpolation(there):
            difference = _differs(f"'{name}'", _interpolation(here), _interpolation(there))
        if difference:
            yield Mismatch(name, here.line, there.line, difference, is_idle=not fragment.uses(name))


def _uniforms(vertex: _Stage, fragment: _Stage) -> Iterator[Mismatch]:
    theirs = {each.name: each for each in vertex.interface.uniforms}
    for here in fragment.interface.uniforms:
        name, there = here.name, theirs.get(here.name)
        if there and (message := _difference(name, here, there, precision=False)):
            yield Mismatch(name, here.line, there.line, message)
        elif there and (message := _difference(name, here, there, precision=True)):
            is_idle = not (vertex.uses(name) and fragment.uses(name))
            yield Mismatch(name, here.line, there.line, message, _SAME_PRECISION, is_idle)


def _row_major(stage: _Stage) -> set[str]:
    """The blocks, as `U`, and their members, as `U.a`, whose matrices are packed by row."""
    unit, found, default = stage.subject.unit, set(), False
    items = unit.items if "row_major" in unit.names else ()
    uniforms = (item for item in items if "uniform" in item.declaration.names)

    def is_by_row(qualifiers: tuple[str, ...], inherited: bool) -> bool:
        stated = re.findall(r"\b(row|column)_major\b", " ".join(qualifiers))
        return stated[-1] == "row" if stated else inherited

    for node in unit.resolve(uniforms).values():
        if isinstance(node, tree.Requalify):
            default = is_by_row(node.qualifiers, default)
        elif isinstance(node, tree.InterfaceBlock):
            if whole := is_by_row(node.qualifiers, default):
                found.add(node.name)
            rows = (row for row in node.members if is_by_row(row.qualifiers, whole))
            found.update(f"{node.name}.{each.name}" for row in rows for each in row.declarators)
    return found


def _has_matrix(variable: Variable) -> bool:
    return any(map(_has_matrix, variable.members)) if variable.members else "mat" in variable.type


def _block_traits(block: Variable, row_major: set[str]) -> dict[tuple[str, str], str]:
    """What else the stages must agree on, by the path that it is said of."""
    paths = [block.type, *(f"{block.type}.{m.name}" for m in block.members if _has_matrix(m))]
    traits = {(p, "packing"): "row_major" if p in row_major else "column_major" for p in paths}
    return traits | {(block.type, "name"): f"given {'an' if block.name else 'no'} instance name"}


def _blocks(vertex: _Stage, fragment: _Stage) -> Iterator[Mismatch]:
    theirs = {each.type: each for each in vertex.interface.blocks}
    for here in fragment.interface.blocks:
        name, there = here.type, theirs.get(here.type)
        if there is None:
            continue
        ours = _block_traits(here, _row_major(fragment))
        others = _block_traits(there, _row_major(vertex))
        unlike = (_differs(f"'{k[0]}'", v, others[k]) for k, v in ours.items() if v != others[k])
        if message := _difference(name, here, there, precision=True) or next(unlike, None):
            yield Mismatch(name, here.line, there.line, message)


def _owners(interface: Interface) -> dict[str, tuple[str, int]]:
    """For each uniform that is a global name: where it lives, and its line."""
    owners = {each.name: ("a plain uniform", each.line) for each in interface.uniforms}
    for block in (each for each in interface.blocks if not each.name):
        owners |= {each.name: (f"in block '{block.type}'", each.line) for each in block.members}
    return owners


def _block_members(vertex: _Stage, fragment: _Stage) -> Iterator[Mismatch]:
    theirs = _owners(vertex.interface)
    for name, (owner, line) in _owners(fragment.interface).items():
        if name in theirs and theirs[name][0] != owner:
            message = _differs(f"'{name}'", owner, theirs[name][0])
            yield Mismatch(name, line, theirs[name][1], message, "rename one of the two")


def _invariant_lines(stage: _Stage) -> dict[str, int]:
    unit = stage.subject.unit
    items = (item for item in unit.items if "invariant" in item.declaration.names)
    lines = {name: item.first_line for item in items for name in item.declaration.names}
    if unit.stage == "vert" and (line := invariant_all_line(stage.subject)):
        outputs = (each.name for each in stage.interface.outputs)
        lines |= dict.fromkeys(["gl_Position", "gl_PointSize", *outputs], line)
    return lines


def _invariance(vertex: _Stage, fragment: _Stage) -> Iterator[Mismatch]:
    if fragment.subject.bundle.version != ES_100:
        return
    theirs, ours = _invariant_lines(vertex), _invariant_lines(fragment)
    outputs = {each.name: each.line for each in vertex.interface.outputs}
    for each in fragment.interface.inputs:
        if (name := each.name) in outputs and (name in ours) != (name in theirs):
            message = f"'{name}' is invariant in only one of the two shaders"
            yield Mismatch(name, each.line, outputs[name], message, is_idle=not fragment.uses(name))
    for name, source in (("gl_FragCoord", "gl_Position"), ("gl_PointCoord", "gl_PointSize")):
        if name in ours and source not in theirs:
            message = f"{name} can be invariant only if {source} is"
            yield Mismatch(name, ours[name], None, message, f"add 'invariant {source};' there")
