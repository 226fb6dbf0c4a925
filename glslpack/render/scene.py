"""A scene: the compiled shaders behind one picture, and which of them reads which."""

from collections.abc import Iterator, Mapping
from dataclasses import field, replace

from glslpack.hosts import DEFAULT_HOST, load_host
from glslpack.hosts.sampling import Sampling
from glslpack.pipeline import Shader
from glslpack.render.drawable import Drawable, Output, Pass, cannot_draw
from glslpack.render.initial_values import with_initial_values
from glslpack.render.passes import copy_pass, make_pass
from glslpack.render.reads import read_inputs, used_names
from glslpack.render.uniforms import find_uniform
from glslpack.render.vertex import supplied_inputs
from glslpack.syntax.records import record

_WRITES = ("out", "gl_FragColor", "gl_FragData")


@record
class SceneProgram:
    """One program of a scene, with what the user gave it."""

    name: str
    """The program's name, which is also the name of its buffer."""
    fragment: Shader
    vertex: Shader | None
    geometry: str | None
    uniforms: Mapping[str, str]
    """The text of each uniform's value."""
    pictures: Mapping[str, str]
    buffers: dict[str, str]
    """The name of the program that each sampler reads."""
    pass_macros: tuple[str, ...] = ()
    """The macro that selects the program, if it is a branch of another program's file."""
    sampling: Mapping[str, Sampling] = field(default_factory=dict)

    @property
    def shaders(self) -> list[Shader]:
        return [shader for shader in (self.fragment, self.vertex) if shader]


@record
class Scene:
    """The program that is shown, then the programs that it reads. Shaders may have errors."""

    programs: tuple[SceneProgram, ...]

    @property
    def shown(self) -> Shader:
        return self.programs[0].fragment

    @property
    def shaders(self) -> list[Shader]:
        return [shader for program in self.programs for shader in program.shaders]

    @property
    def ok(self) -> bool:
        return all(shader.ok for shader in self.shaders)

    @property
    def settable(self) -> frozenset[str]:
        """The names that an override can set in some shader."""
        return frozenset[str]().union(*(shader.settable for shader in self.shaders))

    def drawable(self, *, for_browser: bool = False) -> Drawable:
        """The passes of a scene that is `ok`. Raises GlslpackError if it has no picture."""
        shown = self.programs[0]
        pass_of = {program: _make_pass(program, for_browser) for program in self.programs}
        passes = [drawn for program in self._in_order() for drawn in _with_flips(pass_of[program])]
        if any(shown.name in program.buffers.values() for program in self.programs):
            last = copy_pass(_on_canvas(pass_of[shown]), shown.name)
        else:
            last = _on_canvas(passes.pop())
        return Drawable((*map(_in_buffer, passes), last))

    def _in_order(self) -> list[SceneProgram]:
        """The programs in the host's order, or else each after its inputs, as cycles allow."""
        shown, *others = self.programs
        if shown.fragment.host.sorts_buffers or any(other.pass_macros for other in others):
            is_read = any(shown.name in other.buffers.values() for other in others)
            last = None if is_read else shown
            return sorted(self.programs, key=lambda program: (program is last, program.name))
        waiting = {program.name: program for program in self.programs}

        def visit(name: str) -> Iterator[SceneProgram]:
            if program := waiting.pop(name, None):
                for source in sorted(program.buffers.values()):
                    yield from visit(source)
                yield program

        return list(visit(shown.name))


def _make_pass(program: SceneProgram, for_browser: bool) -> Pass:
    if (use := program.fragment.job.use) and use.is_built_in:
        product = program.fragment.host.product
        reason = f"this is one of {product}'s own materials, whose lights and maps only it can set"
        help = "glslpack check validates the patch; to see it, run the application"
        raise cannot_draw(program.fragment.job.name, reason, help)
    drawn = make_pass(program.fragment, program.vertex, program.geometry, for_browser=for_browser)
    if not (program.vertex or program.geometry):
        _check_inputs_are_supplied(program.fragment)
    _check_colour(drawn)
    for sampler in program.buffers:
        match = find_uniform(sampler, drawn.uniforms)
        if match and match[0].type.name != "sampler2D":
            reason = f"{sampler} is a {match[0].type}, and only a sampler2D can read a shader"
            raise cannot_draw(drawn.name, reason, "give it a picture")
    discards = drawn.host.keeps_pixels and "discard" in used_names(program.fragment)
    drawn = replace(
        drawn,
        keeps_pixels=discards and not drawn.has_camera,
        buffers=program.buffers,
        target=program.name,
        sampling=program.sampling,
    )
    return with_initial_values(drawn, program.fragment.job.use, program.uniforms, program.pictures)


def _with_flips(drawn: Pass) -> list[Pass]:
    """The pass, preceded by a flipped copy of each buffer if the host's origin is top left."""
    if not drawn.host.top_left_origin:
        return [drawn]
    copies = {name: f"{name}, flipped for {drawn.target}" for name in drawn.buffers.values()}
    flips = [copy_pass(drawn, name, copy, flips=True) for name, copy in copies.items()]
    return [*flips, replace(drawn, buffers={s: copies[name] for s, name in drawn.buffers.items()})]


def _on_canvas(last: Pass) -> Pass:
    """The pass, set to draw on the canvas."""
    output = last.outputs[0]
    if last.host.ignores_alpha:
        output = output._replace(components=min(output.components, 3))
    return replace(last, outputs={**last.outputs, 0: output}, target="")


def _in_buffer(drawn: Pass) -> Pass:
    """The pass with its host's code for a buffer, in place of its host's code for the canvas."""
    text = drawn.fragment.text
    for old, new in drawn.host.buffer_replacements.items():
        text = text.replace(old, new)
    return replace(drawn, fragment=drawn.fragment._replace(text=text))


def _check_colour(drawn: Pass) -> None:
    """Raises GlslpackError unless the pass writes floats to location 0."""
    bundle = drawn.fragment.bundle
    # Such a shader is for a depth buffer, and desktop GLSL leaves its colour undefined.
    is_depth_only = bundle and not bundle.version.es and bundle.unit.names.isdisjoint(_WRITES)
    if is_depth_only or drawn.outputs.get(0, Output(scalar="")).scalar != "float":
        raise cannot_draw(drawn.name, "this shader writes no colour to location 0")


def _check_inputs_are_supplied(fragment: Shader) -> None:
    """Raises GlslpackError if a lone fragment shader reads an input whose meaning is not known."""
    host, inputs = fragment.host, read_inputs(fragment)
    if foreign := [v for v in inputs if v.name not in supplied_inputs(host) or v.members]:
        names = ", ".join(var.name or var.type for var in foreign)
        reason = f"this shader is for a mesh: it reads {names} from a vertex shader"
        help = "put its vertex shader beside it, or make up those values with --geometry sphere"
        if all(var.name in load_host().coordinates and not var.members for var in inputs):
            reason = f"a {host.title} has no input {names}"
            help = f"if the shader is for another host, pass --host {DEFAULT_HOST}"
        raise cannot_draw(fragment.job.name, reason, help)
