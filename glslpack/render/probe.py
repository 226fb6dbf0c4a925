"""Evaluates a probe at random points, and sums up the values."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import moderngl
import numpy as np
from numpy.typing import NDArray

from glslpack.diagnostics import Code, Diagnostic
from glslpack.render.canvas import Canvas
from glslpack.render.feeds import Frame, Point
from glslpack.render.probe_shader import POINTS, TILE
from glslpack.render.program import Program
from glslpack.semantics.types import Type

Interval = tuple[float, float]
Points = NDArray[np.float32]
"""A row of x and y for each point."""

PERCENTILES = (0.1, 1, 5, 25, 50, 75, 95, 99, 99.9)
BINS = 20


class Bin(NamedTuple):
    """One bar of a histogram."""

    low: float
    high: float
    samples: int


class Statistics(NamedTuple):
    """The statistics of one component's finite values. A figure is None if there are none."""

    nan: int
    inf: int
    nan_at: Point | None
    inf_at: Point | None
    min: float | None = None
    max: float | None = None
    min_at: Point | None = None
    max_at: Point | None = None
    mean: float | None = None
    median: float | None = None
    stddev: float | None = None
    percentiles: tuple[float, ...] = ()
    histogram: tuple[Bin, ...] = ()


class Samples(NamedTuple):
    """The values that an expression of some type took at some points."""

    type: Type
    points: Points
    values: NDArray[Any]
    """A row for each component, and a column for each point."""

    def summaries(self) -> list[Statistics]:
        """The statistics of each component."""
        is_whole = self.type.scalar in ("int", "uint", "bool")
        return [_summarise(row, self.points, is_whole) for row in self.values]

    def outside(self, interval: Interval) -> Iterator[Diagnostic]:
        """An error for each component that has values which are not finite, or not in range."""
        # So that 0.1 means what it does in GLSL.
        with np.errstate(over="ignore"):
            low, high = np.array(interval, "f4" if self.values.dtype == np.float32 else "f8")
        bounds = "..".join(f"{end:.10g}" * math.isfinite(end) for end in interval)
        for letter, row in zip("xyzw", self.values, strict=False):
            is_outside = ~((row >= low) & (row <= high) & np.isfinite(row))
            if count := int(is_outside.sum()):
                which = f" of .{letter}" * (len(self.values) > 1)
                verb, first = "is" if count == 1 else "are", is_outside.argmax()
                message = f"{count:,} of {len(row):,} values{which} {verb} outside {bounds}"
                note = f"the first is {row[first]!s}, {describe_point(tuple(self.points[first]))}"
                yield Diagnostic("error", Code.OUT_OF_RANGE, message, notes=(note,))


def describe_point(point: Point | None) -> str:
    """A point as text, as in "at p = vec2(0.5, 1.0)"; empty for None."""
    return f"at p = vec2({point[0]!s}, {point[1]!s})" if point else ""


def random_points(count: int, domain: tuple[Interval, Interval], seed: int) -> Points:
    """Points spread evenly over `domain`; the same seed gives the same points."""
    points = np.random.default_rng(seed).random((count, 2), np.float32)
    for axis, (low, high) in enumerate(domain):
        points[:, axis] *= high - low
        points[:, axis] += low
    return points


def evaluate(gl: moderngl.Context, program: Program, points: Points, frame: Frame) -> NDArray[Any]:
    """Draws the probe tile by tile. Returns a row for each component, a column for each point."""
    texture = gl.texture((TILE, TILE), 2, dtype="f4")
    texture.filter = (moderngl.NEAREST, moderngl.NEAREST)
    tiles = []
    with Canvas(gl, (TILE, TILE), program.drawn.outputs, floats=True) as canvas:
        for start in range(0, len(points), TILE * TILE):
            batch = points[start : start + TILE * TILE]
            texture.write(batch if len(batch) == TILE * TILE else np.resize(batch, (TILE**2, 2)))
            program.draw(canvas.framebuffer, frame, {}, {POINTS: texture})
            tiles.append(canvas.pixels().reshape(TILE * TILE, -1)[: len(batch)].T.copy())
    texture.release()
    return np.concatenate(tiles, axis=1)


def _summarise(values: NDArray[Any], points: Points, is_whole: bool) -> Statistics:
    def at(mask: NDArray[np.bool_]) -> Point | None:
        x, y = map(_shortest, points[mask.argmax()])
        return (x, y) if mask.any() else None

    is_nan, is_inf = np.isnan(values), np.isinf(values)
    nan, inf = int(np.count_nonzero(is_nan)), int(np.count_nonzero(is_inf))
    ordered = np.sort(values[~(is_nan | is_inf)] if nan or inf else values)
    counts = Statistics(nan, inf, at(is_nan), at(is_inf))
    if not len(ordered):
        return counts
    plain = int if is_whole else _shortest
    ranks = (max(math.ceil(len(ordered) * share / 100) - 1, 0) for share in PERCENTILES)
    percentiles = tuple(plain(ordered[rank]) for rank in ranks)
    exact = ordered.astype(np.float64)
    return counts._replace(
        min=plain(ordered[0]),
        max=plain(ordered[-1]),
        min_at=at(values == ordered[0]),
        max_at=at(values == ordered[-1]),
        mean=float(exact.mean()),
        median=percentiles[PERCENTILES.index(50)],
        stddev=float(exact.std()),
        percentiles=percentiles,
        histogram=_histogram(exact, is_whole),
    )


def _shortest(number: Any) -> float:
    """The shortest decimal that stands for a 32-bit float."""
    return float(str(number))


def _histogram(ordered: NDArray[np.float64], is_whole: bool) -> tuple[Bin, ...]:
    """Bins sorted values. Integer bins and the last bin include `high`; other bins do not."""
    low, high = float(ordered[0]), float(ordered[-1])
    starts: list[float]
    if is_whole:
        starts = list(range(int(low), int(high) + 1, math.ceil((high - low + 1) / BINS)))
        ends = [*(start - 1 for start in starts[1:]), int(high)]
    else:
        starts = np.linspace(low, high, BINS if high > low else 1, endpoint=False).tolist()
        ends = [*starts[1:], high]
    counts = np.diff([*np.searchsorted(ordered, starts), len(ordered)]).tolist()
    return tuple(map(Bin, starts, ends, counts))
