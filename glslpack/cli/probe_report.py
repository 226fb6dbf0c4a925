"""What `glslpack probe` prints."""

import math
import sys
from collections.abc import Iterator, Sequence

from glslpack.cli.report import printable
from glslpack.diagnostics import count
from glslpack.render.probe import PERCENTILES, Interval, Statistics, describe_point
from glslpack.semantics.types import Type

_BAR_WIDTH = 44
_EIGHTHS = " ▏▎▍▌▋▊▉"


def as_json(summary: Statistics) -> dict[str, object]:
    """One component's statistics, as an item of the JSON's `components`."""
    return summary._asdict() | {
        "percentiles": dict(zip(map(str, PERCENTILES), summary.percentiles, strict=False)),
        "histogram": [bin._asdict() for bin in summary.histogram],
    }


def as_text(
    expression: str,
    type: Type,
    samples: int,
    domain: Sequence[Interval],
    summaries: Sequence[Statistics],
) -> str:
    """A heading, then each component's statistics, percentiles and histogram."""
    spans = " by ".join(f"{low:g}..{high:g}" for low, high in dict.fromkeys(domain))
    lines = [f"{printable(expression)}: {type}, {count(samples, 'sample')} of p in {spans}"]
    for letter, summary in zip("xyzw", summaries, strict=False):
        lines += ["", f".{letter}"] if len(summaries) > 1 else [""]
        lines += _component(summary, samples, type.scalar == "bool")
    return "\n".join(lines)


def _component(summary: Statistics, samples: int, is_bool: bool) -> Iterator[str]:
    largest = max(abs(summary.min or 0), abs(summary.max or 0))
    span = (summary.max or 0) - (summary.min or 0) or largest or 1
    decimals = max(0, 3 - math.floor(math.log10(span)))

    def shown(number: float | None) -> str:
        if isinstance(number, int):
            return str(number)
        # One outlier must not round all the other figures away.
        is_lost = number and abs(number) < span / 1000 and decimals < 3
        return (
            f"{number:.4g}"
            if is_lost or decimals > 8 or largest > 1e10
            else f"{number:z.{decimals}f}"
        )

    rows = []
    if summary.histogram and not is_bool:
        rows += [
            ("min", shown(summary.min), describe_point(summary.min_at)),
            ("max", shown(summary.max), describe_point(summary.max_at)),
            ("mean", shown(summary.mean), ""),
            ("median", shown(summary.median), ""),
            ("stddev", shown(summary.stddev), ""),
        ]
    if not is_bool:
        rows.append(("NaN", f"{summary.nan:,}", describe_point(summary.nan_at)))
        rows.append(("Inf", f"{summary.inf:,}", describe_point(summary.inf_at)))
    width = max((len(value) for _, value, _ in rows), default=0)
    yield from (f"  {name:<7}{value:>{width}}  {rest}".rstrip() for name, value, rest in rows)
    if not summary.histogram:
        return
    if not is_bool:
        values = list(map(shown, summary.percentiles))
        width = max(5, *map(len, values))
        yield ""
        yield "".join(f"  {f'{share:g}%':>{width}}" for share in PERCENTILES)
        yield "".join(f"  {value:>{width}}" for value in values)
        yield ""
    names = [str(bool(bin.low)).lower() if is_bool else shown(bin.low) for bin in summary.histogram]
    width, most = max(map(len, names)), max(bin.samples for bin in summary.histogram)
    for name, bin in zip(names, summary.histogram, strict=True):
        bar = _bar(bin.samples / most)
        yield f"  {name:>{width}}  {bin.samples / samples:>7.2%}  {bar}".rstrip()


def _bar(share: float) -> str:
    whole, eighths = divmod(math.ceil(share * _BAR_WIDTH * 8), 8)
    if "utf" not in (sys.stdout.encoding or "").lower():
        return "#" * (whole + bool(eighths))
    return "█" * whole + _EIGHTHS[eighths]
