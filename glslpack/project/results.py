"""What a build keeps of each shader: plain data, cheap to pass between processes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from glslpack.diagnostics import Diagnostic, close_match, has_errors
from glslpack.options import Job

if TYPE_CHECKING:
    from glslpack.pipeline import Shader


@dataclass(frozen=True)
class Result:
    job: Job
    stage: str
    text: str
    linked_size: int
    """Bytes before optimisation."""
    sources: tuple[str, ...]
    """The real paths of the entry and its chunks."""
    settable: frozenset[str]
    diagnostics: tuple[Diagnostic, ...]


def summarise(shader: "Shader") -> Result:
    return Result(
        shader.job,
        shader.bundle.stage,
        shader.bundle.text,
        len(shader.linked.text.encode()),
        tuple(source.path for source in shader.linked.sources),
        shader.settable,
        shader.diagnostics,
    )


def unknown_overrides(results: Sequence["Result | Shader"]) -> list[Diagnostic]:
    """An error for each override that no entry knows."""
    # An entry that could not be linked may know the name in a chunk that was not read.
    unread = ("missing-chunk", "outside-project", "unreadable", "not-utf8", "limit", "preprocessor")
    if has_errors(d for result in results for d in result.diagnostics if d.code in unread):
        return []
    known = frozenset().union(*(result.settable for result in results))
    overrides = {each.name: each for result in results for each in result.job.options.overrides}
    return [
        override.unknown(close_match(name, known))
        for name, override in overrides.items()
        if name not in known
    ]
