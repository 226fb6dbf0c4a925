"""Compiles the entries that a drawing command is given, and explains why one has no picture."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from glslpack.commands.reporting import Reporter
from glslpack.commands.scenes import Inputs, Variant, compile_scenes
from glslpack.diagnostics import Code, Diagnostic, GlslpackError, has_errors, listed
from glslpack.hosts import entry_points
from glslpack.options import Job
from glslpack.output.results import has_global_error
from glslpack.pipeline import Shader
from glslpack.project.session import Session
from glslpack.render.drawable import Drawable, cannot_draw
from glslpack.render.scene import Scene
from glslpack.render.uniforms import check_inputs
from glslpack.syntax.language import split_stage


class Loaded(NamedTuple):
    """A program in one variant, ready to draw."""

    scene: Scene
    variant: Variant
    drawable: Drawable

    @property
    def job(self) -> Job:
        return self.scene.shown.job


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
