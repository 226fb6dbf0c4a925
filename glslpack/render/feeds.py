"""The values that a host gives its uniforms for one frame."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from glslpack.hosts import Feed, Host
from glslpack.semantics.reflection import Variable

Size = tuple[int, int]
Point = tuple[float, float]


@dataclass(frozen=True)
class Frame:
    """The state of the canvas, the clock and the pointer for which one picture is drawn."""

    size: Size
    time: float = 0.0
    pointer: Point | None = None
    """Pixels from the bottom left; None is the centre."""
    drag: tuple[float, float, float, float] | None = None
    """None is a button held at `pointer` or, without one, no click so far."""
    frame_rate: float = 60.0
    number: int | None = None
    """None is the frame that `time` falls in."""
    date: tuple[float, float, float, float] | None = None
    """None is `time` seconds into the year 2000, so that pictures can be repeated."""


def fed_uniforms(host: Host, uniforms: Iterable[Variable]) -> dict[str, Feed]:
    """The feed of each uniform that gets a value without `-u`, by name."""
    by_type = {u.name: host.typed_feeds.get(f"{u.type_text} {u.name}") for u in uniforms}
    return {**{name: feed for name, feed in by_type.items() if feed}, **host.feeds}


def feed_values(frame: Frame, channel_sizes: Sequence[Size]) -> dict[Feed, Sequence[float]]:
    """The numbers of every feed. `channel_sizes` are those of the host's `channels`."""
    width, height = frame.size
    x, y = frame.pointer or (width / 2, height / 2)
    number = round(frame.time * frame.frame_rate) if frame.number is None else frame.number
    return {
        "time": [frame.time],
        "time_delta": [1 / frame.frame_rate],
        "frame": [number],
        "frame_rate": [frame.frame_rate],
        "resolution": [width, height, 1],
        "texel_size": [1 / width, 1 / height],
        "pointer": [x, y],
        "drag": frame.drag or ([x, y, x, y] if frame.pointer else [0, 0, 0, 0]),
        "date": frame.date or [2000, 0, 1, frame.time],
        "sample_rate": [44100],
        "channel_times": [frame.time] * 4,
        "channel_resolutions": [side for size in channel_sizes for side in (*size, 1)],
    }
