"""The build cache: the results of programs that were built without errors.

A record is named by the hash of its jobs, the request and the tools' versions. It is used only if
every source has the same contents, and every include leads to the same file. On disk a record is a
checksum, a line of JSON and the bundles, so a damaged or half-written one is simply a miss. One
more record holds the include graph's summaries.
"""

import contextlib
import hashlib
import io
import json
import os
import subprocess
import time
import zlib
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from glslpack.diagnostics import Code, Diagnostic, Fix, Related, Span, has_errors
from glslpack.hosts.neighbours import Neighbours
from glslpack.output.disk import file_digest
from glslpack.output.results import BuildRequest, Result, Stages
from glslpack.source.file_paths import ancestors
from glslpack.source.graph import FileSummary, IncludeGraph
from glslpack.source.store import stamp
from glslpack.syntax.cached import cached_property
from glslpack.validate.glslang import BUILTIN
from glslpack.version import VERSION

CACHE_FOLDER = ".glslpack-cache"

_MAX_AGE_SECONDS = 14 * 24 * 3600
_VERSION_TIMEOUT_SECONDS = 2


class Cache:
    """Keeps the last build's results in memory, and earlier ones on disk.

    A build calls `open`, `get`, `put` for each miss and, if it writes its outputs, `save`.
    """

    def __init__(self, graph: IncludeGraph) -> None:
        self._graph = graph
        self._folder: str | None = None
        self._has_opened = False
        self._context = ""
        self._request: BuildRequest | None = None
        self._memory: dict[Stages, list[Result]] = {}
        self._unsaved: set[Stages] = set()

    def open(self, *, on_disk: bool) -> None:
        """Begins a build, and gives the graph the summaries that are on disk."""
        self._folder = os.path.join(self._graph.resolver.root, CACHE_FOLDER) if on_disk else None
        if self._has_records and not self._has_opened:
            self._has_opened = True
            saved = json.loads(self._read(self._own_version) or b"{}")
            self._graph.saved = {digest: FileSummary(*fields) for digest, fields in saved.items()}

    @property
    def _has_records(self) -> bool:
        return bool(self._folder and os.path.isdir(self._folder))

    @cached_property
    def _own_version(self) -> str:
        """Identifies this copy of glslpack: its version and, for a checkout, its files' stamps."""
        stamps = sorted(_own_stamps(os.path.dirname(os.path.dirname(__file__))))
        return f"{VERSION} {hash(tuple(stamps))}"

    def _key(self, stages: Stages) -> str:
        """A program's key on disk. The tools are asked for their versions only if one is needed."""
        if not self._context and (request := self._request):
            resolver = self._graph.resolver
            # `writes` only adds errors, which are not cached, so `check` can use a build's records.
            plain = request._replace(describe_page=None, writes=False)
            asked = plain, bool(request.describe_page), resolver.files.base
            compiler = request.compiler and stamp(request.compiler)
            tools = _validator_version(request.validator), compiler and compiler.modified_ns
            # The search for a manifest ends at the nearest repository.
            tops = (os.path.join(folder, ".git") for folder in ancestors(resolver.root))
            repository = next(filter(os.path.exists, tops), None)
            self._context = ascii((self._own_version, tools, asked, repository))
        return f"{self._context}{stages!a}"

    def get(self, programs: Sequence[Stages], request: BuildRequest) -> list[list[Result]]:
        """Each program's cached results if current, or else []. Forgets all other programs."""
        files, resolver = self._graph.resolver.files, self._graph.resolver
        neighbours = Neighbours(resolver)
        host_digests: dict[str, str | None] = {}

        def has_host_files(digests: Mapping[str, str | None]) -> bool:
            for path in digests.keys() - host_digests.keys():
                host_digests[path] = file_digest(path)
            return digests.items() <= host_digests.items()

        def is_current(result: Result) -> bool:
            for target, importer, path in result.lookups:
                lookup = resolver.find(target, importer)
                if lookup.path != path or lookup.is_outside:
                    return False
            if any(neighbours.answer(query) != old for query, old in result.neighbour_lookups):
                return False
            has_sources = all(files.digest(path) == old for path, old in result.sources.items())
            return has_sources and has_host_files(result.host_files)

        remembered = self._memory if request == self._request else {}
        has_records = self._has_records
        self._request, self._context, self._memory = request, "", {}
        cached = []
        for stages in programs:
            results = remembered.get(stages) if remembered else None
            results = results or (self._load(stages) if has_records else [])
            if results and all(map(is_current, results)):
                self._memory[stages] = results
                cached.append(results)
            else:
                cached.append([])
        self._unsaved = {stages for stages in self._unsaved if stages in self._memory}
        return cached

    def put(self, stages: Stages, results: list[Result]) -> None:
        # Errors are not cached: their advice comes from files that the entry does not include.
        if not any(has_errors(result.diagnostics) for result in results):
            self._memory[stages] = results
            self._unsaved.add(stages)

    def save(self) -> None:
        """Writes the new records. A failure only makes the next build slower."""
        graph = self._graph
        digests = {path: graph.resolver.files.digest(path) for path in graph.summaries}
        summaries = {digest: graph.summaries[path] for path, digest in digests.items() if digest}
        has_new_summaries = not summaries.keys() <= graph.saved.keys()
        if not (self._folder and (self._unsaved or has_new_summaries)):
            return
        with contextlib.suppress(OSError):
            if os.path.isdir(self._folder):
                _remove_old_records(self._folder)
            else:
                os.mkdir(self._folder)
                with open(os.path.join(self._folder, ".gitignore"), "wb") as file:
                    file.write(b"*\n")
            if summaries:
                self._write(self._own_version, json.dumps(summaries).encode())
                graph.saved = summaries
            while self._unsaved:
                stages = self._unsaved.pop()
                self._write(self._key(stages), _pack(self._memory[stages]))

    def _load(self, stages: Stages) -> list[Result]:
        body = self._read(self._key(stages))
        return list(_unpack(body, stages)) if body else []

    def _read(self, key: str) -> bytes | None:
        name = hashlib.sha256(key.encode()).hexdigest()
        try:
            with open(f"{self._folder}{os.sep}{name}", "rb", buffering=0) as file:
                checksum, _, body = file.read().partition(b"\n")
        except OSError:
            return None
        return body if checksum == _checksum(name, body) else None

    def _write(self, key: str, body: bytes) -> None:
        name = hashlib.sha256(key.encode()).hexdigest()
        with open(f"{self._folder}{os.sep}{name}", "wb") as file:
            file.write(_checksum(name, body) + b"\n" + body)


def _checksum(name: str, body: bytes) -> bytes:
    return b"%08x" % zlib.crc32(body, zlib.crc32(name.encode()))


def _pack(results: list[Result]) -> bytes:
    records = [
        result._asdict()
        | {
            "job": None,
            "settable": sorted(result.settable),
            "diagnostics": list(map(vars, result.diagnostics)),
            "data": len(result.data),
            "spirv": len(result.spirv),
        }
        for result in results
    ]
    return b"".join(
        [json.dumps(records).encode(), b"\n", *(result.data + result.spirv for result in results)]
    )


def _unpack(body: bytes, stages: Stages) -> Iterator[Result]:
    stream = io.BytesIO(body)
    for job, record in zip(stages, json.loads(stream.readline().decode()), strict=True):
        record.update(
            job=job,
            settable=frozenset(record["settable"]),
            diagnostics=tuple(map(_diagnostic, record["diagnostics"])),
            data=stream.read(record["data"]),
            spirv=stream.read(record["spirv"]),
        )
        yield Result(**record)


def _diagnostic(fields: dict[str, Any]) -> Diagnostic:
    values: dict[str, Any] = {k: tuple(v) if type(v) is list else v for k, v in fields.items()}
    values["code"] = Code(fields["code"])
    values["related"] = tuple(Related(label, Span(*span)) for label, span in fields["related"])
    if fields["fix"]:
        title, span, text = fields["fix"]
        values["fix"] = Fix(title, Span(*span), text)
    return Diagnostic(**values)


def _remove_old_records(folder: str) -> None:
    oldest = time.time() - _MAX_AGE_SECONDS
    for file in list(os.scandir(folder)):
        with contextlib.suppress(OSError, ValueError):
            is_record = len(bytes.fromhex(file.name)) == 32
            if is_record and file.stat().st_mtime < oldest:
                os.remove(file)


def _own_stamps(folder: str) -> Iterator[tuple[int, int]]:
    for child in list(os.scandir(folder)):
        if child.is_dir():
            yield from _own_stamps(child.path) if child.name != "__pycache__" else ()
            continue
        try:
            status = child.stat()
        except OSError:
            continue  # An editor's temporary file may be gone by now.
        yield status.st_mtime_ns, status.st_size


def _validator_version(validator: str | None) -> object:
    if validator == BUILTIN or not (validator and (stamped := stamp(validator))):
        return None
    try:
        process = subprocess.run(
            [validator, "--version"],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_VERSION_TIMEOUT_SECONDS,
        )
    except (OSError, subprocess.SubprocessError):
        return None  # If the validator does not work, the build says so.
    return stamped.modified_ns, stamped.size, process.stdout
