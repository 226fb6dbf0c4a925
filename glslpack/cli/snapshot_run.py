"""The work of `glslpack snapshot`. A snapshot is a plain PNG, named after its entry."""

import contextlib
import os
from typing import Any

from PIL import Image

from glslpack.cli.drawing import (
    all_or_nothing,
    drawable_only,
    load_sound_shaders,
    mention_unset,
)
from glslpack.cli.report import count, printable, say, show_diagnostics
from glslpack.diagnostics import Code, Diagnostic, GlslpackError, exit_status, failure
from glslpack.options import Job
from glslpack.project.atomic import replacing
from glslpack.project.settings import Settings
from glslpack.render.comparison import Tolerance, describe_change, side_by_side
from glslpack.render.context import headless_context
from glslpack.render.feeds import Frame
from glslpack.render.renderer import Renderer
from glslpack.render.textures import read_picture, read_pictures
from glslpack.render.uniforms import check_inputs, uniform_values
from glslpack.source.resolver import is_within


def run_snapshots(settings: Settings, flags: dict[str, Any]) -> int:
    """Returns the exit status. Nothing is written unless every entry compiles."""
    verb = "stored" if flags["update"] else "compared"
    with all_or_nothing(verb):
        drawables = drawable_only(load_sound_shaders(settings))
    check_inputs(flags["uniforms"], flags["textures"], list(drawables))
    textures = read_pictures(flags["textures"])
    folder = flags["folder"] or os.path.join(settings.root, "snapshots")
    by_path = {_path(s.job, settings.root, folder): s for s in drawables}
    if len(by_path) < len(drawables):
        raise failure(
            Code.USAGE, "two entries would share a snapshot", "name a folder that holds both"
        )
    moment = Frame(flags["size"], flags["time"], flags["mouse"])
    tolerance = Tolerance(flags["tolerance"], flags["allow"])
    problems: list[Diagnostic] = []
    stored = 0
    with headless_context() as gl, contextlib.ExitStack() as stack:
        with all_or_nothing(verb):
            renderers = [stack.enter_context(Renderer(gl, d, textures)) for d in drawables.values()]
        for (path, shader), renderer in zip(by_path.items(), renderers, strict=True):
            given = uniform_values(flags["uniforms"], renderer.drawable.uniforms)
            if flags["update"]:
                mention_unset(renderer.unset(given), shader.job.name)
            actual = renderer.picture(moment, given)
            problem = _check(
                shader.job, path, actual, tolerance, keeps_difference=not flags["update"]
            )
            if problem and flags["update"]:
                _save(actual, path)
                say(printable(f"Stored {path}"))
                stored += 1
            elif problem:
                problems.append(problem)
    show_diagnostics(problems)
    kinds = [each.code.removeprefix("snapshot-") for each in problems]
    tallies = {kind: kinds.count(kind) for kind in ("changed", "missing")}
    tallies |= {"stored": stored, "unchanged": len(by_path) - stored - len(problems)}
    verdict = ", ".join(f"{number:,} {kind}" for kind, number in tallies.items() if number)
    say(f"{count(len(by_path), 'snapshot')}: {verdict}")
    return exit_status(problems)


def _path(job: Job, root: str, folder: str) -> str:
    """The same whether the entry is named, or found in a folder."""
    root, beside = os.path.realpath(root), os.path.realpath(os.path.dirname(job.name))
    name = job.output
    if is_within(beside, root):
        name = os.path.join(os.path.relpath(beside, root), os.path.basename(name))
    return os.path.normpath(os.path.join(folder, name + ".png"))


def _check(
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
