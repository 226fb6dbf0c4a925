"""What the drawing commands share: their inputs, their reporter, and loading what they draw."""

import shlex
from collections.abc import Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from typing import Protocol, TypeVar

from glslpack.diagnostics import Code, Diagnostic, GlslpackError, has_errors
from glslpack.hosts import HOSTS, load_host
from glslpack.options import Job
from glslpack.pipeline import Shader
from glslpack.project.results import spoils_all
from glslpack.project.session import Session
from glslpack.render.drawable import Drawable, as_picture, cannot_draw
from glslpack.render.feeds import Point, Size
from glslpack.render.uniforms import check_inputs
from glslpack.syntax.language import split_stage

DEFAULT_SIZE = (800, 600)

_MAX_LISTED = 8
_T = TypeVar("_T")


@dataclass(frozen=True)
class Inputs:
    """What the user chose to draw with. None leaves the choice to the command."""

    size: Size | None
    time: float
    mouse: Point | None
    uniforms: Mapping[str, str]
    """The text of each uniform's value."""
    textures: Mapping[str, str]
    """The path of each sampler's picture."""


class Reporter(Protocol):
    """Receives what an engine has to tell the user while it works."""

    def message(self, text: str) -> None:
        """One line, which may hold the user's own text."""

    def diagnostics(self, diagnostics: Iterable[Diagnostic]) -> None:
        """Warnings, and errors that do not end the work."""

    def progress(self, items: Iterable[_T], total: int) -> AbstractContextManager[Iterable[_T]]:
        """Passes `items` on, and shows how many of `total` have been taken."""


def load_drawables(
    session: Session, inputs: Inputs, reporter: Reporter, jobs: Sequence[Job] | None = None
) -> dict[Shader, Drawable]:
    """Compiles the entries, or `jobs`, and reports those that are skipped for having no picture.

    Raises GlslpackError if none is left, if an input fits none, or if any has errors and the
    settings do not say to keep going.
    """
    shaders, diagnostics = session.compile(jobs)
    if has_errors(diagnostics):
        failed = {shader.job.program for shader in shaders if not shader.ok}
        passed = [shader for shader in shaders if shader.job.program not in failed]
        if not (session.settings.keep_going and passed) or spoils_all(diagnostics):
            raise explain_errors(diagnostics, shaders)
        shaders = passed
    reporter.diagnostics(diagnostics)
    drawables, refusals = {}, {}
    for shader in shaders:
        try:
            drawables[shader] = as_picture(shader)
        except GlslpackError as error:
            refusals[shader.job.name] = error.diagnostics[0]
    if not drawables:
        raise GlslpackError(*refusals.values())
    for name, refusal in refusals.items():
        reporter.message(f"Skipped {name}: {refusal.message}")
    check_inputs(inputs.uniforms, inputs.textures, list(drawables))
    return drawables


def explain_errors(diagnostics: Sequence[Diagnostic], shaders: Sequence[Shader]) -> GlslpackError:
    """The error to raise, reworded if a chunk was named or a uniform was set with `-D`."""
    if chunk := next(filter(_is_chunk, shaders), None):
        message = "this is a chunk: it has no main function, and so no picture"
        help = "name an entry that includes it, or measure its functions with glslpack probe"
        return cannot_draw(chunk.job.name, message, help)
    return GlslpackError(*(_point_to_uniform(each, shaders) for each in diagnostics))


def _is_chunk(shader: Shader) -> bool:
    names = shader.linked.code_names
    # The entry point may be in a chunk that was not found.
    is_complete = all(each.code != Code.MISSING_CHUNK for each in shader.diagnostics)
    has_entry_point = any(names.intersection(load_host(host).entry_points) for host in HOSTS)
    return bool(names) and is_complete and not (has_entry_point or split_stage(shader.job.name)[1])


def _point_to_uniform(diagnostic: Diagnostic, shaders: Sequence[Shader]) -> Diagnostic:
    if diagnostic.code == Code.UNKNOWN_OVERRIDE:
        name = diagnostic.symbol
        if any(each.name == name for s in shaders for each in s.whole_interface.uniforms):
            return replace(diagnostic, help=f"{name} is a uniform: write -u {name}=VALUE")
    return diagnostic


def report_unset(reporter: Reporter, uniforms: Iterable[str], entry: str | None = None) -> None:
    """Names the uniforms that were left at 0, which is the usual cause of a black picture."""
    if names := list(dict.fromkeys(uniforms)):
        more = len(names) - _MAX_LISTED
        listed = ", ".join(names[:_MAX_LISTED]) + f" and {more:,} more" * (more > 0)
        place, setting = f" in {entry}" if entry else "", shlex.quote(f"{names[0]}=VALUE")
        reporter.message(f"Left at 0{place}: {listed}. Set a uniform with -u {setting}")
