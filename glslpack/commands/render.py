"""`glslpack render`: draws pictures, contact sheets and animations into files."""

import collections
import contextlib
import os
import re
from collections.abc import Iterator, Sequence
from typing import BinaryIO, NamedTuple

from PIL import Image

from glslpack.commands.pictures import (
    check_not_textures,
    check_own_pictures,
    paint_picture,
    write_picture,
)
from glslpack.commands.reporting import Reporter, report_nan, report_origins, report_unset
from glslpack.commands.scenes import DEFAULT_SIZE, Inputs
from glslpack.commands.sweep import Cell, plan_cells
from glslpack.config.settings import Settings
from glslpack.config.variants import file_name, label
from glslpack.diagnostics import Code, count, failure
from glslpack.output.atomic import replacing
from glslpack.output.folder import name_clash_help
from glslpack.project.session import Session
from glslpack.render.context import headless_context
from glslpack.render.encoding import ANIMATION_FORMATS, PICTURE_SUFFIXES, encode_picture
from glslpack.render.pictures import read_pictures
from glslpack.render.program import UnsetInputs
from glslpack.render.renderer import Renderer
from glslpack.render.sheet import choose_columns, contact_sheet
from glslpack.source.code_files import is_code_file, split_string_name
from glslpack.syntax.language import split_stage

MAX_FRAMES = 1_000_000

_CELL_SIZE = (320, 240)
_FRAME_NUMBER = re.compile(r"%0?([1-9]?)d")


class Destination(NamedTuple):
    """The file or folder to write and, for an animation, its length and rate."""

    path: str
    duration: float | None = None
    fps: float | None = None
    is_timed: bool = False
    """Whether to report how long a frame of each picture takes."""
    stream: BinaryIO | None = None
    """Takes the file's bytes, in place of `path`."""

    @property
    def suffix(self) -> str:
        """The file's suffix in lower case; empty for a folder."""
        return "" if os.path.isdir(self.path) else os.path.splitext(self.path)[1].lower()

    @property
    def frame_rate(self) -> float:
        return self.fps or (30 if self.duration else 60)

    @property
    def frame_count(self) -> int:
        return max(1, round((self.duration or 0) * self.frame_rate))


def render(
    session: Session,
    inputs: Inputs,
    vary: Sequence[str],
    destination: Destination,
    reporter: Reporter,
) -> None:
    """Draws each entry, with each combination of `vary`, into files. Raises GlslpackError."""
    is_named = bool(destination.path)
    if not is_named:
        suffix = ".gif" if destination.duration else ".png"
        destination = destination._replace(path=_default_stem(session.settings) + suffix)
    _check_destination(destination, inputs.frame)
    cells = plan_cells(session, inputs, vary, reporter)
    pictures = read_pictures(passes := [drawn for cell in cells for drawn in cell.drawable.passes])
    path = destination.path
    files = {path: cells} if destination.suffix else _one_file_each(cells, path)
    written = [name for path in files for name in _file_names(path, destination)]
    # The user may well want to replace another entry's texture, if -o names that very file.
    is_exact = is_named and written == [path]
    read = [path for cell in cells for path in cell.drawable.picture_paths]
    others = () if is_exact else inputs.all_textures(session.settings)
    taken = [*read, *map(session.settings.absolute, others)]
    check_not_textures(written, taken, "choose another name with -o")
    if is_named and not is_exact:
        check_own_pictures(written, "delete it, or choose another folder with -o")
    unset: dict[str, list[UnsetInputs]] = collections.defaultdict(list)
    with headless_context() as gl:
        for path, group in files.items():
            with contextlib.ExitStack() as stack:
                # Cells that differ only in uniforms share a renderer, unless it has feedback.
                keys = [(c.drawable, c.drawable.has_feedback and c.choices) for c in group]
                by_key = {
                    key: stack.enter_context(Renderer(gl, key[0], pictures))
                    for key in dict.fromkeys(keys)
                }
                renderers = [by_key[key] for key in keys]
                for cell, renderer in zip(group, renderers, strict=True):
                    unset[cell.job.name].append(renderer.unset(cell.values))
                if not is_named:
                    check_own_pictures(written, f"to replace it, name it with -o {path}")
                frames = _frames(group, renderers, inputs, destination, reporter)
                _write(path, frames, destination, reporter)
    for entry, parts in unset.items():
        left = UnsetInputs.join(parts)
        if len(unset) == 1:
            report_origins(reporter, passes, left)
        report_unset(reporter, left, entry if len(unset) > 1 else None)
    if inputs.frame is None and not destination.duration:
        for entry in dict.fromkeys(c.job.name for c in cells if c.drawable.has_feedback):
            reporter.message(f"This is the first frame of {entry}. For a later one, add --frame N")


def _default_stem(settings: Settings) -> str:
    first, *others = map(settings.absolute, settings.inputs)
    file, string = split_string_name(first)
    if others or not os.path.exists(file):
        return "sheet"
    name = os.path.basename(file)
    if is_code_file(name) and not os.path.isdir(file):
        name = ".".join(filter(None, (os.path.splitext(name)[0], string)))
    return split_stage(name)[0]


def _check_destination(destination: Destination, frame: int | None) -> None:
    suffix, fps = destination.suffix, destination.fps
    if suffix and suffix not in (*PICTURE_SUFFIXES, *ANIMATION_FORMATS):
        help = "name a .png, .gif, .webp, .jpg, .mp4 or .webm file, or a folder with a / at its end"
        raise failure(Code.USAGE, f"cannot write {suffix} files", help)
    if suffix and suffix not in PICTURE_SUFFIXES and not destination.duration:
        raise failure(Code.USAGE, f"a {suffix} file is a video", "add --duration SECONDS")
    if fps and not destination.duration and frame is None:
        help = "add --duration SECONDS, or --frame N"
        raise failure(Code.USAGE, "--fps is for an animation", help)
    if fps and destination.duration and (format := ANIMATION_FORMATS.get(suffix)):
        low, high = format.frame_rates
        if not low <= fps <= high:
            message = f"a {suffix} file plays at {low} to {high} frames a second"
            raise failure(Code.USAGE, message, "change --fps, or write numbered .png files")
    if destination.frame_count > MAX_FRAMES:
        raise failure(Code.USAGE, f"the limit is {MAX_FRAMES:,} frames", "shorten --duration")


def _one_file_each(cells: Sequence[Cell], folder: str) -> dict[str, list[Cell]]:
    names = [file_name(cell.job.output, cell.choices) for cell in cells]
    stems = collections.Counter(split_stage(name)[0] for name in names)
    files: dict[str, list[Cell]] = {}
    for name, cell in zip(names, cells, strict=True):
        stem = split_stage(name)[0]
        path = os.path.join(folder, f"{stem if stems[stem] == 1 else name}.png")
        if path in files:
            message = f"{files[path][0].job.name} and {cell.job.name} would both be {path}"
            raise failure(Code.USAGE, message, name_clash_help(cell.job))
        files[path] = [cell]
    return files


def _frames(
    cells: Sequence[Cell],
    renderers: Sequence[Renderer],
    inputs: Inputs,
    destination: Destination,
    reporter: Reporter,
) -> Iterator[Image.Image]:
    """Draws the frames of one file in turn: each is a cell's picture, or a sheet of them."""
    is_sheet = len(cells) > 1 or bool(cells[0].choices and destination.suffix)
    size = inputs.size or (_CELL_SIZE if is_sheet else DEFAULT_SIZE)
    keeps_alpha = not is_sheet and destination.suffix in ("", ".png", ".webp")

    def draw(cell: Cell, renderer: Renderer, number: int) -> Image.Image:
        paint_picture(renderer, inputs, cell.values, size, destination.frame_rate, number)
        picture = renderer.picture(keeps_alpha=keeps_alpha)
        name = " ".join(filter(None, (cell.job.name, label(cell.choices))))
        if number == 0:
            report_nan(reporter, name, renderer)
            if destination.is_timed:
                reporter.message(f"{1000 * renderer.frame_time():8.2f} ms a frame: {name}")
        return picture

    for number in range(destination.frame_count):
        drawn = (draw(*pair, number) for pair in zip(cells, renderers, strict=True))
        if is_sheet:
            yield contact_sheet(drawn, _labels(cells), size, _columns(cells))
            continue
        picture = next(drawn)
        if number == 0 and not picture.getbbox() and picture.getbbox(alpha_only=False):
            reporter.message(f"{cells[0].job.name} sets alpha to 0, which hides all of its colours")
        yield picture


def _labels(cells: Sequence[Cell]) -> list[list[str]]:
    jobs = (cell.job for cell in cells)
    outputs = {
        job.name: os.path.basename(job.name) if job.is_string else job.output for job in jobs
    }
    if len(set(outputs.values())) < len(outputs):  # Several folders each have a fragment.glsl.
        outputs = {name: name for name in outputs}
    return [
        [outputs[cell.job.name]] * (len(outputs) > 1 or not cell.choices)
        + [choice.label for choice in cell.choices]
        for cell in cells
    ]


def _columns(cells: Sequence[Cell]) -> int:
    runs = collections.Counter((cell.job.name, cell.choices[:-1]) for cell in cells)
    return choose_columns(len(cells), max(runs.values()))


def _write(
    path: str, frames: Iterator[Image.Image], destination: Destination, reporter: Reporter
) -> None:
    suffix, total = destination.suffix or ".png", destination.frame_count
    format = ANIMATION_FORMATS.get(suffix) if destination.duration else None
    if destination.duration and not format:
        names = _file_names(path, destination)
        with reporter.progress(frames, total) as counted:
            for name, picture in zip(names, counted, strict=True):
                write_picture(picture, name, suffix)
        reporter.message(f"Wrote {names[0]} to {names[-1]} ({count(total, 'frame')})")
        return
    stream = destination.stream
    with contextlib.nullcontext(stream) if stream else replacing(path) as file:
        if format:
            with reporter.progress(frames, total) as counted:
                format.encode(iter(counted), total, destination.frame_rate, file)
            extent = count(total, "frame")
        else:
            encode_picture(picture := next(frames), file, suffix)
            extent = f"{picture.width}x{picture.height}"
    if not stream:
        reporter.message(f"Wrote {path} ({extent})")


def _file_names(path: str, destination: Destination) -> list[str]:
    """The files that are written for a path: itself, or one for each frame."""
    if destination.stream:
        return []
    if not destination.duration or destination.suffix in ANIMATION_FORMATS:
        return [path]
    total = destination.frame_count
    return [_numbered(path, number, total) for number in range(total)]


def _numbered(path: str, number: int, total: int) -> str:
    """A frame's path: `a.png` gives `a-0000.png`, and a pattern like `a%03d.png` is filled in."""
    if _FRAME_NUMBER.search(path):
        return _FRAME_NUMBER.sub(lambda place: str(number).zfill(int(place[1] or 0)), path)
    stem, suffix = os.path.splitext(path)
    return f"{stem}-{number:0{max(4, len(str(total - 1)))}}{suffix}"
