"""The pipeline's steps for a job that has a `Mangling`, and the map from its old names."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import replace

from glslpack.diagnostics import Code, Diagnostic
from glslpack.optimize.mangling import respelled
from glslpack.optimize.name_roles import roles_in
from glslpack.pipeline.shader import Shader, by_program
from glslpack.semantics.variables import Variable
from glslpack.syntax.tokens import NAME
from glslpack.validate.pairs import check_program

# Of a larger array, the map has only the paths into the first element.
_MAX_ELEMENTS = 1024


def _new_names(shader: Shader) -> dict[str, str]:
    return dict(shader.job.mangling.new_names) if shader.job.mangling else {}


def with_new_names(shader: Shader) -> Shader:
    """The shader with the new names in its bundle, which is not optimised yet."""
    linked, mangling = shader.linked, shader.job.mangling
    assert mangling
    # The names were chosen for the files, and a bundler's other plugins may have changed the text.
    clashes = [new for _, new in mangling.new_names if linked.mentions(new)]
    if shader.job.text is not None and linked.stage != "vert":
        clashes += sorted(roles_in([linked.entry.source]).used.intersection(mangling.unread))
    if clashes:
        message = f"cannot mangle this shader, because its text has come to use '{clashes[0]}'"
        help = f"keep that name, as with --keep {clashes[0]}"
        fault = Diagnostic("error", Code.OPTIMIZER, message, shader.job.name, help=help)
        return shader.with_diagnostics([fault])
    return replace(shader, bundle=respelled(linked, _new_names(shader)))


def with_old_names(shader: Shader) -> Shader:
    """The shader with the source's names back in its optimised bundle, so that it can be drawn."""
    old_names = {new: old for old, new in _new_names(shader).items()}
    return replace(shader, bundle=respelled(shader.bundle, old_names))


def link_faults(shaders: Sequence[Shader], validator: str) -> Iterator[tuple[Shader, str]]:
    """The stages that linked before they were mangled and no longer do, each with the cause."""

    def errors(stages: Sequence[Shader]) -> list[tuple[Shader, str]]:
        found = check_program([stage.compiled for stage in stages], validator)
        return [(stages[index], fault.message) for index, fault in found if fault.is_error]

    for stages in by_program(shaders).values():
        is_judged = len(stages) > 1 and all(stage.can_be_validated for stage in stages)
        after = errors(stages) if is_judged else []
        if after and not errors([replace(stage, bundle=stage.linked) for stage in stages]):
            yield after[0]


def name_map(shader: Shader) -> dict[str, str]:
    """The bundle's name for each name of its interface, and for each path to a member."""
    new_names, interface = _new_names(shader), shader.source_interface
    roles = roles_in(shader.with_common.sources)
    names = {name for name, _ in roles.interface}.union(new_names.keys() & roles.declared)
    for variable in (*interface.uniforms, *interface.inputs, *interface.outputs):
        names.update(_paths(variable, variable.name))
    for block in (*interface.blocks, *interface.push_constants):
        # A block is looked up by its own name, and not by its instance's.
        names.update(_paths(replace(block, sizes=()), block.type if block.name else ""))
        names.update([block.type, *(block.type + index for index in _indices(block))])
    names.update(*map(NAME.findall, list(names)))
    names.update(new_names.keys() & roles.used)  # A macro's call may declare one.
    written = set().union(*(part.piece.names for part in shader.bundle.parts))
    paths = {
        path: NAME.sub(lambda name: new_names.get(name[0], name[0]), path)
        for path in sorted(names)
        if path and not path.startswith("gl_")
    }
    return {old: new for old, new in paths.items() if written.issuperset(NAME.findall(new))}


def dropped_outputs(shader: Shader) -> list[str]:
    """The outputs of the source that the bundle lacks."""
    mangling, new_names = shader.job.mangling, _new_names(shader)
    if not (mangling and mangling.unread and shader.linked.stage != "frag"):
        return []
    left = {output.name for output in shader.whole_interface.outputs}
    outputs = (output.name for output in shader.source_interface.outputs)
    return [n for n in outputs if n in mangling.unread and new_names.get(n, n) not in left]


def _paths(variable: Variable, path: str) -> Iterator[str]:
    """A variable's path, and those below it, as in `lights[1].tint` and `weights[0]`."""
    yield path
    if variable.sizes and not variable.members:
        yield path + "[0]" * len(variable.sizes)
    for index, member in itertools.product(_indices(variable), variable.members):
        yield from _paths(member, f"{path}{index}.{member.name}" if path else member.name)


def _indices(variable: Variable) -> list[str]:
    is_small = variable.elements <= _MAX_ELEMENTS
    ranges = (range(size if size and is_small else 1) for size in variable.sizes)
    return ["".join(f"[{at}]" for at in element) for element in itertools.product(*ranges)]
