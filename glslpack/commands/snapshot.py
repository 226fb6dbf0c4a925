"""`glslpack snapshot`: compares each entry's picture with a stored PNG that is named after it."""

import contextlib
import os
from dataclasses import replace
from typing import NamedTuple

from PIL import Image

from glslpack.commands.loading import Loaded, load_drawables
from glslpack.commands.pictures import check_not_textures, paint_picture, write_picture
from glslpack.commands.reporting import Reporter, report_nan, report_unset
from glslpack.commands.scenes import Inputs
from glslpack.config.settings import Settings
from glslpack.config.variants import all_axes, file_name
from glslpack.diagnostics import Code, Diagnostic, GlslpackError, failure
from glslpack.options import Job
from glslpack.output.folder import name_clash_help
from glslpack.project.session import Session
from glslpack.render.comparison import Tolerance, describe_change, side_by_side
from glslpack.render.context import headless_context
from glslpack.render.pictures import read_picture, read_pictures
from glslpack.render.renderer import Renderer
from glslpack.source.file_paths import is_within, relative_path

_DEFAULT_SIZE = (256, 192)
_FEEDBACK_FRAME = 10  # The first frame would not show the effect of feedback.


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
    """Compares each entry and variant with its snapshot. `update` stores those that differ.

    Raises GlslpackError, before anything is written, unless every entry compiles.
    """
    settings = session.settings
    axes = all_axes(settings.variants, ())
    named = [(choice,) for axis in axes for choice in axis.choices]
    loaded = [
        item
        for item in load_drawables(session, inputs, reporter, [(), *named])
        if not item.variant or any(item.scene.settable & axis.names for axis in axes)
    ]
    textures = read_pictures(drawn for item in loaded for drawn in item.drawable.passes)
    folder = folder or os.path.join(settings.root, "snapshots")
    paths: dict[str, Job] = {}
    for item in loaded:
        if (path := _path(item, settings, folder)) in paths:
            message = f"{paths[path].name} and {item.job.name} would share a snapshot"
            raise failure(Code.USAGE, message, name_clash_help(item.job))
        paths[path] = item.job
    written = [*map(_difference_path, paths), *(paths if update else ())]
    taken = [*textures, *map(settings.absolute, inputs.all_textures(settings))]
    check_not_textures(written, taken, "choose another folder with --dir")
    mismatches = []
    with headless_context() as gl, contextlib.ExitStack() as stack:
        renderers = [stack.enter_context(Renderer(gl, item.drawable, textures)) for item in loaded]
        for (path, job), renderer in zip(paths.items(), renderers, strict=True):
            actual = _draw(renderer, inputs)
            if update:
                name = " ".join(filter(None, (job.name, job.variant)))
                report_unset(reporter, renderer.unset({}), name)
                report_nan(reporter, name, renderer)
            if mismatch := _compare(job, path, actual, tolerance, keeps_difference=not update):
                mismatches.append(mismatch)
                if update:
                    write_picture(actual, path)
                    reporter.message(f"Stored {path}")
    return Outcome(len(paths), mismatches)


def _draw(renderer: Renderer, inputs: Inputs) -> Image.Image:
    if inputs.frame is None and renderer.drawable.has_feedback:
        inputs = replace(inputs, frame=_FEEDBACK_FRAME)
    paint_picture(renderer, inputs, {}, inputs.size or _DEFAULT_SIZE, 60)
    return renderer.picture()


def _path(loaded: Loaded, settings: Settings, folder: str) -> str:
    """The path of an entry's snapshot, the same whether the entry is named or found."""
    job = loaded.job
    root, beside = settings.real(settings.root), settings.real(os.path.dirname(job.name))
    name = file_name(job.output, loaded.variant)
    if is_within(beside, root):
        name = os.path.join(relative_path(beside, root), os.path.basename(name))
    return os.path.normpath(os.path.join(folder, name + ".png"))


def _difference_path(snapshot: str) -> str:
    return snapshot.removesuffix(".png") + ".diff.png"


def _compare(
    job: Job, path: str, actual: Image.Image, tolerance: Tolerance, *, keeps_difference: bool
) -> Diagnostic | None:
    def problem(code: Code, message: str, help: str, *notes: str) -> Diagnostic:
        diagnostic = Diagnostic("error", code, message, job.name, notes=notes, help=help)
        return replace(diagnostic, variant=job.variant)

    difference = _difference_path(path)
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
        write_picture(side_by_side(expected, actual, tolerance), difference)
    help = "if the change is meant, run again with --update"
    note = f"see both, and the difference: {difference}"
    return problem(Code.SNAPSHOT_CHANGED, change, help, note)
