"""A scene: the compiled shaders behind one picture, and which of them reads which."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

from glslpack.hosts.sampling import Sampling
from glslpack.pipeline import Shader
from glslpack.render.drawable import Drawable, Pass, cannot_draw
from glslpack.render.passes import (
    check_colour,
    check_inputs_are_supplied,
    copy_pass,
    make_pass,
    on_canvas,
)
from glslpack.render.uniforms import find_uniform, uniform_values


@dataclass(frozen=True, eq=False)
class SceneProgram:
    """One program of a scene, with what the user gave it."""

    name: str
    """Also the name of its buffer."""
    fragment: Shader
    vertex: Shader | None
    geometry: str | None
    uniforms: Mapping[str, str]
    """The text of each uniform's value."""
    pictures: Mapping[str, str]
    buffers: dict[str, str]
    """The name of the step that each sampler reads."""
    is_branch: bool = False
    """Whether it is a part of another step's file, which a macro selects."""
    sampling: Mapping[str, Sampling] = field(default_factory=dict)

    @property
    def shaders(self) -> list[Shader]:
        return [each for each in (self.fragment, self.vertex) if each]


@dataclass(frozen=True, eq=False)
class Scene:
    """The step that is shown, and after it those that it reads. Their shaders may have errors."""

    steps: tuple[SceneProgram, ...]

    @property
    def shown(self) -> Shader:
        return self.steps[0].fragment

    @property
    def shaders(self) -> list[Shader]:
        return [shader for step in self.steps for shader in step.shaders]

    @property
    def ok(self) -> bool:
        return all(each.ok for each in self.shaders)

    @property
    def settable(self) -> frozenset[str]:
        """The names that an override can set in some shader."""
        return frozenset[str]().union(*(each.settable for each in self.shaders))

    def drawable(self, *, for_browser: bool = False) -> Drawable:
        """The passes of a scene that is `ok`. Raises GlslpackError if it has no picture."""
        shown = self.steps[0]
        made = {step: _make_pass(step, for_browser) for step in self.steps}
        passes = [each for step in self._in_order() for each in _upright(made[step])]
        if any(shown.name in step.buffers.values() for step in self.steps):
            return Drawable((*passes, copy_pass(on_canvas(made[shown]), shown.name)))
        return Drawable((*passes[:-1], on_canvas(passes[-1])))

    def _in_order(self) -> list[SceneProgram]:
        """Each step after those that it reads, as far as cycles allow; or as the host has it."""
        shown, *others = self.steps
        if shown.fragment.host.sorts_buffers or any(each.is_branch for each in others):
            is_read = any(shown.name in each.buffers.values() for each in others)
            return sorted(self.steps, key=lambda each: (each is shown and not is_read, each.name))
        waiting = {each.name: each for each in self.steps}

        def visit(name: str) -> Iterator[SceneProgram]:
            if step := waiting.pop(name, None):
                for source in sorted(step.buffers.values()):
                    yield from visit(source)
                yield step

        return list(visit(shown.name))


def _make_pass(step: SceneProgram, for_browser: bool) -> Pass:
    drawn = make_pass(step.fragment, step.vertex, step.geometry, for_browser=for_browser)
    if not (step.vertex or step.geometry):
        check_inputs_are_supplied(step.fragment)
    check_colour(drawn)
    for sampler in step.buffers:
        found = find_uniform(sampler, drawn.uniforms)
        if found and found[0].type.name != "sampler2D":
            reason = f"{sampler} is a {found[0].type}, and only a sampler2D can read a shader"
            raise cannot_draw(drawn.name, reason, "give it a picture")
    return replace(
        drawn,
        values={**drawn.values, **uniform_values(step.uniforms, drawn.uniforms)},
        pictures={n: path for n, path in step.pictures.items() if find_uniform(n, drawn.uniforms)},
        buffers=step.buffers,
        target=step.name,
        sampling=step.sampling,
    )


def _upright(drawn: Pass) -> list[Pass]:
    """The pass, after a flipped copy of each buffer if its textures start at the top."""
    if not drawn.host.top_left_origin:
        return [drawn]
    copies = {name: f"{name}, flipped for {drawn.target}" for name in drawn.buffers.values()}
    flips = [copy_pass(drawn, name, copy, flips=True) for name, copy in copies.items()]
    return [*flips, replace(drawn, buffers={s: copies[name] for s, name in drawn.buffers.items()})]
