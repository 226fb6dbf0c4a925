"""The values that a host gives its uniforms at one moment."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from glslpack.hosts import FEEDS_BY_DECLARATION, Feed, Host
from glslpack.semantics.reflection import Variable

Size = tuple[int, int]
Point = tuple[float, float]


@dataclass(frozen=True)
class Frame:
    size: Size
    time: float = 0.0
    pointer: Point | None = None
    """Pixels from the bottom left; None is the centre."""
    drag: tuple[float, float, float, float] | None = None
    """None is a button held at `pointer` or, without one, released at the centre."""
    frame_rate: float = 60.0
    frame: int | None = None
    """None is the frame that `time` falls in."""
    date: tuple[float, float, float, float] | None = None
    """None is `time` seconds into the year 2000, so that pictures can be repeated."""


def fed_uniforms(host: Host, uniforms: Iterable[Variable]) -> dict[str, Feed]:
    """By name, the uniforms that get a value without `-u`."""
    by_type = {u.name: FEEDS_BY_DECLARATION.get(f"{u.type_text} {u.name}") for u in uniforms}
    return {**{name: feed for name, feed in by_type.items() if feed}, **host.feeds}


def feed_values(moment: Frame, channel_sizes: Sequence[Size]) -> dict[Feed, Sequence[float]]:
    width, height = moment.size
    x, y = moment.pointer or (width / 2, height / 2)
    frame = round(moment.time * moment.frame_rate) if moment.frame is None else moment.frame
    return {
        "time": [moment.time],
        "time_delta": [1 / moment.frame_rate],
        "frame": [frame],
        "frame_rate": [moment.frame_rate],
        "resolution": [width, height, 1],
        "texel_size": [1 / width, 1 / height],
        "pointer": [x, y],
        "drag": moment.drag or ([x, y, x, y] if moment.pointer else [x, y, -x, -y]),
        "date": moment.date or [2000, 0, 1, moment.time],
        "sample_rate": [44100],
        "channel_times": [moment.time] * 4,
        "channel_resolutions": [number for size in channel_sizes for number in (*size, 1)],
    }
