"""A project as the live page sees it: always as it is on disk, with the page's values on top."""

import hashlib
import os
import threading
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from glslpack.commands.scenes import Inputs, compile_scenes, is_shader
from glslpack.commands.wiring import is_buffer
from glslpack.diagnostics import Diagnostic, GlslpackError, exit_status
from glslpack.options import Job
from glslpack.project.session import Session
from glslpack.render.uniforms import check_inputs
from glslpack.web.build_command import build_command
from glslpack.web.controls import constant_groups
from glslpack.web.descriptions import Description, describe, describe_diagnostic, line_origins
from glslpack.web.media import MediaStore, browser_picture
from glslpack.web.saving import plan_saving
from glslpack.web.tunables import Change
from glslpack.web.tuning import Tuner


class ViewRequest(NamedTuple):
    """The entry that the page asks for, with the values and the geometry that the user chose."""

    entry: str
    changes: Sequence[Change]
    geometry: str | None = None


class LiveProject:
    """Answers the live page's requests from a session. Threads may share it."""

    def __init__(self, session: Session, build_flags: Sequence[str], inputs: Inputs) -> None:
        """`build_flags` go into every build command.

        Raises GlslpackError for a mistake in the command. Errors in shaders are left to the page.
        """
        self._session, self._build_flags, self.inputs = session, build_flags, inputs
        self._tuner, self._saving = Tuner(session, inputs), threading.Lock()
        self.media = MediaStore(browser_picture)
        self.jobs = _by_name(session.jobs())
        """The jobs, by the entry's name on the page."""
        folders = sorted(session.settings.starts(session.settings.inputs))
        self.identity = hashlib.sha256(ascii(folders).encode()).hexdigest()[:16]
        """A hash by which a page notices that its port has come to serve another project."""
        self._check_usage()

    def _check_usage(self) -> None:
        """Raises GlslpackError for a missing validator, or a wrong override, uniform or texture."""
        session, inputs = self._session, self.inputs
        session.validator()
        for path in inputs.textures.values():
            if not is_shader(path):
                self.media.picture(path)
        if session.settings.options.overrides or inputs.uniforms or inputs.textures:
            scenes, diagnostics = compile_scenes(session, inputs, list(self.jobs.values()))
            if mistakes := [d for d in diagnostics if exit_status([d]) == 2]:
                raise GlslpackError(*mistakes)
            # The uniforms of a broken shader are not known.
            if all(scene.ok for scene in scenes.values()):
                shaders = [stage for scene in scenes.values() for stage in scene.shaders]
                check_inputs(inputs.uniforms, inputs.textures, shaders)

    def states(self) -> Iterator[Description]:
        """Yields the project's entries and its own errors: at once, and after each change."""
        for _ in self._session.watch(self._textures):
            self._tuner = Tuner(self._session, self.inputs)
            faults, settings = self._list_jobs(), self._session.settings
            drawn = {job.program for job in self.jobs.values() if job.stage == "frag"}
            # A vertex shader has the picture of its fragment shader.
            listed = {
                name: job
                for name, job in self.jobs.items()
                if job.stage != "vert" or job.program not in drawn
            }
            ranks = {
                name: (job.output.endswith(".vert"), is_buffer(settings, job))
                for name, job in listed.items()
            }
            yield {
                "project": self.identity,
                "listed": [*listed],
                "first": min(ranks, key=ranks.__getitem__, default=None),
                "diagnostics": [*map(describe_diagnostic, faults)],
            }

    def _textures(self) -> list[str]:
        return self.inputs.all_textures(self._session.settings)

    def _list_jobs(self) -> Sequence[Diagnostic]:
        """Renews `jobs`, and returns what is wrong with the project as a whole."""
        session, faults = self._session, self._session.config_errors
        # While the config is broken, the page keeps its entries and its picture.
        if faults:
            return faults
        try:
            jobs = session.jobs()
        except GlslpackError as error:
            jobs, faults = [], error.diagnostics
        # A file that has lost its `main` stays, to show that error, until another includes it.
        paths = {job.path for job in jobs}
        lost = [
            job
            for job in self.jobs.values()
            if job.path not in paths and os.path.isfile(job.path)
            if not (session.graph.has_main(job.path) or session.settings.excludes(job.name))
            if job.path not in session.graph.reach(paths)
        ]
        self.jobs = _by_name(sorted([*jobs, *lost], key=lambda job: job.name) if lost else jobs)
        return () if lost else faults

    def view(self, request: ViewRequest) -> Description | None:
        """All that the page shows for an entry; None for an unknown entry."""
        if not (job := self.jobs.get(request.entry)):
            return None
        try:
            tuned = self._tuner.tune(job, request.changes, request.geometry)
        except GlslpackError as error:
            shader = {"name": request.entry, "host": ""}
            diagnostics = [*map(describe_diagnostic, error.diagnostics)]
            return {"shader": shader, "file": job.name, "diagnostics": diagnostics, "command": ""}
        description, passes = describe(tuned.scene, self.media)
        origins = [[line_origins(p.vertex.bundle), line_origins(p.fragment.bundle)] for p in passes]
        sources = [source for shader in tuned.scene.shaders for source in shader.linked.sources]
        return {
            "shader": description | {"name": request.entry},
            "file": job.name,
            "passOrigins": origins,
            "constants": constant_groups(tuned.tunables, job.name),
            "diagnostics": [describe_diagnostic(d, sources) for d in tuned.diagnostics],
            "command": build_command(self._session, tuned, self.jobs.values(), self._build_flags),
        }

    def save(
        self, request: ViewRequest, destination: str, agreed: str | None
    ) -> Description | None:
        """Describes what saving would change, and does it if that is what the user `agreed` to.

        None for an unknown entry. Raises GlslpackError.
        """
        if not (job := self.jobs.get(request.entry)):
            return None
        with self._saving:
            tuned = self._tuner.tune(job, request.changes, request.geometry)
            plan = plan_saving(self._session, tuned, destination)
            if agreed is not None:
                plan.carry_out(agreed)
        return plan.describe()


def _by_name(jobs: Sequence[Job]) -> dict[str, Job]:
    named: dict[str, Job] = {}
    for job in jobs:
        named[job.name if job.is_string or job.output in named else job.output] = job
    return named
