"""The engine of `glslpack preview`: keeps a window showing the latest shader that compiles."""

import contextlib
import itertools
import os
import queue
import threading
from collections.abc import Callable, Iterator
from dataclasses import replace

from glslpack.diagnostics import Code, Diagnostic, GlslpackError, exit_status, has_errors
from glslpack.options import Job
from glslpack.pipeline import Shader
from glslpack.project.atomic import replacing
from glslpack.project.build import load_shaders, plan_jobs
from glslpack.project.drawing.loading import (
    DEFAULT_SIZE,
    Inputs,
    Reporter,
    explain_errors,
    report_unset,
)
from glslpack.project.settings import Settings
from glslpack.project.watch import changes
from glslpack.render.drawable import as_picture
from glslpack.render.renderer import Renderer
from glslpack.render.textures import read_pictures
from glslpack.render.uniforms import Values, check_inputs, find_uniform, uniform_values
from glslpack.render.window import KEYS, Action, Window
from glslpack.syntax.language import split_stage


def run_preview(read_settings: Callable[[], Settings], inputs: Inputs, reporter: Reporter) -> None:
    """Raises GlslpackError if there is nothing to show at the start."""
    first = _first_picture(read_settings(), inputs, reporter)
    with Window(inputs.size or DEFAULT_SIZE, inputs.mouse, inputs.time) as window:
        session = _Previewer(window, read_settings, inputs, reporter, first)
        with _watching(read_settings(), session, window) as saves:
            reporter.message(KEYS)
            # Ctrl-C is one more way to close the window.
            with contextlib.suppress(KeyboardInterrupt):
                while window.is_open:
                    session.step(has_changed=_drain(saves))


def _first_picture(settings: Settings, inputs: Inputs, reporter: Reporter) -> Shader:
    """Other entries' errors can wait until those entries are shown."""
    shaders, diagnostics = load_shaders(settings)
    refusals: list[Diagnostic] = []
    if exit_status(diagnostics) < 2:
        for shader in filter(lambda each: each.ok, shaders):
            try:
                as_picture(shader)
            except GlslpackError as error:
                refusals += error.diagnostics
                continue
            check_inputs(inputs.uniforms, inputs.textures, shaders)
            read_pictures(inputs.textures)
            reporter.diagnostics(
                each for each in diagnostics if each.entry in (None, shader.job.name)
            )
            return shader
    raise explain_errors([*diagnostics, *refusals], shaders)


class _Previewer:
    def __init__(
        self,
        window: Window,
        read_settings: Callable[[], Settings],
        inputs: Inputs,
        reporter: Reporter,
        first: Shader,
    ) -> None:
        self._window, self._read_settings, self._inputs = window, read_settings, inputs
        self._reporter = reporter
        self._job = first.job
        self._overrides = read_settings().options.overrides
        self._is_broken = False
        self._shown = first
        self._renderer, self._values = self._prepare(first)
        self.sources = self._files_of(first)
        """The files to watch. Replaced, never changed, because the watcher's thread reads it."""
        self._announce("Showing")

    def step(self, has_changed: bool) -> None:
        window = self._window
        if has_changed:
            self._reload()
        while window.actions:
            self._serve(window.actions.popleft())
        if window.needs_frame:
            window.show(self._renderer.paint(window.frame, self._values).framebuffer)
        states = ["error"] * self._is_broken + ["paused"] * window.is_paused
        window.set_title(" - ".join([self._name, *states, "glslpack"]))
        window.wait()

    @property
    def _name(self) -> str:
        return self._job.name

    def _announce(self, verb: str) -> None:
        self._reporter.message(f"{verb} {self._name}")
        # What was set on the command line may be meant for another entry, or have been renamed.
        overrides = (each.name for each in self._overrides)
        given = {**self._inputs.uniforms, **self._inputs.textures}
        unused = [name for name in overrides if name not in self._shown.settable]
        unused += [
            name for name in given if not find_uniform(name, self._renderer.drawable.uniforms)
        ]
        if unused:
            self._reporter.message(f"Not applied: {self._name} has no {' and no '.join(unused)}")
        report_unset(self._reporter, self._renderer.unset(self._values))

    def _serve(self, action: Action) -> None:
        try:
            if action == "screenshot":
                self._screenshot()
            else:
                self._go(1 if action == "next" else -1)
        except GlslpackError as error:
            self._reporter.diagnostics(error.diagnostics)

    def _screenshot(self) -> None:
        if not self._is_current(self._shown.job):
            self._reporter.message(
                f"Nothing was saved: {self._name} has errors, and no picture yet"
            )
            return
        stem = split_stage(os.path.basename(self._job.name))[0]
        names = (f"{stem}-{number}.png" for number in itertools.count(1))
        path = next(name for name in names if not os.path.lexists(name))
        frame = self._window.frame
        with replacing(path) as file:
            self._renderer.picture(frame, self._values, keeps_alpha=False).save(file, "PNG")
        self._reporter.message(f"Wrote {path} (time {frame.time:.2f})")

    def _reload(self) -> None:
        try:
            settings = self._read_settings()
            jobs = self._entries(settings)
            self._job = next((job for job in jobs if self._is_current(job)), self._job)
            self._show(settings, self._job)
            self._announce("Reloaded")
        except GlslpackError as error:
            self._reporter.diagnostics(error.diagnostics)
            self._reporter.message("Keeping the last good picture")
            self._is_broken = True

    def _go(self, step: int) -> None:
        """Stops at an entry that has errors, so that it can be mended; passes those for meshes."""
        settings = self._read_settings()
        jobs = self._entries(settings)[::step]
        here = next((index for index, job in enumerate(jobs) if self._is_current(job)), -1)
        for job in [*jobs[here + 1 :], *jobs[: max(here, 0)]]:
            try:
                self._show(settings, job)
            except GlslpackError as error:
                if error.diagnostics[0].code == Code.CANNOT_DRAW:
                    continue
                self._job, self._is_broken = job, True
                raise
            self._job = job
            self._announce("Showing")
            return
        self._reporter.message("There is no other entry to show")

    def _is_current(self, job: Job) -> bool:
        return job.path == self._job.path

    def _entries(self, settings: Settings) -> list[Job]:
        """Those that were named. One file alone brings in the others beside it."""
        jobs = plan_jobs(settings, settings.new_resolver())
        if len(settings.paths) != 1 or not os.path.isfile(settings.paths[0]):
            return jobs
        nearby = replace(settings, paths=(os.path.dirname(settings.paths[0]) or ".",))
        with contextlib.suppress(GlslpackError):
            others = plan_jobs(nearby, nearby.new_resolver())
            jobs += (job for job in others if "/" not in job.output and job.path != jobs[0].path)
        return sorted(jobs, key=lambda job: os.path.basename(job.name))

    def _show(self, settings: Settings, job: Job) -> None:
        """Raises GlslpackError, and then the picture stays as it was."""
        (shader,), found = load_shaders(settings, [job])
        # An override may be meant for another entry.
        found = [each for each in found if each.code != Code.UNKNOWN_OVERRIDE]
        self.sources |= self._files_of(shader)
        if has_errors(found):
            raise GlslpackError(*found)
        old, (self._renderer, self._values) = self._renderer, self._prepare(shader)
        old.release()
        self._reporter.diagnostics(found)
        self._shown, self._is_broken = shader, False
        self._window.invalidate()

    def _prepare(self, shader: Shader) -> tuple[Renderer, Values]:
        drawable = as_picture(shader)
        values = uniform_values(self._inputs.uniforms, drawable.uniforms)
        return Renderer(self._window.gl, drawable, read_pictures(self._inputs.textures)), values

    def _files_of(self, shader: Shader) -> frozenset[str]:
        textures = map(os.path.realpath, self._inputs.textures.values())
        return frozenset([*(source.path for source in shader.linked.sources), *textures])


_Saves = queue.SimpleQueue[GlslpackError | None]


@contextlib.contextmanager
def _watching(settings: Settings, session: _Previewer, window: Window) -> Iterator[_Saves]:
    """A queue that gets an item for each save, or the reason why watching has stopped."""
    saves, stop = _Saves(), threading.Event()
    batches = changes(settings, lambda: session.sources, stop)
    next(batches)

    def watch() -> None:
        try:
            for _ in batches:
                saves.put(None)
                window.wake()
        except GlslpackError as error:
            saves.put(error)

    thread = threading.Thread(target=watch)
    thread.start()
    try:
        yield saves
    finally:
        stop.set()
        thread.join()


def _drain(saves: _Saves) -> bool:
    found = [saves.get() for _ in range(saves.qsize())]
    for error in filter(None, found):
        raise error
    return bool(found)
