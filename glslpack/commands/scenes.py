"""Finds all that an entry's picture needs: its vertex shader, its buffers and their inputs."""

import contextlib
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from glslpack.commands.wiring import buffer_files, is_named_after, unwired_warning
from glslpack.config.variants import Choice
from glslpack.diagnostics import Code, Diagnostic, GlslpackError, failure, merge_repeats
from glslpack.link.overrides import Override
from glslpack.options import Job
from glslpack.pipeline import Shader
from glslpack.project.session import Session
from glslpack.render.camera import Camera
from glslpack.render.feeds import Point, Size
from glslpack.render.passes import used_names
from glslpack.render.scene import Scene, SceneProgram
from glslpack.render.uniforms import element_names
from glslpack.semantics.reflection import Interface, flat_uniforms
from glslpack.syntax.language import SHADER_SUFFIXES

Variant = tuple[Choice, ...]


@dataclass(frozen=True)
class Inputs:
    """What the user chose to draw with. None leaves the choice to the command or the config."""

    size: Size | None = None
    time: float = 0.0
    mouse: Point | None = None
    uniforms: Mapping[str, str] = field(default_factory=dict)
    """The text of each uniform's value."""
    textures: Mapping[str, str] = field(default_factory=dict)
    """The path of each sampler's picture or shader."""
    geometry: str | None = None
    camera: Camera = field(default_factory=Camera)
    frame: int | None = None
    """The number of the frame to draw, after all those before it."""


def compile_scenes(
    session: Session,
    inputs: Inputs,
    jobs: Sequence[Job],
    variants: Sequence[Variant] = ((),),
    *,
    validate: bool = True,
) -> tuple[dict[tuple[Job, Variant], Scene], list[Diagnostic]]:
    """The scene of each of `session.jobs` in each variant, and the diagnostics of all.

    The stages of one program share a scene. Raises GlslpackError only if the work cannot begin,
    or if a texture names a shader that is not there.
    """
    compiler = _Compiler(session, inputs, validate)
    programs = {(job, it): session.program_of(job, it) for job in jobs for it in variants}
    compiler.compile(job for stages in programs.values() for job in stages)
    scenes = {key: compiler.scene(stages, *key) for key, stages in programs.items()}
    # An override may be meant for one pass alone.
    known = {name for shader in compiler.shaders.values() for name in shader.settable}
    found = compiler.diagnostics
    kept = [d for d in found if d.code != Code.UNKNOWN_OVERRIDE or d.symbol not in known]
    return scenes, merge_repeats(kept)


def is_shader(path: str) -> bool:
    return path.lower().endswith(SHADER_SUFFIXES)


class _Compiler:
    """Follows textures from entry to entry, and compiles each job once."""

    def __init__(self, session: Session, inputs: Inputs, validate: bool) -> None:
        self._session, self._inputs, self._validate = session, inputs, validate
        self._scenes: dict[tuple[object, ...], Scene] = {}
        self._loose: dict[str, list[Job]] = {}
        self._folders: dict[str, list[Job]] = {}
        self.shaders: dict[Job, Shader] = {}
        self.diagnostics: list[Diagnostic] = []

    def compile(self, jobs: Iterable[Job]) -> list[Shader]:
        jobs = list(jobs)
        if new := [job for job in dict.fromkeys(jobs) if job not in self.shaders]:
            shaders, found = self._session.compile(new, validate=self._validate)
            self.shaders.update(zip(new, shaders, strict=True))
            self.diagnostics += found
        return [self.shaders[job] for job in jobs]

    def scene(self, program: Sequence[Job], job: Job, variant: Variant) -> Scene:
        fragment, vertex = self._stages(program, job, variant)
        if (key := (fragment.job.path, fragment.linked.stage, variant)) not in self._scenes:
            steps: dict[str, SceneProgram] = {}
            self._follow(fragment, vertex, variant, steps)
            shown, *others = steps.values()
            if self._validate and (warning := self._unwired(shown, others)):
                shown = replace(shown, fragment=fragment.reporting([warning]))
                self.diagnostics += shown.fragment.diagnostics[len(fragment.diagnostics) :]
            self._scenes[key] = Scene((shown, *others))
        return self._scenes[key]

    def _jobs_in(self, folder: str) -> list[Job]:
        if folder not in self._folders:
            self._folders[folder] = []
            with contextlib.suppress(GlslpackError):
                self._folders[folder] = list(self._session.jobs([os.path.join(folder, "*")]))
        return self._folders[folder]

    def _unwired(self, shown: SceneProgram, others: Sequence[SceneProgram]) -> Diagnostic | None:
        """The warning if a sampler is left open beside a buffer's file that no texture names."""
        settings, shaders = self._session.settings, [it.fragment for it in (shown, *others)]
        if not (shown.fragment.host.buffer_file and any(map(self._open_samplers, shaders))):
            return None
        tables = (
            self._inputs.textures,
            *(it.get("textures", {}) for it in settings.files.values()),
        )
        named = {settings.real(path) for table in tables for path in table.values()}
        neighbours = self._jobs_in(os.path.dirname(shown.fragment.job.name))
        buffers = buffer_files(shown.fragment, neighbours)
        if not (unread := [job for job in buffers if settings.real(job.name) not in named]):
            return None
        shaders += self._session.compile(unread, validate=False)[0]
        left = {it.job.name: samplers for it in shaders if (samplers := self._open_samplers(it))}
        return unwired_warning(settings, sorted({job.name for job in unread}), left)

    def _open_samplers(self, shader: Shader) -> list[str]:
        """The samplers that it reads, and that neither the config nor a flag fills."""
        stated = self._session.settings.for_file(shader.job.name).get("textures", {})
        filled = {*stated, *self._inputs.textures}
        return [each for each in _read_samplers([shader]) if each not in filled]

    def _stages(
        self, program: Sequence[Job], job: Job, variant: Variant
    ) -> tuple[Shader, Shader | None]:
        """The program's fragment shader, or else the job's own; and its vertex shader."""
        shaders = self.compile(program)
        own = [each for each in shaders if each.job.path == job.path][-1]
        stages = {each.linked.stage: each for each in (*shaders, own)}
        if "frag" not in stages or own.linked.stage not in ("vert", "frag"):
            return own, None
        if len(stages) == 1:
            return own, self._shared_vertex(own, variant)
        # A stage between the two is not drawn, so the vertex shader would not fit.
        return stages["frag"], stages.get("vert") if len(stages) == 2 else None

    def _shared_vertex(self, fragment: Shader, variant: Variant) -> Shader | None:
        """The vertex shader that it is named after, or else the folder's one without a partner.

        It must write every input.
        """
        session, folder = self._session, os.path.dirname(fragment.job.name)
        if not (fragment.ok and (inputs := {each.name for each in fragment.interface.inputs})):
            return None
        vertices = [job for job in self._jobs_in(folder) if job.stage == "vert"]
        if folder not in self._loose:
            self._loose[folder] = [job for job in vertices if len(session.program_of(job)) == 1]
        found = [job for job in vertices if is_named_after(fragment.job, job)] or self._loose[
            folder
        ]
        if len(found) != 1:
            return None
        job = next(it for it in session.program_of(found[0], variant) if it.stage == "vert")
        # Only a look: the faults of a shader that does not fit are not this one's.
        [vertex] = session.compile([job], validate=False)[0]
        fits = vertex.ok and inputs <= {each.name for each in vertex.interface.outputs}
        return self.compile([job])[0] if fits else None

    def _follow(
        self,
        fragment: Shader,
        vertex: Shader | None,
        variant: Variant,
        steps: dict[str, SceneProgram],
    ) -> str:
        """Adds the step of a program, and then those that it reads. Returns its name."""
        settings, inputs, is_shown = self._session.settings, self._inputs, not steps
        macros = [each.tag for each in variant if not each.label]
        name = " ".join([settings.display(fragment.job.path), *macros])
        if name in steps:
            return name
        stated = settings.for_file(fragment.job.name)
        textures = stated.get("textures", {})
        # The flags are about the entry that is shown. A buffer gets what its config leaves open.
        textures = {**textures, **inputs.textures} if is_shown else {**inputs.textures, **textures}
        geometry = (inputs.geometry if is_shown else None) or stated.get("geometry")
        step = steps[name] = SceneProgram(
            name,
            fragment,
            vertex,
            None if macros else geometry,
            {**stated.get("uniforms", {}), **inputs.uniforms},
            {sampler: path for sampler, path in textures.items() if not is_shader(path)},
            {},
            is_branch=bool(macros),
            sampling=stated.get("sampling", {}),
        )
        plain = tuple(each for each in variant if each.label)
        for sampler in _read_samplers(step.shaders):
            if is_shader(
                path := textures.get(sampler) or textures.get(sampler.partition("[")[0], "")
            ):
                job = self._texture_job(sampler, path)
                stages = self._stages(self._session.program_of(job, plain), job, plain)
                step.buffers[sampler] = self._follow(*stages, plain, steps)
            elif not path and (branch := self._branch(fragment, sampler)):
                program = self._session.program_of(fragment.job, (*plain, branch))
                shader = self.compile(it for it in program if it.path == fragment.job.path)[-1]
                step.buffers[sampler] = self._follow(shader, None, (*plain, branch), steps)
        return name

    def _texture_job(self, sampler: str, path: str) -> Job:
        if not self._session.files.is_file(self._session.settings.real(path)):
            raise failure(Code.USAGE, f"cannot read {path}, the texture {sampler}: no such file")
        return self._session.jobs([path])[0]

    def _branch(self, shader: Shader, sampler: str) -> Choice | None:
        """The unlabelled choice that selects the branch of the shader which draws this buffer."""
        stem = sampler.rstrip("0123456789")
        if prefix := shader.host.buffer_macros.get(stem):
            macro = prefix + sampler[len(stem) :]
            if self._session.graph.mentions(shader.job.path, macro):
                return Choice("", macro, (Override(macro, "1"),))
        return None


def _read_samplers(shaders: Iterable[Shader]) -> Iterator[str]:
    """The samplers that the code may read; of an array, each element."""
    for shader in filter(lambda each: each.ok, shaders):
        declared = [each for each in shader.whole_interface.uniforms if "sampler" in each.type]
        used = used_names(shader) if declared else ()
        read = Interface(tuple(each for each in declared if each.name in used))
        yield from (name for each in flat_uniforms(read) for name in element_names(each))
