"""The work of `glslpack render`: which files to write, and what goes in each."""

import collections
import contextlib
import os
import re
import sys
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import click
import moderngl
from PIL import Image

from glslpack.cli.drawing import DEFAULT_SIZE, mention_unset
from glslpack.cli.report import count, printable, say
from glslpack.cli.sweep import Cell
from glslpack.diagnostics import Code, failure
from glslpack.project.atomic import replacing
from glslpack.project.settings import Settings
from glslpack.project.variants import file_name
from glslpack.render.context import headless_context
from glslpack.render.encoding import Frames, encode_gif, encode_picture, encode_webp
from glslpack.render.feeds import Frame, Point, Size
from glslpack.render.renderer import Renderer
from glslpack.render.sheet import choose_columns, contact_sheet
from glslpack.render.textures import read_pictures
from glslpack.render.uniforms import uniform_values
from glslpack.syntax.language import split_stage

MAX_FRAMES = 1_000_000

_CELL_SIZE = (320, 240)
_SUFFIXES = (".png", ".gif", ".webp", ".jpg", ".jpeg")
_ANIMATORS = {".gif": encode_gif, ".webp": encode_webp}
# Browsers slow a GIF down to 10 frames a second if it asks for more than 50.
_FPS_RANGES = {".gif": (0.01, 50), ".webp": (0.01, 90)}
_FRAME_NUMBER = re.compile(r"%0?([1-9]?)d")


class Request(NamedTuple):
    destination: str
    size: Size | None
    time: float
    mouse: Point | None
    textures: Mapping[str, str]
    duration: float | None
    fps: float | None

    @property
    def suffix(self) -> str:
        """Empty for a folder."""
        is_folder = os.path.isdir(self.destination)
        return "" if is_folder else os.path.splitext(self.destination)[1].lower()

    @property
    def frame_rate(self) -> float:
        return self.fps or (30 if self.duration else 60)

    @property
    def frame_count(self) -> int:
        return max(1, round((self.duration or 0) * self.frame_rate))

    def checked(self, settings: Settings) -> "Request":
        """With the default destination filled in. Raises GlslpackError."""
        if not self.destination:
            stem = split_stage(os.path.basename(os.path.abspath(settings.inputs[0])))[0]
            is_named = len(settings.inputs) == 1 and os.path.exists(settings.inputs[0])
            name = (stem if is_named else "sheet") + (".gif" if self.duration else ".png")
            return self._replace(destination=name).checked(settings)
        if self.suffix not in ("", *_SUFFIXES):
            help = "name a .png, .gif, .webp or .jpg file, or a folder with a / at its end"
            raise failure(Code.USAGE, f"cannot write {self.suffix} files", help)
        if self.fps and not self.duration:
            raise failure(Code.USAGE, "--fps is for an animation", "add --duration SECONDS")
        low, high = _FPS_RANGES.get(self.suffix, (0, self.frame_rate))
        if self.fps and not low <= self.fps <= high:
            message = f"a {self.suffix} file plays at {low} to {high} frames a second"
            raise failure(Code.USAGE, message, "change --fps, or write numbered .png files")
        if self.frame_count > MAX_FRAMES:
            raise failure(Code.USAGE, f"the limit is {MAX_FRAMES:,} frames", "shorten --duration")
        return self


def render(cells: Sequence[Cell], request: Request) -> None:
    pictures = read_pictures(request.textures)
    files = {request.destination: cells} if request.suffix else _one_file_each(cells, request)
    for path in files.keys() & filter(os.path.exists, files):
        if any(os.path.samefile(path, each) for each in request.textures.values()):
            message = f"{path} is a texture, and would be overwritten"
            raise failure(Code.USAGE, message, "choose another name with -o")
    unset: dict[str, list[str]] = collections.defaultdict(list)
    with headless_context() as gl:
        for path, own in files.items():
            with contextlib.ExitStack() as stack:
                _write(path, _frames(gl, own, pictures, request, stack, unset), request)
    for entry, names in unset.items():
        mention_unset(names, entry if len(unset) > 1 else None)


def _one_file_each(cells: Sequence[Cell], request: Request) -> dict[str, Sequence[Cell]]:
    names = [file_name(cell.job.output, cell.choices) for cell in cells]
    stems = collections.Counter(split_stage(name)[0] for name in names)
    files: dict[str, Sequence[Cell]] = {}
    for name, cell in zip(names, cells, strict=True):
        stem = split_stage(name)[0]
        path = os.path.join(request.destination, f"{stem if stems[stem] == 1 else name}.png")
        if path in files:
            both = f"{files[path][0].job.name} and {cell.job.name}"
            raise failure(
                Code.USAGE, f"{both} would both be {path}", "name a folder that holds both"
            )
        files[path] = [cell]
    return files


def _frames(
    gl: moderngl.Context,
    cells: Sequence[Cell],
    pictures: Mapping[str, Image.Image],
    request: Request,
    stack: contextlib.ExitStack,
    unset: dict[str, list[str]],
) -> Frames:
    """Adds to `unset`, by entry, the uniforms that are left at 0."""
    values = [uniform_values(cell.uniforms, cell.drawable.uniforms) for cell in cells]
    drawables = dict.fromkeys(cell.drawable for cell in cells)
    renderers = {each: stack.enter_context(Renderer(gl, each, pictures)) for each in drawables}
    is_sheet = len(cells) > 1 or bool(cells[0].choices and request.suffix)
    size = request.size or (_CELL_SIZE if is_sheet else DEFAULT_SIZE)
    keeps_alpha = not is_sheet and request.suffix in ("", ".png", ".webp")
    for cell, given in zip(cells, values, strict=True):
        unset[cell.job.name] += renderers[cell.drawable].unset(given)

    def frame(number: int) -> Image.Image:
        time = request.time + number / request.frame_rate
        moment = Frame(size, time, request.mouse, frame_rate=request.frame_rate)
        drawn = (
            renderers[cell.drawable].picture(moment, given, keeps_alpha=keeps_alpha)
            for cell, given in zip(cells, values, strict=True)
        )
        if is_sheet:
            return contact_sheet(drawn, _labels(cells), size, _columns(cells))
        picture = next(drawn)
        if number == 0 and not picture.getbbox() and picture.getbbox(alpha_only=False):
            say(printable(f"{cells[0].job.name} sets alpha to 0, which hides all of its colours"))
        return picture

    return frame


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


def _write(path: str, frames: Frames, request: Request) -> None:
    suffix, total = request.suffix or ".png", request.frame_count
    if not request.duration:
        picture = frames(0)
        with replacing(path) as file:
            encode_picture(picture, file, suffix)
        say(printable(f"Wrote {path} ({picture.width}x{picture.height})"))
        return
    is_hidden = not sys.stderr.isatty()
    bar = click.progressbar(length=total, file=sys.stderr, hidden=is_hidden, show_pos=True)

    def counted(number: int) -> Image.Image:
        picture = frames(number)
        bar.update(1)
        return picture

    with bar:
        if suffix in _ANIMATORS:
            with replacing(path) as file:
                _ANIMATORS[suffix](counted, total, request.frame_rate, file)
        else:
            for number in range(total):
                with replacing(_numbered(path, number, total)) as file:
                    encode_picture(counted(number), file, suffix)
            path = f"{_numbered(path, 0, total)} to {_numbered(path, total - 1, total)}"
    say(printable(f"Wrote {path} ({count(total, 'frame')})"))


def _numbered(path: str, number: int, total: int) -> str:
    """`a.png` gives `a-0000.png`, unless it has its own place for the number, as in `a%03d.png`."""
    if _FRAME_NUMBER.search(path):
        return _FRAME_NUMBER.sub(lambda place: str(number).zfill(int(place[1] or 0)), path)
    stem, suffix = os.path.splitext(path)
    return f"{stem}-{number:0{max(4, len(str(total - 1)))}}{suffix}"
