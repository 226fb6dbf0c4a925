"""What the drawing commands share: their reporter, and loading, painting and saving pictures."""

import os
import shlex
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from typing import NamedTuple, Protocol, TypeVar

from PIL import Image

from glslpack.commands.scenes import Inputs, Variant, compile_scenes
from glslpack.diagnostics import Code, Diagnostic, GlslpackError, has_errors, listed
from glslpack.hosts import entry_points
from glslpack.options import Job
from glslpack.output.atomic import replacing
from glslpack.output.results import has_global_error
from glslpack.pipeline import Shader
from glslpack.project.session import Session
from glslpack.render.drawable import Drawable, Pass, Values, cannot_draw
from glslpack.render.encoding import encode_picture
from glslpack.render.feeds import Frame, Size
from glslpack.render.program import UnsetInputs
from glslpack.render.renderer import Renderer
from glslpack.render.scene import Scene
from glslpack.render.uniforms import check_inputs
from glslpack.source.file_paths import display_path
from glslpack.syntax.language import split_stage

DEFAULT_SIZE = (800, 600)

_T = TypeVar("_T")


class Loaded(NamedTuple):
    """A program in one variant, ready to draw."""

    scene: Scene
    variant: Variant
    drawable: Drawable

    @property
    def job(self) -> Job:
        return self.scene.shown.job


class Reporter(Protocol):
    """Receives what an engine has to tell the user while it works."""

    def message(self, text: str) -> None:
        """One line, which may hold the user's own text."""

    def diagnostics(self, diagnostics: Iterable[Diagnostic]) -> None:
        """Warnings, and errors that do not end the work."""

    def progress(self, items: Iterable[_T], total: int) -> AbstractContextManager[Iterable[_T]]:
        """Passes `items` on, and shows how many of `total` have been taken."""


def load_drawables(
    session: Session, inputs: Inputs, reporter: Reporter, variants: Sequence[Variant] = ((),)
) -> list[Loaded]:
    """Compiles each program in each variant, and reports the programs that have no picture.

    Raises GlslpackError if no program is left, if an input fits no program, or if a program has
    errors and the settings do not say to keep going.
    """
    by_job, diagnostics = compile_scenes(session, inputs, session.jobs(), variants, is_written=True)
    scenes = {scene: variant for (_, variant), scene in by_job.items()}
    if has_errors(diagnostics):
        passed = {scene: variant for scene, variant in scenes.items() if scene.ok}
        if not (session.settings.keep_going and passed) or has_global_error(diagnostics):
            raise explain_errors(diagnostics, [shader for s in scenes for shader in s.shaders])
        scenes = passed
    reporter.diagnostics(diagnostics)
    loaded, refusals = [], {}
    for scene, variant in scenes.items():
        try:
            loaded.append(Loaded(scene, variant, scene.drawable()))
        except GlslpackError as error:
            if error.diagnostics[0].code != Code.CANNOT_DRAW:
                raise
            refusals[scene.shown.job.name] = error.diagnostics[0]
    if not loaded:
        raise GlslpackError(*_one_per_reason(refusals.values()))
    pairs = {(p.fragment.job, p.vertex.job) for d in loaded for p in d.scene.programs if p.vertex}
    for names in sorted({(f.name, v.name) for f, v in pairs if f.program != v.program}):
        refusals.pop(names[1], None)
        reporter.message("Drawing {} with {}, which writes its inputs".format(*names))
    for name, refusal in refusals.items():
        reporter.message(f"Skipped {name}: {refusal.message}")
    shaders = [shader for item in loaded for shader in item.scene.shaders]
    check_inputs(inputs.uniforms, inputs.textures, shaders)
    return loaded


def _one_per_reason(refusals: Iterable[Diagnostic]) -> Iterator[Diagnostic]:
    reasons: dict[str, list[Diagnostic]] = {}
    for refusal in refusals:
        reasons.setdefault(refusal.message, []).append(refusal)
    for first, *rest in reasons.values():
        others = f"the same goes for {listed([str(refusal.file) for refusal in rest])}"
        yield replace(first, notes=(*first.notes, others)) if rest else first


def paint_picture(
    renderer: Renderer, inputs: Inputs, values: Values, size: Size, rate: float, index: int = 0
) -> None:
    """Paints picture `index` of an animation, after any frames that its buffers need first."""
    last, has_feedback = (inputs.frame or 0) + index, renderer.drawable.has_feedback
    is_counted = inputs.frame is not None or has_feedback
    first = Frame(size, inputs.time, inputs.mouse, frame_rate=rate, camera=inputs.camera)
    for number in range(0 if has_feedback and not index else last, last + 1):
        time = inputs.time + number / rate
        renderer.paint(replace(first, time=time, number=number if is_counted else None), values)


def write_picture(picture: Image.Image, path: str, suffix: str = ".png") -> None:
    """Replaces the file with a still picture in the format of `suffix`. Raises GlslpackError."""
    with replacing(path) as file:
        encode_picture(picture, file, suffix)


def explain_errors(diagnostics: Sequence[Diagnostic], shaders: Sequence[Shader]) -> GlslpackError:
    """The error to raise, reworded if a chunk was named or a uniform was set with `-D`."""
    if chunk := next(filter(_is_chunk, shaders), None):
        message = "this is a chunk: it has no main function, and so no picture"
        help = "name an entry that includes it, or measure its functions with glslpack probe"
        return cannot_draw(chunk.job.name, message, help)
    return GlslpackError(*(_point_to_uniform(diagnostic, shaders) for diagnostic in diagnostics))


def _is_chunk(shader: Shader) -> bool:
    names = shader.linked.code_names
    # The entry point may be in a chunk that was not found.
    is_complete = all(diagnostic.code != Code.MISSING_CHUNK for diagnostic in shader.diagnostics)
    has_entry_point = not names.isdisjoint(entry_points())
    return bool(names) and is_complete and not (has_entry_point or split_stage(shader.job.name)[1])


def _point_to_uniform(diagnostic: Diagnostic, shaders: Sequence[Shader]) -> Diagnostic:
    if diagnostic.code == Code.UNKNOWN_OVERRIDE:
        name = diagnostic.symbol
        if any(uniform.name == name for s in shaders for uniform in s.whole_interface.uniforms):
            return replace(diagnostic, help=f"{name} is a uniform: write -u {name}=VALUE")
    return diagnostic


def report_origins(reporter: Reporter, passes: Iterable[Pass], unset: UnsetInputs) -> None:
    """Names the uniforms that start from the code's values and pictures, by file."""
    names: dict[str, list[str]] = {}
    for name, path in (origin for drawn in passes for origin in drawn.origins.items()):
        if name not in unset.samplers:
            names.setdefault(path, []).append(name)
    for path, own in names.items():
        reporter.message(f"Taken from {display_path(path, os.getcwd())}: {listed(own)}")


def report_unset(reporter: Reporter, unset: UnsetInputs, entry: str | None = None) -> None:
    """Names the inputs that got no value, which is the usual cause of a black or odd picture."""
    place = f" in {entry}" if entry else ""
    if unset.uniforms:
        setting = shlex.quote(f"{unset.uniforms[0]}=VALUE")
        names = listed(unset.uniforms)
        reporter.message(f"Left at 0{place}: {names}. Set a uniform with -u {setting}")
    if unset.pictures:
        files = listed([display_path(path, os.getcwd()) for path in unset.pictures])
        reporter.message(f"Cannot read as a picture{place}: {files}, which the code loads")
    if unset.samplers:
        setting = shlex.quote(f"{unset.samplers[0]}=FILE")
        advice = f"Give a sampler a picture or another shader with --texture {setting}"
        reporter.message(f"Reading the test card{place}: {listed(unset.samplers)}. {advice}")
    if unset.attributes:
        reporter.message(f"Attributes with seeded values{place}: {listed(unset.attributes)}")


def report_nan(reporter: Reporter, entry: str, renderer: Renderer) -> None:
    """Warns if the latest frame has NaN pixels."""
    if count := renderer.count_nan():
        pixels = f"{count:,} NaN pixel{'s' * (count > 1)}"
        reporter.message(f"{entry} draws {pixels}; each driver shows NaN in its own way")
