"""`render --vary`: one picture for each combination of values, of constants or of uniforms."""

import itertools
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from glslpack.cli.drawing import drawable_only, load_sound_shaders
from glslpack.link.overrides import Override
from glslpack.options import Job
from glslpack.pipeline import Shader
from glslpack.project.build import load_shaders
from glslpack.project.entries import Entry
from glslpack.project.planning import Planner
from glslpack.project.settings import Settings
from glslpack.project.variants import Axis, Choice, vary_axes
from glslpack.render.drawable import Drawable
from glslpack.render.layout import Uniform, list_slots
from glslpack.render.uniforms import check_inputs, find_uniform
from glslpack.source.graph import IncludeGraph
from glslpack.syntax.tokens import split_at_commas


class Cell(NamedTuple):
    job: Job
    """The entry's job, as it is without `--vary`."""
    drawable: Drawable
    choices: tuple[Choice, ...]
    uniforms: Mapping[str, str]


def plan_cells(
    settings: Settings,
    vary: Sequence[str],
    uniforms: Mapping[str, str],
    textures: Mapping[str, str],
) -> list[Cell]:
    """Entry by entry, with the last name changing fastest. Raises GlslpackError."""
    if not vary:
        drawables = drawable_only(load_sound_shaders(settings))
        check_inputs(uniforms, textures, list(drawables))
        return [Cell(shader.job, each, (), uniforms) for shader, each in drawables.items()]

    # A shader may be valid only with the varied names set, so this first look ignores errors.
    entries = load_shaders(replace(settings, validate=False))[0]
    slots = [slot for entry in entries for slot in list_slots(entry.whole_interface)]
    axes = _axes(vary, slots)
    of_uniforms = [axis for axis in axes if all(find_uniform(name, slots) for name in axis.names)]
    of_source = [axis for axis in axes if axis not in of_uniforms]
    builds = list(itertools.product(entries, _combinations(of_source)))
    planner = Planner(settings, IncludeGraph(settings.new_resolver()))
    jobs = [planner.job(Entry(e.job.name, e.job.path, e.job.output), c) for e, c in builds]
    shaders = load_sound_shaders(settings, jobs)
    drawables = drawable_only(shaders)
    check_inputs(uniforms, textures, list(drawables))

    built = dict(zip(builds, shaders, strict=True))
    cells: dict[tuple[Shader, tuple[Choice, ...]], Cell] = {}
    for entry, choices in itertools.product(entries, _combinations(axes)):
        in_source = tuple(c for c, axis in zip(choices, axes, strict=True) if axis in of_source)
        if drawable := drawables.get(shader := built[entry, in_source]):
            # An entry is not drawn over and over for a name that it does not know.
            known = tuple(
                choice
                for choice in choices
                if (name := choice.overrides[0].name) in shader.settable
                or find_uniform(name, drawable.uniforms)
            )
            varied = (choice.overrides[0] for choice in known if choice not in in_source)
            values = {**uniforms, **{each.name: each.value or "" for each in varied}}
            cells.setdefault((entry, known), Cell(entry.job, drawable, known, values))
    return list(cells.values())


def _axes(specs: Sequence[str], slots: Sequence[Uniform]) -> list[Axis]:
    """A uniform takes what `-u` does. `#ff8000` and `lights[1].power` are read as stand-ins."""
    originals: dict[str, str] = {}

    def stand_in(text: str) -> str:
        if not re.search(r"[#[]|^\w+\.[A-Za-z_]", text := text.strip()):
            return text
        word = "_" + re.sub(r"\W+", "_", text, flags=re.ASCII)
        while originals.setdefault(word, text) != text:
            word += "_"
        return word

    def masked(spec: str) -> str:
        name, _, values = spec.partition("=")
        if not find_uniform(name.strip(), slots):
            return spec
        return f"{stand_in(name)}={','.join(map(stand_in, split_at_commas(values)))}"

    def restored(choice: Choice) -> Choice:
        name, value = (originals.get(each, each) for each in choice.label.split("=", 1))
        if (label := f"{name}={value}") == choice.label:
            return choice
        return Choice(label, choice.tag.lstrip("_"), (Override(name, value),))

    return [Axis(tuple(map(restored, axis.choices))) for axis in vary_axes([*map(masked, specs)])]


def _combinations(axes: Sequence[Axis]) -> list[tuple[Choice, ...]]:
    return list(itertools.product(*(axis.choices for axis in axes)))
