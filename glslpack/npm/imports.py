"""Builds the shaders that a bundler imports. integrations/npm/src/protocol.ts has the shapes."""

import functools
import json
import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import click

from glslpack.cli.report import format_diagnostic
from glslpack.config.loading import config_paths, first_config, load_settings
from glslpack.config.settings import Settings
from glslpack.diagnostics import Code, Diagnostic, GlslpackError, has_errors, merge_repeats
from glslpack.emit.source_map import source_map
from glslpack.emit.typescript import declarations
from glslpack.hosts.neighbours import Neighbours
from glslpack.hosts.tables import DEFAULT_HOST
from glslpack.link.host_faults import unwritten_overrides
from glslpack.link.overrides import combine_overrides, parse_overrides
from glslpack.options import Job, Options
from glslpack.output.results import unknown_overrides
from glslpack.pipeline import Shader
from glslpack.project.session import Session
from glslpack.source.resolver import ancestors, bare_target, is_within
from glslpack.source.store import stamp
from glslpack.validate.glslang import BUILTIN

Json = dict[str, Any]

_LINK_CODES = frozenset({Code.LINK, Code.GUESSED_LINK, Code.UNUSED_MISMATCH})


def build(request_text: str) -> str:
    """Answers a `Request` with an `Answer`."""
    request = json.loads(request_text)
    project = request["project"]
    configs = _config_paths(request)
    config_stamps = {path: stamp(path) for path in configs}
    config = next(filter(os.path.isfile, configs), None)
    try:
        config = project.get("config") or first_config(configs, project["base"])[0]
        answer = _importer(json.dumps(_configured(request, config))).answer(request)
    except GlslpackError as error:
        answer = {
            "text": None,
            "problems": _problems(error.diagnostics, project["base"]),
            "linkProblems": [],
            "partners": [],
            "missing": [],
            "isCacheable": False,
            "own": [],
            "stamps": {},
        }
    # Some bundlers refuse to watch paths above the repository.
    answer["own"] += [p for p in configs if p == config or is_within(p, project["reach"][0])]
    stamps = (answer["stamps"] | config_stamps).items()
    answer["stamps"] = {
        path: seen and [round(seen.changed_ns / 1e6), round(seen.modified_ns / 1e6), seen.size]
        for path, seen in stamps
    }
    return json.dumps(answer)


def _config_paths(request: Json) -> list[str]:
    """Where a shader's config may be: in its own package, or at or above the bundler's root."""
    if named := request["project"].get("config"):
        return [named]
    return config_paths([*request["packageFolders"], *ancestors(request["project"]["root"])])


def _configured(request: Json, config: str | None) -> Json:
    """The request's project, with the config that was found."""
    table = request["project"]["table"]
    if config and os.path.dirname(config) in request["packageFolders"]:
        # These options name the importer's folders, and the package's config has its own.
        table = {key: value for key, value in table.items() if key not in ("include", "aliases")}
    return {**request["project"], "config": config, "table": table}


@functools.lru_cache(maxsize=16)
def _importer(project_text: str) -> "Importer":
    return Importer(json.loads(project_text))


class Importer:
    """Builds one project's imports over one session, which it keeps up with the disk."""

    def __init__(self, project: Json) -> None:
        def read_settings() -> Settings:
            flags = {"config": project["config"], "validator": BUILTIN}
            settings = load_settings(project["base"], project["reach"], flags, project["table"])
            return replace(settings, aliases={**project["aliases"], **settings.aliases})

        self._session = Session(read_settings)
        self._programs: dict[tuple[Job, ...], list[Shader]] = {}

    def answer(self, request: Json) -> Json:
        """The `Answer` to a `Request`. Raises GlslpackError for a wrong config or override."""
        session, files = self._session, self._session.files
        if changed := files.changed():
            session.invalidate(changed)
            self._programs.clear()
        configs = [session.settings.real(name) for name in [session.settings.config] if name]
        for path in configs:
            files.is_file(path)
        jobs, is_entry = self._jobs(request)
        program = self._compile(jobs, validate=is_entry)
        settings = session.settings
        own = [stage for stage in program if stage.job.path == settings.real(request["file"])]
        others = [stage for stage in program if stage not in own]
        reported = (diagnostic for stage in program for diagnostic in stage.diagnostics)
        linking = [d for d in reported if others and d.code in _LINK_CODES]
        faults = [d for stage in own for d in stage.diagnostics if d not in linking]
        shader = own[-1]
        refusals = unknown_overrides(parse_overrides(request["defines"]), program)
        refusals += unwritten_overrides(shader.host)
        faults += refusals
        if not shader.ok:
            shader = self._unvalidated(jobs, program.index(shader), optimize=not has_errors(faults))
        is_usable = shader.ok and not has_errors(refusals)
        if is_usable and settings.validate == "warn":
            faults, linking = _as_warnings(faults), _as_warnings(linking)
        wants_map = request["wantsMap"] if settings.source_map is None else settings.source_map
        inputs = [*configs, *(path for stage in program for path in self._inputs(stage))]
        for path in inputs:
            files.is_file(path)
        lookups = (lookup for stage in own for lookup in stage.linked.lookups)
        manifests = (path for stage in own for path in stage.linked.manifests)
        sources = [*(p for stage in own for p in _read(stage)), *filter(files.is_file, manifests)]
        missing = (lookup for lookup in lookups if not session.resolver.find(*lookup).path)
        return {
            "text": shader.bundle.text if is_usable else None,
            "map": source_map(shader.bundle) if is_usable and wants_map else None,
            "types": declarations(shader.interface) if is_usable and request["wantsTypes"] else "",
            "problems": _problems(faults, files.base),
            "linkProblems": _problems(linking, files.base),
            "partners": [stage.job.path for stage in others],
            "missing": [(bare_target(target), importer) for target, importer in missing],
            "own": [*configs, *sources],
            "stamps": {path: files.stamps[path] for path in inputs},
            "isCacheable": is_usable and settings.cache,
        }

    def _jobs(self, request: Json) -> tuple[list[Job], bool]:
        """The imported file's program, and True; or else the file as a snippet, and False."""
        session = self._session
        (named,) = session.jobs([request["file"]])
        if not request["isGlsl"]:
            return [replace(named, options=Options(host=DEFAULT_HOST))], False
        is_entry = not session.is_snippet(request["file"])
        asked = parse_overrides(request["defines"])
        return [
            replace(
                job,
                options=replace(
                    job.options, overrides=combine_overrides(job.options.overrides, asked)
                ),
                text=request.get("text") if job.path == named.path else None,
            )
            for job in (session.program_of(named) if is_entry else [named])
        ], is_entry

    def _compile(self, jobs: Sequence[Job], *, validate: bool) -> list[Shader]:
        """Compiles a program once, although its stages are imported one by one."""
        if (key := tuple(jobs)) not in self._programs:
            self._programs[key] = self._session.compile(jobs, validate=validate)[0]
        return self._programs[key]

    def _unvalidated(self, jobs: Sequence[Job], index: int, *, optimize: bool) -> Shader:
        """The shader to use if its errors are waived. Invalid code is never optimised."""
        if not optimize:
            jobs = [job.unoptimized for job in jobs]
        return self._session.compile(jobs, validate=False)[0][index]

    def _inputs(self, shader: Shader) -> list[str]:
        """Every path whose contents, or absence, can change the shader or its verdict."""
        paths = [*_read(shader), *shader.host_files]
        if shader.tracked and shader.tracked.answers:
            neighbours = Neighbours(self._session.resolver)
            paths += neighbours.shaders(os.path.dirname(shader.job.path))
        return paths


def _as_warnings(diagnostics: Iterable[Diagnostic]) -> list[Diagnostic]:
    return [replace(diagnostic, severity="warning") for diagnostic in diagnostics]


def _read(shader: Shader) -> list[str]:
    """The shader's sources, and the paths at which its includes were looked for."""
    linked, common = shader.linked, shader.host.common
    sources = (*linked.sources, *filter(None, [common]))
    return [*(e.path for e in sources), *(p for tried in linked.lookups.values() for p in tried)]


def _problems(diagnostics: Iterable[Diagnostic], base: str) -> list[Json]:
    return [
        {
            "severity": diagnostic.severity,
            "code": diagnostic.code,
            "message": diagnostic.message,
            "file": diagnostic.file and os.path.normpath(os.path.join(base, diagnostic.file)),
            "line": diagnostic.line,
            "column": diagnostic.column,
            "length": diagnostic.length,
            "lineText": diagnostic.source_line or "",
            "remarks": diagnostic.remarks(),
            "text": click.unstyle(format_diagnostic(diagnostic)),
        }
        for diagnostic in merge_repeats(diagnostics)
    ]
