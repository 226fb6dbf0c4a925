"""Remembers the results of programs that were built without errors.

A record's name is the hash of what was asked for, and of the tools. What it holds is used only if
every source still has the same contents, and every include still leads to the same file. On disk a
record is a checksum, a line of JSON and the bundles, so one that is damaged, or half written by a
build that was killed or is still running, is simply a miss.
"""

import contextlib
import functools
import hashlib
import io
import json
import os
import time
from collections.abc import Iterator
from typing import Any

from glslpack.diagnostics import Diagnostic, GlslpackError, has_errors
from glslpack.project.planning import Stages
from glslpack.project.results import Result, Work, file_digest, source_digest
from glslpack.project.tools import tool_versions
from glslpack.source.files import read_source
from glslpack.source.resolver import IncludeResolver

CACHE_FOLDER = ".glslpack-cache"

_MAX_AGE_SECONDS = 14 * 24 * 3600

Memory = dict[str, list[Result]]
"""Records by key, for a caller that builds again and again."""


class Cache:
    """For one build: it looks at each source once."""

    def __init__(
        self, resolver: IncludeResolver, work: Work, *, on_disk: bool, memory: Memory | None
    ) -> None:
        self._resolver, self._work = resolver, work
        self._folder = os.path.join(resolver.root, CACHE_FOLDER) if on_disk else None
        self._has_records = self._folder is not None and os.path.isdir(self._folder)
        self._memory = memory
        # What this build does not ask for again is forgotten.
        self._remembered = dict(memory or {})
        if memory:
            memory.clear()
        self._unsaved: list[tuple[Stages, list[Result]]] = []
        self._source_digest = functools.cache(_digest_now)
        self._file_digest = functools.cache(file_digest)

    def get(self, stages: Stages) -> list[Result] | None:
        if not (self._has_records or self._remembered):
            return None
        key = self._key(stages)
        results = self._remembered.get(key) or self._load(key, stages)
        if results is None or not all(map(self._is_current, results)):
            return None
        if self._memory is not None:
            self._memory[key] = results
        return results

    def put(self, stages: Stages, results: list[Result]) -> None:
        if all(map(_can_be_kept, results)):
            self._unsaved.append((stages, results))
            if self._memory is not None:
                self._memory[self._key(stages)] = results

    def save(self) -> None:
        """A cache that cannot be written makes the next build slower, and nothing worse."""
        if not (self._folder and self._unsaved):
            return
        with contextlib.suppress(OSError):
            if self._has_records:
                _remove_old_records(self._folder)
            else:
                os.mkdir(self._folder)
                _write(os.path.join(self._folder, ".gitignore"), b"*\n")
            for stages, results in self._unsaved:
                key = self._key(stages)
                body = _pack(results)
                _write(os.path.join(self._folder, key), _checksum(key, body) + b"\n" + body)

    @functools.cached_property
    def _context(self) -> str:
        return ascii((tool_versions(self._work.validator), self._work, os.getcwd()))

    def _key(self, stages: Stages) -> str:
        return hashlib.sha256(f"{self._context}{stages!a}".encode()).hexdigest()

    def _load(self, key: str, stages: Stages) -> list[Result] | None:
        if not (self._folder and self._has_records):
            return None
        try:
            with open(os.path.join(self._folder, key), "rb") as file:
                checksum, _, body = file.read().partition(b"\n")
        except OSError:
            return None
        return list(_unpack(body, stages)) if checksum == _checksum(key, body) else None

    def _is_current(self, result: Result) -> bool:
        for target, importer, path in result.lookups:
            lookup = self._resolver.find(target, importer)
            if lookup.path != path or lookup.is_outside:
                return False
        return all(self._source_digest(p) == old for p, old in result.sources.items()) and all(
            self._file_digest(path) == old for path, old in result.host_files.items()
        )


def _can_be_kept(result: Result) -> bool:
    # An error's advice comes from files that the entry does not include.
    return not has_errors(result.diagnostics)


def _digest_now(path: str) -> str | None:
    try:
        return source_digest(read_source(path, path))
    except GlslpackError:
        return None


def _checksum(key: str, body: bytes) -> bytes:
    return hashlib.sha256(key.encode() + body).hexdigest().encode()


def _pack(results: list[Result]) -> bytes:
    records = [
        each._asdict()
        | {
            "job": None,
            "settable": sorted(each.settable),
            "diagnostics": list(map(vars, each.diagnostics)),
            "data": len(each.data),
        }
        for each in results
    ]
    return b"".join([json.dumps(records).encode(), b"\n", *(each.data for each in results)])


def _unpack(body: bytes, stages: Stages) -> Iterator[Result]:
    stream = io.BytesIO(body)
    for job, record in zip(stages, json.loads(stream.readline()), strict=True):
        record.update(
            job=job,
            settable=frozenset(record["settable"]),
            diagnostics=tuple(map(_diagnostic, record["diagnostics"])),
            data=stream.read(record["data"]),
        )
        yield Result(**record)


def _diagnostic(fields: dict[str, Any]) -> Diagnostic:
    values: dict[str, Any] = {k: tuple(v) if type(v) is list else v for k, v in fields.items()}
    return Diagnostic(**values)


def _write(path: str, data: bytes) -> None:
    with open(path, "wb") as file:
        file.write(data)


def _remove_old_records(folder: str) -> None:
    oldest = time.time() - _MAX_AGE_SECONDS
    for file in list(os.scandir(folder)):
        with contextlib.suppress(OSError, ValueError):
            is_record = len(bytes.fromhex(file.name)) == 32
            if is_record and file.stat().st_mtime < oldest:
                os.remove(file)
