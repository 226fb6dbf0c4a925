"""`glslpack preview`: keeps a window showing the latest shader that compiles."""

import contextlib
import itertools
import os
import queue
import threading
from collections.abc import Callable, Iterable, Iterator

from glslpack.commands.loading import explain_errors
from glslpack.commands.pictures import write_picture
from glslpack.commands.reporting import Reporter, report_origins, report_unset
from glslpack.commands.scenes import DEFAULT_SIZE, Inputs, compile_scenes
from glslpack.commands.wiring import is_buffer
from glslpack.diagnostics import Code, Diagnostic, GlslpackError, exit_status, has_errors
from glslpack.options import Job
from glslpack.project.session import Session
from glslpack.render.canvas import Canvas
from glslpack.render.pictures import read_pictures
from glslpack.render.renderer import Renderer
from glslpack.render.scene import Scene
from glslpack.render.uniforms import check_inputs, find_uniform
from glslpack.render.window import KEYS, ORBIT_HELP, Window
from glslpack.source.code_files import is_code_file, split_string_name
from glslpack.syntax.language import split_stage


def run_preview(session: Session, inputs: Inputs, reporter: Reporter) -> None:
    """Runs until the window is closed. Raises GlslpackError if there is nothing to show."""
    first = _first_picture(session, inputs, reporter)
    window = Window(inputs.size or DEFAULT_SIZE, inputs.mouse, inputs.time, inputs.camera)
    with contextlib.closing(window):
        viewer = _Viewer(window, session, inputs, reporter, first)
        # Ctrl-C is one more way to close the window.
        watching = _watching(session, lambda: viewer.files, window)
        with watching as poll, contextlib.suppress(KeyboardInterrupt):
            reporter.message(KEYS)
            while window.is_open:
                if poll():
                    viewer.reload()
                viewer.step()


def _first_picture(session: Session, inputs: Inputs, reporter: Reporter) -> Scene:
    """The first entry that can be drawn. The errors of the others wait until they are shown."""
    scenes, diagnostics = compile_scenes(session, inputs, session.jobs())
    shaders = [shader for scene in scenes.values() for shader in scene.shaders]
    refusals: list[Diagnostic] = []
    if exit_status(diagnostics) < 2:
        passed = [scene for scene in scenes.values() if scene.ok]
        passed.sort(key=lambda s: is_buffer(session.settings, s.shown.job, s.shown.host.name))
        for scene in passed:
            try:
                drawable = scene.drawable()
            except GlslpackError as error:
                refusals += error.diagnostics
                continue
            check_inputs(inputs.uniforms, inputs.textures, shaders)
            read_pictures(drawable.passes)  # A bad file is reported before a window opens.
            entries = {None, *(shader.job.name for shader in scene.shaders)}
            reporter.diagnostics(d for d in diagnostics if d.entry in entries)
            return scene
    raise explain_errors([*diagnostics, *refusals], shaders)


@contextlib.contextmanager
def _watching(
    session: Session, files: Callable[[], Iterable[str]], window: Window
) -> Iterator[Callable[[], bool]]:
    """Runs the session's watch loop in a thread, and gives a function that polls it for changes."""
    events, stop = queue.SimpleQueue[GlslpackError | None](), threading.Event()
    changes = session.watch(files, stop)
    next(changes)

    def watch() -> None:
        try:
            for _ in changes:
                events.put(None)
                window.wake()
        except GlslpackError as error:
            events.put(error)

    def poll() -> bool:
        pending = [events.get() for _ in range(events.qsize())]
        for error in filter(None, pending):
            raise error
        return bool(pending)

    thread = threading.Thread(target=watch)
    thread.start()
    try:
        yield poll
    finally:
        stop.set()
        thread.join()


class _Viewer:
    """Shows the current entry, or the last scene that could be drawn, even another entry's."""

    def __init__(
        self, window: Window, session: Session, inputs: Inputs, reporter: Reporter, first: Scene
    ) -> None:
        self._window, self._session = window, session
        self._inputs, self._reporter = inputs, reporter
        self._job, self._scene, self._is_broken = first.shown.job, first, False
        self.files: list[str] = []
        """The pictures and shaders that are drawn, or were last tried."""
        self._known = {job.path for job in self._entries()} if self._job.is_string else set()
        self._renderer = self._prepare(first)
        self._announce(is_new=True)

    def step(self) -> None:
        """Acts on the keys, draws a frame if one is due, and waits for the next."""
        window = self._window
        while window.actions:
            try:
                if (action := window.actions.popleft()) == "screenshot":
                    self._screenshot()
                else:
                    self._switch_entry(1 if action == "next" else -1)
            except GlslpackError as error:
                self._reporter.diagnostics(error.diagnostics)
        if window.needs_frame:
            window.show(self._paint().framebuffer)
        states = ["error"] * self._is_broken + ["paused"] * window.is_paused
        window.set_title(" - ".join([self._job.name, *states, "glslpack"]))
        window.wait()

    def _paint(self) -> Canvas:
        renderer, frame = self._renderer, self._window.frame
        # Feedback that seeds itself in its first moments would stay black at a later time.
        if renderer.drawable.has_feedback and renderer.size != frame.size:
            self._window.rewind()
            frame = self._window.frame
        return renderer.paint(frame, {})

    def reload(self) -> None:
        """Compiles the current entry again. If that fails, the picture stays."""
        try:
            self._job = self._refreshed_job()
            self._show(self._job)
            self._announce(is_new=False)
        except GlslpackError as error:
            self._reporter.diagnostics(error.diagnostics)
            self._reporter.message("Keeping the last good picture")
            self._is_broken = True

    def _refreshed_job(self) -> Job:
        """The current entry's job after a change. A string that has gone is taken as renamed."""
        jobs, known = self._entries(), self._known
        new = [job for job in jobs if job.stage == self._job.stage and job.path not in known]
        renamed = new[0] if self._job.is_string and len(new) == 1 else self._job
        self._known = {job.path for job in jobs}
        return next(filter(self._is_current, jobs), renamed)

    def _announce(self, *, is_new: bool) -> None:
        reporter, entry, drawable = self._reporter, self._job.name, self._renderer.drawable
        reporter.message(f"{'Showing' if is_new else 'Reloaded'} {entry}")
        # What was set on the command line may be meant for another entry, or have been renamed.
        overrides = (override.name for override in self._session.settings.options.overrides)
        unused = [name for name in overrides if name not in self._scene.settable]
        given = {**self._inputs.uniforms, **self._inputs.textures}
        unused += [name for name in given if not find_uniform(name, drawable.uniforms)]
        if unused:
            reporter.message(f"Not applied: {entry} has no {' and no '.join(unused)}")
        unset = self._renderer.unset({})
        if is_new:
            report_origins(reporter, drawable.passes, unset)
        report_unset(reporter, unset)
        if is_new and any(drawn.has_camera for drawn in drawable.passes):
            reporter.message(ORBIT_HELP)

    def _screenshot(self) -> None:
        entry = self._job.name
        if not self._is_current(self._scene.shown.job):
            self._reporter.message(f"Nothing was saved: {entry} has errors, and no picture yet")
            return
        stem = split_stage(os.path.basename(self._job.output if self._job.is_string else entry))[0]
        names = (f"{stem}-{number}.png" for number in itertools.count(1))
        path = next(name for name in names if not os.path.lexists(name))
        self._paint()
        write_picture(self._renderer.picture(keeps_alpha=False), path)
        self._reporter.message(f"Wrote {path} (time {self._window.frame.time:.2f})")

    def _switch_entry(self, step: int) -> None:
        """Goes to the next entry that has a picture, or has errors and so may get one."""
        # The folder of a lone file is not among the inputs, so new files in it go unnoticed.
        self._session.invalidate([os.path.dirname(self._job.path)])
        jobs = self._entries()[::step]
        here = next((index for index, job in enumerate(jobs) if self._is_current(job)), -1)
        for job in [*jobs[here + 1 :], *jobs[: max(here, 0)]]:
            if job.stage not in (None, "frag"):
                continue  # Other stages are shown with their fragment shader.
            try:
                self._show(job)
            except GlslpackError as error:
                if error.diagnostics[0].code == Code.CANNOT_DRAW:
                    continue
                self._job, self._is_broken = job, True
                raise
            self._job = job
            self._announce(is_new=True)
            return
        self._reporter.message("There is no other entry to show")

    def _is_current(self, job: Job) -> bool:
        return job.path == self._job.path

    def _entries(self) -> list[Job]:
        """The entries that were named or, for one alone, those in its folder or its code file."""
        settings = self._session.settings
        file = split_string_name(settings.paths[0])[0] if len(settings.paths) == 1 else ""
        if is_code_file(file):
            return self._session.jobs([file])
        jobs = self._session.jobs()
        if not os.path.isfile(settings.absolute(file)):
            return jobs
        with contextlib.suppress(GlslpackError):
            others = self._session.jobs([os.path.dirname(file) or "."])
            jobs += (job for job in others if "/" not in job.output and job.path != jobs[0].path)
        return sorted(jobs, key=lambda job: os.path.basename(job.name))

    def _show(self, job: Job) -> None:
        """Compiles a job and draws it from now on. On GlslpackError, nothing has changed."""
        scenes, diagnostics = compile_scenes(self._session, self._inputs, [job])
        # An override may be meant for another entry.
        diagnostics = [d for d in diagnostics if d.code != Code.UNKNOWN_OVERRIDE]
        if has_errors(diagnostics):
            raise GlslpackError(*diagnostics)
        old, self._renderer = self._renderer, self._prepare(scene := scenes[job, ()])
        old.close()
        self._reporter.diagnostics(diagnostics)
        self._scene, self._is_broken = scene, False
        self._window.invalidate()

    def _prepare(self, scene: Scene) -> Renderer:
        drawable = scene.drawable()
        self.files = [*drawable.picture_paths, *(shader.job.path for shader in scene.shaders)]
        return Renderer(self._window.gl, drawable, read_pictures(drawable.passes))
