"""The values that a host gives its uniforms for one frame."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from glslpack.hosts import Feed, Host
from glslpack.render.camera import Camera
from glslpack.semantics.variables import Variable

Size = tuple[int, int]
Point = tuple[float, float]
Feeds = Mapping[str, Sequence[Feed | float]]
"""By a uniform's name, the feeds and numbers that make up its value, one after another."""


@dataclass(frozen=True)
class Frame:
    """The state of the canvas, the clock, the pointer and the camera for one picture."""

    size: Size
    time: float = 0.0
    pointer: Point | None = None
    """Pixels from the bottom left; None is the centre."""
    drag: tuple[float, float, float, float] | None = None
    """The drag's current and first position. None is a button held at `pointer`, or no click."""
    frame_rate: float = 60.0
    number: int | None = None
    """The frame's number. None is the frame that `time` falls in."""
    date: tuple[float, float, float, float] | None = None
    """Year, month, day, seconds. None is `time` seconds into 2000, to keep pictures repeatable."""
    camera: Camera = field(default_factory=Camera)


def fed_uniforms(host: Host, uniforms: Iterable[Variable]) -> Feeds:
    """The feeds of those uniforms that get a value without `-u`."""
    matrices = {name: feed for feed, names in host.matrices.items() for name in names}
    feeds = {
        uniform.name: host.feeds.get(uniform.name)
        or host.typed_feeds.get(f"{uniform.type_text} {uniform.name}")
        or (matrices.get(uniform.name) if uniform.type_text in ("mat3", "mat4") else None)
        for uniform in uniforms
    }
    return {name: [f] if isinstance(f, str) else list(f) for name, f in feeds.items() if f}


def feed_values(frame: Frame, channel_sizes: Sequence[Size]) -> dict[Feed, Sequence[float]]:
    """The values of all feeds but the camera's. `channel_sizes` match the host's `channels`."""
    width, height = frame.size
    x, y = frame.pointer or (width / 2, height / 2)
    number = round(frame.time * frame.frame_rate) if frame.number is None else frame.number
    return {
        "time": [frame.time],
        "time_delta": [1 / frame.frame_rate],
        "frame": [number],
        "frame_rate": [frame.frame_rate],
        "resolution": [width, height, 1],
        "size": [width, height],
        "texel_size": [1 / width, 1 / height],
        "pointer": [x, y],
        "drag": frame.drag or ([x, y, x, y] if frame.pointer else [0, 0, 0, 0]),
        "date": frame.date or [2000, 0, 1, frame.time],
        "sample_rate": [44100],
        "channel_times": [frame.time] * 4,
        "channel_resolutions": [side for size in channel_sizes for side in (*size, 1)],
    }
