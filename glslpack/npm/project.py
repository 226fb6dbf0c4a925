"""A bundler's project: its config, and the session that answers its requests."""

import contextlib
import functools
import json
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from glslpack.config.loading import config_paths, first_config, load_settings
from glslpack.config.settings import Settings
from glslpack.diagnostics import GlslpackError
from glslpack.npm.problems import Json, problems
from glslpack.options import Job
from glslpack.pipeline import Shader
from glslpack.project.session import Session
from glslpack.source.file_paths import ancestors, is_within
from glslpack.source.store import stamp
from glslpack.validate.glslang import BUILTIN

if TYPE_CHECKING:
    from glslpack.npm.mangling import BundlerNames


def respond(request_text: str, answer_to: Callable[["BundlerProject", Json], Json]) -> str:
    """Answers a `Request`. `answer_to` gives the fields of the `Answer` that are not empty."""
    request = json.loads(request_text)
    given = request["project"]
    configs = _config_paths(request)
    config_stamps = {path: stamp(path) for path in configs}
    present = [path for path in configs if config_stamps[path]]
    config = next(iter(present), None)
    answer: Json = {"text": None, "stamps": {}, "isCacheable": False}
    answer |= {key: [] for key in ("edits", "problems", "links", "missing", "own", "searched")}
    try:
        config = given.get("config") or first_config(present, given["base"])[0]
        project = _project(json.dumps(_configured(request, config)))
        project.refresh(request["touched"], request["batch"])
        answer |= answer_to(project, request)
    except GlslpackError as error:
        answer["problems"] = problems(error.diagnostics, given["base"])
    # Some bundlers refuse to watch paths above the repository.
    answer["own"] += [p for p in configs if p == config or is_within(p, given["reach"][0])]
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
def _project(project_text: str) -> "BundlerProject":
    return BundlerProject(json.loads(project_text))


def forget_projects() -> None:
    """Drops every session, after a failure that may have left one half changed."""
    _project.cache_clear()


class Plan(NamedTuple):
    """What is to be compiled for one import."""

    path: str
    programs: list[list[Job]]
    is_entry: bool
    """False for a snippet, which is not validated."""
    stage: int
    """The index of the job in the first program whose bundle is imported."""


class BundlerProject:
    """A session that is kept in step with the disk, and the programs that it has compiled."""

    def __init__(self, project: Json) -> None:
        def read_settings() -> Settings:
            flags = {"config": project["config"], "validator": BUILTIN, "lint": True}
            settings = load_settings(project["base"], project["reach"], flags, project["table"])
            if project.get("keepsNames") and settings.options.mangle:
                settings = replace(settings, options=replace(settings.options, mangle=False))
            aliases = {**project["aliases"], **settings.aliases}
            return replace(settings, aliases=aliases, follows_bundles=False)

        self.session = Session(read_settings)
        self._programs: dict[tuple[bool, tuple[Job, ...]], list[Shader]] = {}
        self._foreign: Sequence[str] = project.get("foreign", ())
        self._names: BundlerNames | None = None
        self._touched: dict[str, float] = {}
        self._batch: int | None = None
        self.clean_programs: dict[object, list[Shader]] = {}
        """Programs without problems, kept for as long as only the application's code changes."""
        self.plans: dict[tuple[str, ...], Plan] = {}
        """The latest plan of each import, kept for as long as only shaders' texts change."""

    def refresh(self, touched: Mapping[str, float], batch: int) -> None:
        """Forgets what has changed. `touched` has the time of each code file's latest change.

        The session checks the files that it has read, and Node, which is faster, the other code.
        All requests of a `batch` were made before the first was answered, so they share one check.
        """
        session, files = self.session, self.session.files
        changed = files.changed() if batch != self._batch else set()
        self._batch = batch
        for path in (path for path, time in touched.items() if self._touched.get(path) != time):
            changed.add(path)
            # A stamped file counts as edited, which is cheaper to invalidate than a new one.
            if path in session.strings.application.search.files_in(session.resolver.root):
                files.is_file(path)
        self._touched |= touched
        if changed:
            code = session.strings.application.search.files_in(session.resolver.root)
            if not changed.issubset(code):
                self.clean_programs.clear()
            settings = session.settings
            session.invalidate(changed)
            if session.settings is not settings or not changed.isdisjoint(code):
                self.plans.clear()
            self._names = None
            self._programs.clear()
        for path in self.config_files():
            files.is_file(path)

    @contextlib.contextmanager
    def overlaid(self, path: str, text: str) -> Iterator[None]:
        """Gives a file another text for the length of a `with` block."""
        self.session.set_overlay(path, text)
        self._programs.clear()
        try:
            yield
        finally:
            self.session.drop_overlay(path)
            self._programs.clear()

    def compile(self, jobs: Sequence[Job], *, validate: bool) -> list[Shader]:
        """Compiles a program once, although its stages are asked for one by one."""
        if (key := (validate, tuple(jobs))) not in self._programs:
            self._programs[key] = self.session.compile(jobs, validate=validate)[0]
        return self._programs[key]

    def names(self) -> "BundlerNames":
        """The names that `mangle` chooses for the project. Raises GlslpackError."""
        from glslpack.npm.mangling import bundler_names

        self._names = self._names or bundler_names(self.session, self._foreign)
        return self._names

    def wants_map(self, request: Json) -> bool:
        stated = self.session.settings.source_map
        return bool(request["wantsMap"] if stated is None else stated)

    def config_files(self) -> list[str]:
        settings = self.session.settings
        return [settings.real(name) for name in [settings.config] if name]
