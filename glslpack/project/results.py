"""What a build keeps of each shader: plain data, cheap to cache and to pass between processes."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from glslpack.diagnostics import Diagnostic, close_match, has_errors
from glslpack.link.overrides import Override
from glslpack.options import Job
from glslpack.source.files import Source

if TYPE_CHECKING:
    from glslpack.pipeline import Shader


class Work(NamedTuple):
    """What is done to every job, beyond its own options."""

    validator: str | None
    verify: bool = False
    wants_facts: bool = False
    wants_page: bool = False


class Result(NamedTuple):
    job: Job
    settable: frozenset[str]
    diagnostics: tuple[Diagnostic, ...]
    data: bytes
    """The bundle."""
    stage: str
    linked_size: int
    """Bytes before optimisation."""
    sources: Mapping[str, str]
    """By real path, the digest of the entry and of each chunk, as they were read."""
    lookups: Sequence[Sequence[Any]]
    """The target, the including file and the file found, for each include."""
    host_files: Mapping[str, str | None]
    """By path, the digest of each of the host's own files; None for one that was missing."""
    facts: Mapping[str, Any]
    """For the manifest and the typed modules."""
    page: Mapping[str, Any]


def source_digest(source: Source) -> str:
    return hashlib.sha256(f"{source.undecoded_line} {source.text}".encode()).hexdigest()


def file_digest(path: str) -> str | None:
    try:
        with open(path, "rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return None


def unknown_overrides(
    overrides: Iterable[Override], results: Sequence["Result | Shader"]
) -> list[Diagnostic]:
    """An error for each override that no entry knows."""
    # An entry that could not be linked may know the name in a chunk that was not read.
    unread = ("missing-chunk", "outside-project", "unreadable", "not-utf8", "limit", "preprocessor")
    if not results or has_errors(d for r in results for d in r.diagnostics if d.code in unread):
        return []
    known = frozenset().union(*(result.settable for result in results))
    unknown = {each.name: each for each in overrides if each.name not in known}
    return [each.unknown(close_match(name, known)) for name, each in unknown.items()]
