"""A scene: the compiled shaders behind one picture, and which of them reads which."""

from collections.abc import Iterator, Mapping
from dataclasses import field, replace

from glslpack.hosts.sampling import Sampling
from glslpack.pipeline import Shader
from glslpack.render.drawable import Drawable, Pass, cannot_draw
from glslpack.render.passes import (
    check_colour,
    check_inputs_are_supplied,
    copy_pass,
    in_buffer,
    make_pass,
    on_canvas,
    used_names,
)
from glslpack.render.starting import with_inputs
from glslpack.render.uniforms import find_uniform
from glslpack.syntax.records import record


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
        passes = [drawn for program in self._in_order() for drawn in _upright(pass_of[program])]
        if any(shown.name in program.buffers.values() for program in self.programs):
            last = copy_pass(on_canvas(pass_of[shown]), shown.name)
        else:
            last = on_canvas(passes.pop())
        return Drawable((*map(in_buffer, passes), last))

    def _in_order(self) -> list[SceneProgram]:
        """The programs in the host's order, or else each after its inputs, as cycles allow."""
        shown, *others = self.programs
        if shown.fragment.host.sorts_buffers or any(other.pass_macros for other in others):
            is_read = any(shown.name in other.buffers.values() for other in others)
            return sorted(
                self.programs, key=lambda prog: (prog is shown and not is_read, prog.name)
            )
        waiting = {prog.name: prog for prog in self.programs}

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
        check_inputs_are_supplied(program.fragment)
    check_colour(drawn)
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
    return with_inputs(drawn, program.fragment.job.use, program.uniforms, program.pictures)


def _upright(drawn: Pass) -> list[Pass]:
    """The pass, preceded by a flipped copy of each buffer if the host's origin is top left."""
    if not drawn.host.top_left_origin:
        return [drawn]
    copies = {name: f"{name}, flipped for {drawn.target}" for name in drawn.buffers.values()}
    flips = [copy_pass(drawn, name, copy, flips=True) for name, copy in copies.items()]
    return [*flips, replace(drawn, buffers={s: copies[name] for s, name in drawn.buffers.items()})]
