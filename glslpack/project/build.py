"""One-off uses of a `Session`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from glslpack.diagnostics import Diagnostic
from glslpack.options import Job
from glslpack.project.session import Session
from glslpack.project.settings import Settings
from glslpack.source.resolver import IncludeResolver

if TYPE_CHECKING:
    from glslpack.pipeline import Shader


def plan_jobs(settings: Settings, _: IncludeResolver, *, follow_chunks: bool = False) -> list[Job]:
    return Session(settings).jobs(follow_chunks=follow_chunks)


def choose_validator(settings: Settings) -> tuple[str | None, list[Diagnostic]]:
    return Session(settings).validator()


def load_shaders(
    settings: Settings, jobs: Sequence[Job] | None = None
) -> tuple[list["Shader"], list[Diagnostic]]:
    return Session(settings).compile(jobs)
