"""A project as the live page sees it: always as it is on disk, with the page's values on top."""

import hashlib
import io
import shlex
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from glslpack.diagnostics import Code, Diagnostic, GlslpackError, exit_status
from glslpack.link.constants import Constant
from glslpack.link.overrides import Override, combine_overrides
from glslpack.options import Job
from glslpack.pipeline import Shader
from glslpack.project.session import Session
from glslpack.render.textures import read_picture
from glslpack.render.uniforms import check_inputs, uniform_values
from glslpack.semantics.reflection import flat_uniforms
from glslpack.source.resolver import is_within
from glslpack.source.store import Stamp, stamp
from glslpack.web.controls import Change, constant_groups, tunable_constants
from glslpack.web.page import describe, describe_diagnostic, line_origins


class _Picture(NamedTuple):
    """A `--texture` file, as it is served."""

    stamp: Stamp | None
    name: str
    """A hash, so that the page can tell a new picture by its address."""
    png: bytes


class _Tuned(NamedTuple):
    """An entry, compiled with the page's changes."""

    shader: Shader
    diagnostics: list[Diagnostic]
    constants: list[Constant]
    """With the values that they have without the page."""
    overrides: Sequence[Override]
    """Those of the page."""


class LiveProject:
    """Answers the live page's questions from a session. Threads may share it."""

    def __init__(
        self,
        session: Session,
        build_flags: Sequence[str],
        uniforms: Mapping[str, str],
        textures: Mapping[str, str],
    ) -> None:
        """`build_flags` go into every build command.

        Raises GlslpackError for a mistake in the command. Errors in shaders are left to the page.
        """
        self._session, self._build_flags = session, build_flags
        self._uniforms, self._textures = uniforms, textures
        self._pictures: dict[str, _Picture] = {}
        self.jobs = self._list_jobs()
        """By the entry's name on the page."""
        self._load_pictures()
        self._check_usage()

    def _list_jobs(self) -> dict[str, Job]:
        jobs: dict[str, Job] = {}
        for job in self._session.jobs():
            jobs[job.name if job.output in jobs else job.output] = job
        return jobs

    def _load_pictures(self) -> None:
        for sampler, path in self._textures.items():
            if sampler not in self._pictures or self._pictures[sampler].stamp != stamp(path):
                self._pictures[sampler] = _as_png(path)

    def _check_usage(self) -> None:
        self._session.validator()
        if self._session.settings.options.overrides or self._uniforms or self._textures:
            shaders, diagnostics = self._session.compile()
            if mistakes := [each for each in diagnostics if exit_status([each]) == 2]:
                raise GlslpackError(*mistakes)
            # The uniforms of a broken shader are not known.
            if all(shader.ok for shader in shaders):
                check_inputs(self._uniforms, self._textures, shaders)

    def overviews(self) -> Iterator[dict[str, object]]:
        """The entries, and the errors of the project as a whole: now, and after each change."""
        for _ in self._session.watch(self._textures.values):
            faults: Sequence[Diagnostic] = ()
            jobs = {}
            try:
                jobs = self._list_jobs()
                self._load_pictures()
            except GlslpackError as error:
                faults = error.diagnostics
            # While the config is broken, the page keeps its entries and its picture.
            if not self._session.config_faults:
                self.jobs = jobs
            yield {"entries": [*self.jobs], "diagnostics": [*map(describe_diagnostic, faults)]}

    def picture(self, name: str) -> bytes | None:
        """The PNG that a view names; None for an unknown name."""
        return next((each.png for each in self._pictures.values() if each.name == name), None)

    def view(self, entry: str, changes: Sequence[Change]) -> dict[str, object] | None:
        """All that the page shows for an entry; None for an unknown entry."""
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
            "origins": line_origins(shader.context.bundle) if shader.ok else [],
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
        try:
            [shader], found = self._session.compile([job], validate=validate)
        except GlslpackError as error:  # The validator does not work.
            [shader], _ = self._session.compile([job], validate=False)
            found = list(error.diagnostics)
        # An override from the command line or the config may be meant for another entry.
        return shader, [each for each in found if each.code != Code.UNKNOWN_OVERRIDE]

    def _command(self, shader: Shader, overrides: Sequence[Override]) -> str:
        """The command that builds the entry as the page shows it."""
        name, settings = shader.job.name, self._session.settings
        words = ["glslpack", "build", f"./{name}" if name.startswith("-") else name]
        given = [each for each in settings.options.overrides if each.name in shader.settable]
        for each in combine_overrides(given, overrides):
            assignment = f"{each.name}{each.parameters}={each.value}"
            words += ["-U", each.name] if each.value is None else [assignment]
        words += self._build_flags
        for folder in self._folders_out_of_reach(shader):
            words += ["-I", settings.display(folder)]
        return shlex.join(words)

    def _folders_out_of_reach(self, shader: Shader) -> list[str]:
        """The served folders with chunks that the entry may not include when it is named alone."""
        settings = self._session.settings
        alone = replace(settings, paths=(shader.job.path,)).new_resolver()
        reached = [alone.root, settings.base, *alone.include_dirs, *alone.given_dirs]
        paths = (source.path for source in shader.linked.sources)
        beyond = [path for path in paths if not any(is_within(path, each) for each in reached)]
        served = self._session.resolver.given_dirs
        return [folder for folder in served if any(is_within(path, folder) for path in beyond)]


def _as_png(path: str) -> _Picture:
    """A picture as a PNG, decoded as by `render`, so that the browser sees the same pixels."""
    stamped, encoded = stamp(path), io.BytesIO()
    read_picture(path).save(encoded, "PNG", compress_level=1, icc_profile=None)
    png = encoded.getvalue()
    return _Picture(stamped, f"{hashlib.sha256(png).hexdigest()[:16]}.png", png)
