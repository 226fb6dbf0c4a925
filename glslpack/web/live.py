"""A project as the live page sees it: always as it is on disk, with the page's values on top."""

import hashlib
import io
import os
import shlex
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from glslpack.diagnostics import Code, Diagnostic, GlslpackError
from glslpack.link.constants import Constant
from glslpack.link.overrides import Override, combine_overrides
from glslpack.options import Job
from glslpack.pipeline import Shader
from glslpack.project import watch
from glslpack.project.build import load_shaders, plan_jobs
from glslpack.project.settings import Settings
from glslpack.project.watch import Stamp, stamp
from glslpack.render.textures import read_picture
from glslpack.render.uniforms import uniform_values
from glslpack.semantics.reflection import flat_uniforms
from glslpack.source.resolver import display_path, is_within
from glslpack.web.controls import Change, constant_groups, tunable_constants
from glslpack.web.page import describe, describe_diagnostic, line_origins


class _Picture(NamedTuple):
    stamp: Stamp | None
    name: str
    """A hash, so that the page can tell a new picture by its address."""
    png: bytes


class _Tuned(NamedTuple):
    shader: Shader
    diagnostics: list[Diagnostic]
    constants: list[Constant]
    """With the values that they have without the page."""
    overrides: Sequence[Override]
    """Those of the page."""


class LiveProject:
    def __init__(
        self,
        read_settings: Callable[[], Settings],
        build_flags: Sequence[str],
        uniforms: Mapping[str, str],
        textures: Mapping[str, str],
    ) -> None:
        """`build_flags` go into every build command. Raises GlslpackError if nothing can start."""
        self._read_settings, self._build_flags = read_settings, build_flags
        self._uniforms, self._textures = uniforms, textures
        self._lock = threading.Lock()
        self._pictures: dict[str, _Picture] = {}
        self._load()

    def _load(self) -> None:
        self.settings = self._read_settings()
        self.jobs: dict[str, Job] = {}
        for job in plan_jobs(self.settings, self.settings.new_resolver()):
            self.jobs[job.name if job.output in self.jobs else job.output] = job
        for sampler, path in self._textures.items():
            if sampler not in self._pictures or self._pictures[sampler].stamp != stamp(path):
                self._pictures[sampler] = _as_png(path)

    def overviews(self) -> Iterator[dict[str, object]]:
        """The entries, and what ails the project as a whole: now, and after each change."""
        while True:
            watched = self.settings
            for _ in watch.changes(watched, self._watched_files):
                yield self._reload()
                if self.settings != watched:
                    break

    def _watched_files(self) -> list[str]:
        entries = (job.path for job in self.jobs.values())
        return [*entries, *map(os.path.realpath, self._textures.values())]

    def _reload(self) -> dict[str, object]:
        faults: Sequence[Diagnostic] = ()
        with self._lock:
            try:
                self._load()
            except GlslpackError as error:
                faults = error.diagnostics
        return {"entries": list(self.jobs), "diagnostics": list(map(describe_diagnostic, faults))}

    def picture(self, name: str) -> bytes | None:
        return next((each.png for each in self._pictures.values() if each.name == name), None)

    def view(self, entry: str, changes: Sequence[Change]) -> dict[str, object] | None:
        with self._lock:
            if not (job := self.jobs.get(entry)):
                return None
            shader, diagnostics, constants, overrides = self._tune(job, changes)
            given = {}
            try:
                if shader.ok:
                    given = uniform_values(self._uniforms, flat_uniforms(shader.whole_interface))
            except GlslpackError as error:
                diagnostics += error.diagnostics
            return {
                "shader": describe(shader, given) | {"name": entry},
                "file": job.name,
                "origins": line_origins(shader.subject.bundle) if shader.ok else [],
                "textures": {name: f"pictures/{it.name}" for name, it in self._pictures.items()},
                "constants": constant_groups(constants, job.name),
                "diagnostics": [describe_diagnostic(d, shader.linked.sources) for d in diagnostics],
                "command": self._command(shader, overrides),
            }

    def _tune(self, job: Job, changes: Sequence[Change]) -> _Tuned:
        """Applies the changes that fit a constant. One change may bring another's into being."""
        defaults: dict[str, Constant] = {}
        overrides: list[Override] = []
        validate = not changes
        while True:
            shader, diagnostics = self._compile(job, overrides, validate)
            present = tunable_constants(shader)
            defaults |= {name: each for name, each in present.items() if name not in defaults}
            fitting = [c for c in changes if c.name in defaults and c.type == defaults[c.name].type]
            try:
                wanted = [each.as_override() for each in fitting]
            except GlslpackError as error:
                return _Tuned(shader, list(error.diagnostics), list(defaults.values()), overrides)
            if validate and wanted == overrides:
                break
            overrides, validate = wanted, True
        # A changed control stays, so that it can be changed back.
        names = {*present, *(each.name for each in overrides)} if shader.ok else defaults.keys()
        shown = [each for name, each in defaults.items() if name in names]
        return _Tuned(shader, diagnostics, shown, overrides)

    def _compile(
        self, job: Job, overrides: Sequence[Override], validate: bool
    ) -> tuple[Shader, list[Diagnostic]]:
        combined = combine_overrides(job.options.overrides, overrides)
        job = replace(job, options=replace(job.options, overrides=combined))
        unvalidated = replace(self.settings, validate=False)
        try:
            [shader], found = load_shaders(self.settings if validate else unvalidated, [job])
        except GlslpackError as error:  # The validator does not work.
            [shader], found = load_shaders(unvalidated, [job])[0], list(error.diagnostics)
        # An override from the command line or the config may be meant for another entry.
        return shader, [each for each in found if each.code != Code.UNKNOWN_OVERRIDE]

    def _command(self, shader: Shader, overrides: Sequence[Override]) -> str:
        name = shader.job.name
        words = ["glslpack", "build", f"./{name}" if name.startswith("-") else name]
        given = [each for each in self.settings.options.overrides if each.name in shader.settable]
        for each in combine_overrides(given, overrides):
            assignment = f"{each.name}{each.parameters}={each.value}"
            words += ["-U", each.name] if each.value is None else [assignment]
        words += self._build_flags
        for folder in self._folders_out_of_reach(shader):
            words += ["-I", display_path(folder)]
        return shlex.join(words)

    def _folders_out_of_reach(self, shader: Shader) -> list[str]:
        """The served folders with chunks that the entry may not include when it is named alone."""
        alone = replace(self.settings, paths=(shader.job.path,)).new_resolver()
        reached = [alone.root, os.getcwd(), *alone.include_dirs, *alone.given_dirs]
        paths = (source.path for source in shader.linked.sources)
        beyond = [path for path in paths if not any(is_within(path, each) for each in reached)]
        served = self.settings.new_resolver().given_dirs
        return [folder for folder in served if any(is_within(path, folder) for path in beyond)]


def _as_png(path: str) -> _Picture:
    """Decoded as `render` decodes it, so that the browser sees the same pixels."""
    stamped, encoded = stamp(path), io.BytesIO()
    read_picture(path).save(encoded, "PNG", compress_level=1, icc_profile=None)
    png = encoded.getvalue()
    return _Picture(stamped, f"{hashlib.sha256(png).hexdigest()[:16]}.png", png)
