"""`render --vary`: one picture for each combination of values, of constants or of uniforms."""

import itertools
import re
from collections import ChainMap
from collections.abc import Sequence
from typing import NamedTuple

from glslpack.commands.loading import load_drawables
from glslpack.commands.reporting import Reporter
from glslpack.commands.scenes import Inputs, Variant, compile_scenes
from glslpack.config.variants import Axis, Choice, vary_axes
from glslpack.link.overrides import Override
from glslpack.options import Job
from glslpack.project.session import Session
from glslpack.render.drawable import Drawable, Values
from glslpack.render.uniforms import find_uniform, parse_uniforms
from glslpack.semantics.uniforms import Uniform, flat_uniforms
from glslpack.syntax.tokens import split_at_commas


class Cell(NamedTuple):
    """One picture: a program, drawn with one choice for each varied name that it knows."""

    job: Job
    """The job of the fragment shader."""
    drawable: Drawable
    choices: Variant
    values: Values
    """The values of the varied uniforms."""


def plan_cells(
    session: Session, inputs: Inputs, vary: Sequence[str], reporter: Reporter
) -> list[Cell]:
    """The pictures, entry by entry, with the last name changing fastest. Raises GlslpackError."""
    uniforms: list[Uniform] = []
    if vary:
        # A shader may be valid only with the varied names set, so this first look ignores errors.
        scenes = compile_scenes(session, inputs, session.jobs(), validate=False)[0].values()
        shaders = (shader for scene in scenes for shader in scene.shaders)
        uniforms = [u for shader in shaders for u in flat_uniforms(shader.whole_interface)]
    axes = _axes(vary, uniforms)
    of_source = [a for a in axes if not all(find_uniform(name, uniforms) for name in a.names)]
    loaded = load_drawables(session, inputs, reporter, _combinations(of_source))
    by_variant = {(item.job.name, item.variant): item for item in loaded}

    cells: dict[tuple[str, Variant], Cell] = {}
    entries = dict.fromkeys(item.job.name for item in loaded)
    for entry, choices in itertools.product(entries, _combinations(axes)):
        in_source = tuple(c for c, axis in zip(choices, axes, strict=True) if axis in of_source)
        if match := by_variant.get((entry, in_source)):
            declared, passes = match.drawable.uniforms, match.drawable.passes
            # An entry is not drawn over and over for a name that it does not know.
            known = tuple(
                choice
                for choice in choices
                if (name := choice.overrides[0].name) in match.scene.settable
                or find_uniform(name, declared)
            )
            varied = (choice.overrides[0] for choice in known if choice not in in_source)
            texts = {override.name: override.value or "" for override in varied}
            defaults, host = ChainMap(*(dict(p.values) for p in passes)), match.scene.shown.host
            values = parse_uniforms(texts, declared, defaults, linear=host.linear_colors)
            cells.setdefault((entry, known), Cell(match.job, match.drawable, known, values))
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
        name, value = (originals.get(part, part) for part in choice.label.split("=", 1))
        if (label := f"{name}={value}") == choice.label:
            return choice
        return Choice(label, choice.tag.lstrip("_"), (Override(name, value),))

    return [Axis(tuple(map(restored, axis.choices))) for axis in vary_axes([*map(masked, specs)])]


def _combinations(axes: Sequence[Axis]) -> list[Variant]:
    return list(itertools.product(*(axis.choices for axis in axes)))
