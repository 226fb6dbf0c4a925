"""`render --vary`: one picture for each combination of values, of constants or of uniforms."""

import itertools
import re
from collections.abc import Sequence
from typing import NamedTuple

from glslpack.link.overrides import Override
from glslpack.options import Job
from glslpack.pipeline import Shader
from glslpack.project.drawing.loading import Inputs, Reporter, load_drawables
from glslpack.project.planning import Planner
from glslpack.project.programs import Entry
from glslpack.project.session import Session
from glslpack.project.variants import Axis, Choice, vary_axes
from glslpack.render.drawable import Drawable
from glslpack.render.uniforms import Values, find_uniform, uniform_values
from glslpack.semantics.reflection import Uniform, flat_uniforms
from glslpack.syntax.tokens import split_at_commas


class Cell(NamedTuple):
    """One picture: an entry, drawn with one choice for each varied name that it knows."""

    job: Job
    """The entry's job, as it is without `--vary`."""
    drawable: Drawable
    choices: tuple[Choice, ...]
    values: Values


def plan_cells(
    session: Session, inputs: Inputs, vary: Sequence[str], reporter: Reporter
) -> list[Cell]:
    """The pictures, entry by entry, with the last name changing fastest. Raises GlslpackError."""
    if not vary:
        return [
            Cell(shader.job, drawable, (), uniform_values(inputs.uniforms, drawable.uniforms))
            for shader, drawable in load_drawables(session, inputs, reporter).items()
        ]
    # A shader may be valid only with the varied names set, so this first look ignores errors.
    entries = session.compile(validate=False)[0]
    uniforms = [uniform for entry in entries for uniform in flat_uniforms(entry.whole_interface)]
    axes = _axes(vary, uniforms)
    of_source = [a for a in axes if not all(find_uniform(name, uniforms) for name in a.names)]
    planner = Planner(session.settings, session.graph)
    jobs = {
        (each, choices): planner.job(Entry.of(each.job), choices)
        for each, choices in itertools.product(entries, _combinations(of_source))
    }
    drawables = load_drawables(session, inputs, reporter, list(jobs.values()))
    shaders = {shader.job: shader for shader in drawables}

    cells: dict[tuple[Shader, tuple[Choice, ...]], Cell] = {}
    for entry, choices in itertools.product(entries, _combinations(axes)):
        in_source = tuple(c for c, axis in zip(choices, axes, strict=True) if axis in of_source)
        if shader := shaders.get(jobs[entry, in_source]):
            drawable = drawables[shader]
            # An entry is not drawn over and over for a name that it does not know.
            known = tuple(
                choice
                for choice in choices
                if (name := choice.overrides[0].name) in shader.settable
                or find_uniform(name, drawable.uniforms)
            )
            varied = (choice.overrides[0] for choice in known if choice not in in_source)
            texts = {**inputs.uniforms, **{each.name: each.value or "" for each in varied}}
            values = uniform_values(texts, drawable.uniforms)
            cells.setdefault((entry, known), Cell(entry.job, drawable, known, values))
    return list(cells.values())


def _axes(specs: Sequence[str], uniforms: Sequence[Uniform]) -> list[Axis]:
    """The axis of each `--vary`. For a uniform, names and values are written as for `-u`.

    `#ff8000` and `lights[1].power` are not valid overrides, so placeholders are parsed for them.
    """
    originals: dict[str, str] = {}

    def placeholder(text: str) -> str:
        if not re.search(r"[#[]|^\w+\.[A-Za-z_]", text := text.strip()):
            return text
        word = "_" + re.sub(r"\W+", "_", text, flags=re.ASCII)
        while originals.setdefault(word, text) != text:
            word += "_"
        return word

    def masked(spec: str) -> str:
        name, _, values = spec.partition("=")
        if not find_uniform(name.strip(), uniforms):
            return spec
        return f"{placeholder(name)}={','.join(map(placeholder, split_at_commas(values)))}"

    def restored(choice: Choice) -> Choice:
        name, value = (originals.get(each, each) for each in choice.label.split("=", 1))
        if (label := f"{name}={value}") == choice.label:
            return choice
        return Choice(label, choice.tag.lstrip("_"), (Override(name, value),))

    return [Axis(tuple(map(restored, axis.choices))) for axis in vary_axes([*map(masked, specs)])]


def _combinations(axes: Sequence[Axis]) -> list[tuple[Choice, ...]]:
    return list(itertools.product(*(axis.choices for axis in axes)))
