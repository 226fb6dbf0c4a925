"""Checks that the stages of a program link: each one's inputs must match the outputs before it."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from glslpack.diagnostics import Code, Diagnostic, Related
from glslpack.semantics.checks.directives import invariant_all
from glslpack.semantics.descriptors import CONFLICT_HELP, descriptors_of
from glslpack.semantics.reachability import globals_used_by_main
from glslpack.semantics.reflection import Interface, read_interface
from glslpack.semantics.variables import Variable
from glslpack.syntax.faults import Fault, Location
from glslpack.syntax.language import DRAWING_STAGES, ES_100, MESH_STAGES, STAGE_NAMES
from glslpack.syntax.parser import deep_recursion
from glslpack.syntax.scopes import global_uses
from glslpack.validate import glslang
from glslpack.validate.compiled import CompiledUnit, with_default_version
from glslpack.validate.glslang_input import text_to_validate
from glslpack.validate.layout_locations import feeding_outputs, unmatched_inputs
from glslpack.validate.messages import Complaint
from glslpack.validate.places import occurrences
from glslpack.validate.reporting import as_diagnostic, span_of

_ALIKE = "declare both alike"
_SAME_PRECISION = "state the same precision on both; the stages' default precisions differ"


class _Mismatch(NamedTuple):
    """A disagreement between the interfaces of two stages, with its line in each bundle."""

    name: str
    consumer_line: int
    producer_line: int | None
    message: str
    """The message, with `{there}` standing for the producer."""
    help: str = _ALIKE
    is_unused: bool = False
    """Whether the variable is unused, and the mismatch is of a kind that browsers then accept."""


class _StageInterface(NamedTuple):
    compiled: CompiledUnit
    interface: Interface

    def uses(self, name: str) -> bool:
        """Whether any function refers to the global of this name, even one that is never called."""
        users = (item.declaration for item in self.compiled.unit.items_with(name))
        return any(user.function and name in global_uses(user.text) for user in users)


@deep_recursion()
def check_program(shaders: Sequence[CompiledUnit], validator: str) -> list[tuple[int, Diagnostic]]:
    """The link errors of valid shaders, each with the index of the later of the two stages.

    Where a stage has several shaders, every choice of one must link.
    """
    errors = []
    for order in (DRAWING_STAGES, MESH_STAGES):
        choices = ([i for i, s in enumerate(shaders) if s.bundle.stage == stage] for stage in order)
        for chain in itertools.product(*filter(None, choices)):
            stages = [with_default_version(shaders[index]) for index in chain]
            found = _check_chain(stages, validator) if len(chain) > 1 else []
            errors += [(chain[position], error) for position, error in found]
    return errors


def outputs_read(producer: CompiledUnit, consumer: CompiledUnit) -> set[str]:
    """The producer's names for the outputs that the consumer's `main` reads, even indirectly."""
    sides = [
        _StageInterface(shader, read_interface(shader.unit)) for shader in (producer, consumer)
    ]
    outputs, inputs = _outputs_and_inputs(*sides)
    located = [var for var in outputs.values() if var.layout.location is not None]
    used, read = globals_used_by_main(consumer.unit), set[str]()
    for name, here in inputs.items():
        if used.isdisjoint(here.global_names):
            continue
        if here.layout.location is not None and located:
            read |= feeding_outputs(located, here)
        elif there := outputs.get(name):
            read.update([there.name] if there.name else used.intersection(there.global_names))
    return read


def warning_if_mispaired(
    error: Diagnostic, consumer: CompiledUnit, alternatives: Sequence[tuple[str, Sequence[str]]]
) -> Diagnostic:
    """Turns a link error into a warning, if another shader has all of the consumer's inputs."""
    if not (alternatives and error.is_error):
        return error
    stage = _StageInterface(consumer, read_interface(consumer.unit))
    inputs = _per_vertex(stage, stage.interface.inputs, arrayed=False)
    needed = set() if consumer.is_spirv else set(inputs)  # In SPIR-V, any names will do.
    if not (file := next((file for file, names in alternatives if needed <= set(names)), None)):
        return error
    notes = (*error.notes, f"they were paired by their names, but {file} may be the partner")
    help = 'to settle it, give the files that belong together one `program` in [files."GLOB"]'
    return replace(error, severity="warning", code=Code.GUESSED_LINK, notes=notes, help=help)


def _check_chain(chain: list[CompiledUnit], validator: str) -> list[tuple[int, Diagnostic]]:
    *earlier, last = chain
    stages = [_StageInterface(shader, read_interface(shader.unit)) for shader in chain]
    errors = []
    for (start, producer), (index, consumer) in itertools.combinations(enumerate(stages), 2):
        mismatches = [*_mismatches(producer, consumer)] if index == start + 1 else []
        # Descriptors belong to the whole pipeline, so even stages that are apart must agree.
        mismatches += _descriptors(producer, consumer) if last.is_vulkan else ()
        errors += [(index, _link_error(m, chain[start], chain[index])) for m in mismatches]
    if last.host.mends_varyings:
        note = f"{last.host.product} may mend this, but a driver does not"
        return [(i, replace(e, severity="warning", notes=(*e.notes, note))) for i, e in errors]
    # glslang's linker is stricter than a browser's, and names no lines.
    if errors or last.profile.is_webgl or last.is_spirv or validator == glslang.BUILTIN:
        return errors
    # glslang's linker takes an array of `patch` variables to have one element per vertex.
    if any("patch" in shader.unit.names and shader.unit.stage == "tesc" for shader in chain):
        return []
    inputs = [glslang.Input(text_to_validate(shader), shader.bundle.stage) for shader in chain]
    others = " and ".join(dict.fromkeys(shader.bundle.entry.source.name for shader in earlier))
    entry = last.bundle.entry
    return [
        (len(earlier), entry.diagnostic(1, Code.LINK, f"does not link with {others}: {said.text}"))
        for said in glslang.run(validator, inputs, link=True)[0]
        # It takes gl_FogFragCoord in two stages of a compatibility profile for a clash.
        if said.is_error and not (Complaint.BLOCK_CLASH.match(said) and _has_old_varyings(chain))
    ]


def _has_old_varyings(chain: Sequence[CompiledUnit]) -> bool:
    return not chain[-1].unit.names.isdisjoint(("gl_FogFragCoord", "gl_TexCoord", "gl_Color"))


def _link_error(mismatch: _Mismatch, producer: CompiledUnit, consumer: CompiledUnit) -> Diagnostic:
    def place(line: int, compiled: CompiledUnit) -> Location:
        named = occurrences(line, mismatch.name, compiled.unit)
        return next((at for at in named if at.line >= line), Location(line))

    there = f"the {STAGE_NAMES[producer.bundle.stage]} shader"
    if line := mismatch.producer_line:
        related = [Related(f"in {there}", span_of(place(line, producer), producer.bundle))]
        notes = [f"{there}'s is at {producer.bundle.place(line)}"]
    else:
        related, notes = [], [f"{there} is {producer.bundle.entry.source.name}:1"]
    is_tolerated = mismatch.is_unused and consumer.profile.is_webgl
    if is_tolerated:
        notes.append("GLSL forbids this; Chromium links it only while one side does not use it")
    fault = Fault(
        place(mismatch.consumer_line, consumer),
        Code.UNUSED_MISMATCH if is_tolerated else Code.LINK,
        mismatch.message.replace("{there}", there),
        mismatch.help,
        mismatch.name or None,
        tuple(notes),
        severity="warning" if is_tolerated else "error",
    )
    return replace(as_diagnostic(fault, consumer.bundle), related=tuple(related))


def _mismatches(producer: _StageInterface, consumer: _StageInterface) -> Iterator[_Mismatch]:
    first, second = producer.compiled.bundle.version, consumer.compiled.bundle.version
    if first != second and (first.es or second.es) and min(first, second).number < 300:
        message = _differs("the version", str(second), str(first))
        yield _Mismatch("", 1, 1, message, "give both the same #version")
        return
    # SPIR-V matches by location, and ignores names.
    by_name = (_varyings, _uniforms, _blocks, _block_members, _invariance)
    for compare in [_locations] if consumer.compiled.is_spirv else by_name:
        yield from compare(producer, consumer)


def _differs(what: str, here: str, there: str) -> str:
    return f"{what} is {here} here, but {there} in {{there}}"


def _difference(path: str, here: Variable, there: Variable, *, precision: bool) -> str | None:
    sizes_differ = here.sizes != there.sizes and None not in here.sizes + there.sizes
    if here.type != there.type or sizes_differ:
        return _differs(f"'{path}'", here.type_text, there.type_text)
    stated = precision and "sampler" not in here.type and here.precision and there.precision
    if stated and here.precision != there.precision:
        return _differs(f"'{path}'", str(here.precision), str(there.precision))
    ours, theirs = (", ".join(member.name for member in side.members) for side in (here, there))
    if ours != theirs:
        return _differs(f"'{path}'", f"{{{ours}}}", f"{{{theirs}}}")
    inner = (
        _difference(f"{path}.{first.name}", first, second, precision=precision)
        for first, second in zip(here.members, there.members, strict=True)
    )
    return next(filter(None, inner), None)


def _interpolation(variable: Variable) -> str:
    return next((w for w in variable.qualifiers if w in ("flat", "noperspective")), "smooth")


def _per_vertex(
    stage: _StageInterface, variables: Sequence[Variable], arrayed: bool
) -> dict[str, Variable]:
    """Inputs or outputs as one vertex has them, by name. A block goes by its block name."""
    by_name = {}
    for var in variables:
        is_block = var.members and var.type and var.type not in stage.compiled.unit.definers
        is_arrayed = arrayed or not {"pervertexEXT", "pervertexNV"}.isdisjoint(var.qualifiers)
        sizes = var.sizes[1:] if is_arrayed and "patch" not in var.qualifiers else var.sizes
        by_name[var.type if is_block else var.name] = replace(var, sizes=sizes)
    return by_name


def _outputs_and_inputs(
    producer: _StageInterface, consumer: _StageInterface
) -> tuple[dict[str, Variable], dict[str, Variable]]:
    """The producer's outputs and the consumer's inputs, as one vertex has them."""
    first, second = producer.compiled.unit.stage, consumer.compiled.unit.stage
    outputs = _per_vertex(producer, producer.interface.outputs, first in ("tesc", "mesh"))
    return outputs, _per_vertex(consumer, consumer.interface.inputs, second != "frag")


def _locations(producer: _StageInterface, consumer: _StageInterface) -> Iterator[_Mismatch]:
    outputs, inputs = _outputs_and_inputs(producer, consumer)
    for here, there in unmatched_inputs(outputs.values(), inputs.values()):
        var, place = here.variable, f"location {here.location}"
        if not consumer.uses(here.name):
            continue
        if there:
            message = _differs(place, str(here.type), f"{there.type} ('{there.variable.name}')")
            help = "inputs and outputs are matched by location: give both one type, or move one"
            yield _Mismatch(var.name, var.line, there.variable.line, message, help)
        else:
            message = f"'{var.name}' is read from {place}, where {{there}} has no output"
            help = f"declare 'layout(location = {here.location}) out {here.type} {var.name};' there"
            yield _Mismatch(var.name, var.line, None, message, help)


def _descriptors(earlier: _StageInterface, later: _StageInterface) -> Iterator[_Mismatch]:
    theirs, ours = (descriptors_of(side.compiled.unit, side.interface) for side in (earlier, later))
    for here in ours:
        if there := next(filter(here.conflicts_with, theirs), None):
            message = _differs(here.place, here.kind, f"{there.kind} ('{there.name}')")
            lines = here.variable.line, there.variable.line
            yield _Mismatch(here.name, *lines, message, CONFLICT_HELP)


def _varyings(producer: _StageInterface, consumer: _StageInterface) -> Iterator[_Mismatch]:
    unit = consumer.compiled.unit
    outputs, inputs = _outputs_and_inputs(producer, consumer)
    for name, here in inputs.items():
        there = outputs.get(name)
        # Variables with a location are not matched by name; glslang checks those.
        has_location = any("location" in var.layout.names for var in (here, *here.members))
        if has_location or name.startswith("gl_"):
            continue
        if there is None:
            if any(map(consumer.uses, here.global_names)):
                keyword = "varying" if "varying" in here.qualifiers else "out"
                declared = f"{here.type_text} {name}" if name == here.name else f"{name} {{...}}"
                help = f"declare '{keyword} {declared};' there, and write to it"
                message = f"'{name}' is read here, but {{there}} does not declare it"
                yield _Mismatch(name, here.line, None, message, help)
            continue
        difference = _difference(name, here, there, precision=False)
        if unit.version.es and _interpolation(here) != _interpolation(there):
            difference = _differs(f"'{name}'", _interpolation(here), _interpolation(there))
        if difference:
            is_unused = not consumer.uses(name)
            yield _Mismatch(name, here.line, there.line, difference, is_unused=is_unused)


def _uniforms(producer: _StageInterface, consumer: _StageInterface) -> Iterator[_Mismatch]:
    theirs = {uniform.name: uniform for uniform in producer.interface.uniforms}
    for here in consumer.interface.uniforms:
        name, there = here.name, theirs.get(here.name)
        if there and (message := _difference(name, here, there, precision=False)):
            yield _Mismatch(name, here.line, there.line, message)
        elif there and (message := _difference(name, here, there, precision=True)):
            is_unused = not (producer.uses(name) and consumer.uses(name))
            yield _Mismatch(name, here.line, there.line, message, _SAME_PRECISION, is_unused)


def _has_matrix(variable: Variable) -> bool:
    return any(map(_has_matrix, variable.members)) if variable.members else "mat" in variable.type


def _block_traits(block: Variable) -> dict[tuple[str, str], str]:
    """A block's packing and instance name, on which stages must agree, by (path, trait)."""
    packed = {block.type: block} | {
        f"{block.type}.{m.name}": m for m in block.members if _has_matrix(m)
    }
    traits = {
        (path, "packing"): "row_major" if var.layout.is_row_major else "column_major"
        for path, var in packed.items()
    }
    return traits | {(block.type, "name"): f"given {'an' if block.name else 'no'} instance name"}


def _blocks(producer: _StageInterface, consumer: _StageInterface) -> Iterator[_Mismatch]:
    theirs = {block.type: block for block in producer.interface.blocks}
    for here in consumer.interface.blocks:
        name, there = here.type, theirs.get(here.type)
        if there is None:
            continue
        ours, others = _block_traits(here), _block_traits(there)
        unlike = (_differs(f"'{k[0]}'", v, others[k]) for k, v in ours.items() if v != others[k])
        if message := _difference(name, here, there, precision=True) or next(unlike, None):
            yield _Mismatch(name, here.line, there.line, message)


def _owners(interface: Interface) -> dict[str, tuple[str, int]]:
    """For each uniform that is a global name: where it lives, and its line."""
    owners = {uniform.name: ("a plain uniform", uniform.line) for uniform in interface.uniforms}
    for block in (bare for bare in interface.blocks if not bare.name):
        owners |= {
            member.name: (f"in block '{block.type}'", member.line) for member in block.members
        }
    return owners


def _block_members(producer: _StageInterface, consumer: _StageInterface) -> Iterator[_Mismatch]:
    theirs = _owners(producer.interface)
    for name, (owner, line) in _owners(consumer.interface).items():
        if name in theirs and theirs[name][0] != owner:
            message = _differs(f"'{name}'", owner, theirs[name][0])
            yield _Mismatch(name, line, theirs[name][1], message, "rename one of the two")


def _invariant_lines(stage: _StageInterface) -> dict[str, int]:
    unit = stage.compiled.unit
    items = (item for item in unit.items if "invariant" in item.declaration.names)
    lines = {name: item.first_line for item in items for name in item.declaration.names}
    if unit.stage == "vert" and (pragma := invariant_all(unit)):
        outputs = (output.name for output in stage.interface.outputs)
        lines |= dict.fromkeys(["gl_Position", "gl_PointSize", *outputs], pragma.line)
    return lines


def _invariance(producer: _StageInterface, consumer: _StageInterface) -> Iterator[_Mismatch]:
    if consumer.compiled.bundle.version != ES_100:
        return
    theirs, ours = _invariant_lines(producer), _invariant_lines(consumer)
    outputs = {output.name: output.line for output in producer.interface.outputs}
    for varying in consumer.interface.inputs:
        if (name := varying.name) in outputs and (name in ours) != (name in theirs):
            message = f"'{name}' is invariant in only one of the two shaders"
            is_unused = not consumer.uses(name)
            yield _Mismatch(name, varying.line, outputs[name], message, is_unused=is_unused)
    for name, source in (("gl_FragCoord", "gl_Position"), ("gl_PointCoord", "gl_PointSize")):
        if name in ours and source not in theirs:
            message = f"{name} can be invariant only if {source} is"
            yield _Mismatch(name, ours[name], None, message, f"add 'invariant {source};' there")
