"""The engine of `glslpack render`: which files to write, and what goes in each."""

import collections
import contextlib
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from PIL import Image

from glslpack.diagnostics import Code, failure
from glslpack.project.atomic import replacing
from glslpack.project.drawing.loading import DEFAULT_SIZE, Inputs, Reporter, report_unset
from glslpack.project.drawing.sweep import Cell, plan_cells
from glslpack.project.session import Session
from glslpack.project.settings import Settings
from glslpack.project.variants import file_name
from glslpack.render.context import headless_context
from glslpack.render.drawable import Drawable
from glslpack.render.encoding import ANIMATION_FORMATS, PICTURE_SUFFIXES, encode_picture
from glslpack.render.feeds import Frame
from glslpack.render.renderer import Renderer
from glslpack.render.sheet import choose_columns, contact_sheet
from glslpack.render.textures import read_pictures
from glslpack.syntax.language import split_stage

MAX_FRAMES = 1_000_000

_CELL_SIZE = (320, 240)
_FRAME_NUMBER = re.compile(r"%0?([1-9]?)d")


class Destination(NamedTuple):
    """The file or folder to write and, for an animation, its length and rate."""

    path: str
    duration: float | None = None
    fps: float | None = None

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
    if not destination.path:
        suffix = ".gif" if destination.duration else ".png"
        destination = destination._replace(path=_default_stem(session.settings) + suffix)
    _check(destination)
    cells = plan_cells(session, inputs, vary, reporter)
    pictures = read_pictures(inputs.textures)
    path = destination.path
    files = {path: cells} if destination.suffix else _one_file_each(cells, path)
    for path in filter(os.path.exists, files):
        if any(os.path.samefile(path, each) for each in inputs.textures.values()):
            message = f"{path} is a texture, and would be overwritten"
            raise failure(Code.USAGE, message, "choose another name with -o")
    unset: dict[str, list[str]] = collections.defaultdict(list)
    with headless_context() as gl:
        for path, own in files.items():
            with contextlib.ExitStack() as stack:
                renderers = {
                    drawable: stack.enter_context(Renderer(gl, drawable, pictures))
                    for drawable in dict.fromkeys(cell.drawable for cell in own)
                }
                for cell in own:
                    unset[cell.job.name] += renderers[cell.drawable].unset(cell.values)
                frames = _frames(own, renderers, inputs, destination, reporter)
                _write(path, frames, destination, reporter)
    for entry, names in unset.items():
        report_unset(reporter, names, entry if len(unset) > 1 else None)


def _default_stem(settings: Settings) -> str:
    first, *others = map(settings.absolute, settings.inputs)
    is_named = not others and os.path.exists(first)
    return split_stage(os.path.basename(first))[0] if is_named else "sheet"


def _check(destination: Destination) -> None:
    suffix, fps = destination.suffix, destination.fps
    if suffix and suffix not in PICTURE_SUFFIXES:
        help = "name a .png, .gif, .webp or .jpg file, or a folder with a / at its end"
        raise failure(Code.USAGE, f"cannot write {suffix} files", help)
    if fps and not destination.duration:
        raise failure(Code.USAGE, "--fps is for an animation", "add --duration SECONDS")
    if fps and (format := ANIMATION_FORMATS.get(suffix)):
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
            raise failure(Code.USAGE, message, "name a folder that holds both")
        files[path] = [cell]
    return files


def _frames(
    cells: Sequence[Cell],
    renderers: Mapping[Drawable, Renderer],
    inputs: Inputs,
    destination: Destination,
    reporter: Reporter,
) -> Iterator[Image.Image]:
    """Draws the frames of one file in turn: each is a cell's picture, or a sheet of them."""
    is_sheet = len(cells) > 1 or bool(cells[0].choices and destination.suffix)
    size = inputs.size or (_CELL_SIZE if is_sheet else DEFAULT_SIZE)
    keeps_alpha = not is_sheet and destination.suffix in ("", ".png", ".webp")
    rate = destination.frame_rate
    for number in range(destination.frame_count):
        frame = Frame(size, inputs.time + number / rate, inputs.mouse, frame_rate=rate)
        drawn = (
            renderers[cell.drawable].picture(frame, cell.values, keeps_alpha=keeps_alpha)
            for cell in cells
        )
        if is_sheet:
            yield contact_sheet(drawn, _labels(cells), size, _columns(cells))
            continue
        picture = next(drawn)
        if number == 0 and not picture.getbbox() and picture.getbbox(alpha_only=False):
            reporter.message(f"{cells[0].job.name} sets alpha to 0, which hides all of its colours")
        yield picture


def _labels(cells: Sequence[Cell]) -> list[list[str]]:
    is_one_entry = all(cell.job is cells[0].job for cell in cells)
    return [
        [cell.job.output] * (not is_one_entry or not cell.choices)
        + [choice.label for choice in cell.choices]
        for cell in cells
    ]


def _columns(cells: Sequence[Cell]) -> int:
    runs = collections.Counter((id(cell.job), cell.choices[:-1]) for cell in cells)
    return choose_columns(len(cells), max(runs.values()))


def _write(
    path: str, frames: Iterator[Image.Image], destination: Destination, reporter: Reporter
) -> None:
    suffix, total = destination.suffix or ".png", destination.frame_count
    if not destination.duration:
        picture = next(frames)
        with replacing(path) as file:
            encode_picture(picture, file, suffix)
        reporter.message(f"Wrote {path} ({picture.width}x{picture.height})")
        return
    with reporter.progress(frames, total) as counted:
        if format := ANIMATION_FORMATS.get(suffix):
            with replacing(path) as file:
                format.encode(iter(counted), total, destination.frame_rate, file)
        else:
            for number, picture in enumerate(counted):
                with replacing(_numbered(path, number, total)) as file:
                    encode_picture(picture, file, suffix)
            path = f"{_numbered(path, 0, total)} to {_numbered(path, total - 1, total)}"
    reporter.message(f"Wrote {path} ({total:,} frame{'s' * (total != 1)})")


def _numbered(path: str, number: int, total: int) -> str:
    """`a.png` gives `a-0000.png`, unless it has its own place for the number, as in `a%03d.png`."""
    if _FRAME_NUMBER.search(path):
        return _FRAME_NUMBER.sub(lambda place: str(number).zfill(int(place[1] or 0)), path)
    stem, suffix = os.path.splitext(path)
    return f"{stem}-{number:0{max(4, len(str(total - 1)))}}{suffix}"
