"""The engine of `glslpack snapshot`. A snapshot is a plain PNG, named after its entry."""

import contextlib
import os
from typing import NamedTuple

from PIL import Image

from glslpack.diagnostics import Code, Diagnostic, GlslpackError, failure
from glslpack.options import Job
from glslpack.project.atomic import replacing
from glslpack.project.drawing.loading import Inputs, Reporter, load_drawables, report_unset
from glslpack.project.session import Session
from glslpack.project.settings import Settings
from glslpack.render.comparison import Tolerance, describe_change, side_by_side
from glslpack.render.context import headless_context
from glslpack.render.feeds import Frame
from glslpack.render.renderer import Renderer
from glslpack.render.textures import read_picture, read_pictures
from glslpack.render.uniforms import uniform_values
from glslpack.source.resolver import is_within

_DEFAULT_SIZE = (256, 192)


class Outcome(NamedTuple):
    """How many snapshots there are, and an error for each that was missing or had changed."""

    total: int
    mismatches: list[Diagnostic]


def run_snapshots(
    session: Session,
    inputs: Inputs,
    folder: str | None,
    tolerance: Tolerance,
    reporter: Reporter,
    *,
    update: bool,
) -> Outcome:
    """Compares each entry with its snapshot. With `update`, stores those that do not match.

    Raises GlslpackError, before anything is written, unless every entry compiles.
    """
    drawables = load_drawables(session, inputs, reporter)
    textures = read_pictures(inputs.textures)
    settings = session.settings
    folder = folder or os.path.join(settings.root, "snapshots")
    jobs = {_path(shader.job, settings, folder): shader.job for shader in drawables}
    if len(jobs) < len(drawables):
        message = "two entries would share a snapshot"
        raise failure(Code.USAGE, message, "name a folder that holds both")
    frame = Frame(inputs.size or _DEFAULT_SIZE, inputs.time, inputs.mouse)
    mismatches = []
    with headless_context() as gl, contextlib.ExitStack() as stack:
        renderers = [stack.enter_context(Renderer(gl, d, textures)) for d in drawables.values()]
        for (path, job), renderer in zip(jobs.items(), renderers, strict=True):
            values = uniform_values(inputs.uniforms, renderer.drawable.uniforms)
            if update:
                report_unset(reporter, renderer.unset(values), job.name)
            actual = renderer.picture(frame, values)
            if mismatch := _compare(job, path, actual, tolerance, keeps_difference=not update):
                mismatches.append(mismatch)
                if update:
                    _save(actual, path)
                    reporter.message(f"Stored {path}")
    return Outcome(len(jobs), mismatches)


def _path(job: Job, settings: Settings, folder: str) -> str:
    """The path of an entry's snapshot, the same whether the entry is named or found."""
    root, beside = settings.real(settings.root), settings.real(os.path.dirname(job.name))
    name = job.output
    if is_within(beside, root):
        name = os.path.join(os.path.relpath(beside, root), os.path.basename(name))
    return os.path.normpath(os.path.join(folder, name + ".png"))


def _compare(
    job: Job, path: str, actual: Image.Image, tolerance: Tolerance, *, keeps_difference: bool
) -> Diagnostic | None:
    def problem(code: Code, message: str, help: str, *notes: str) -> Diagnostic:
        return Diagnostic("error", code, message, job.name, notes=notes, help=help)

    difference = path.removesuffix(".png") + ".diff.png"
    with contextlib.suppress(OSError):
        os.remove(difference)
    try:
        expected = read_picture(path)
    except GlslpackError as error:
        message = str(error) if os.path.exists(path) else f"there is no snapshot at {path}"
        return problem(Code.SNAPSHOT_MISSING, message, "run again with --update to store it")
    if not (change := describe_change(expected, actual, tolerance)):
        return None
    if keeps_difference:
        _save(side_by_side(expected, actual, tolerance), difference)
    help = "if the change is meant, run again with --update"
    return problem(
        Code.SNAPSHOT_CHANGED, change, help, f"see both, and the difference: {difference}"
    )


def _save(picture: Image.Image, path: str) -> None:
    with replacing(path) as file:
        picture.save(file, "PNG")
