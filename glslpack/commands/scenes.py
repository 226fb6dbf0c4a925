"""Finds all that an entry's picture needs: its vertex shader, its buffers and their inputs."""

import functools
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from glslpack.commands.choosing import sole_string
from glslpack.commands.wiring import buffer_files, unwired_warning
from glslpack.config.settings import Settings
from glslpack.config.variants import Choice, pass_macros
from glslpack.diagnostics import Code, Diagnostic, GlslpackError, failure, merge_repeats
from glslpack.link.overrides import Override
from glslpack.options import Job
from glslpack.pipeline import Shader
from glslpack.project.session import Session
from glslpack.project.shared_vertex import writes_inputs
from glslpack.render.camera import Camera
from glslpack.render.feeds import Point, Size
from glslpack.render.reads import used_names
from glslpack.render.scene import Scene, SceneProgram
from glslpack.render.uniforms import element_names
from glslpack.semantics.reflection import Interface
from glslpack.semantics.uniforms import flat_uniforms
from glslpack.source.code_files import is_code_file, split_string_name
from glslpack.syntax.language import SHADER_SUFFIXES

Variant = tuple[Choice, ...]

DEFAULT_SIZE = (800, 600)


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

    def all_textures(self, settings: Settings) -> list[str]:
        """The textures of the whole project and of the command, whichever entry reads them."""
        return [*settings.texture_paths, *self.textures.values()]


def compile_scenes(
    session: Session,
    inputs: Inputs,
    jobs: Sequence[Job],
    variants: Sequence[Variant] = ((),),
    *,
    validate: bool = True,
    is_written: bool = False,
) -> tuple[dict[tuple[Job, Variant], Scene], list[Diagnostic]]:
    """The scene of each job in each variant, and all their diagnostics.

    The stages of one program share a scene. If the picture `is_written`, an unwired buffer is an
    error. Raises GlslpackError only if the work cannot begin, or if a texture names a shader that
    is not there.
    """
    compiler = _SceneCompiler(session, inputs, validate, is_written)
    programs = {(job, v): session.program_of(job, v) for job in jobs for v in variants}
    compiler.compile(job for stages in programs.values() for job in stages)
    scenes = {key: compiler.scene(stages, *key) for key, stages in programs.items()}
    # An override may be meant for one pass alone.
    known = {name for shader in compiler.shaders.values() for name in shader.settable}
    diagnostics = compiler.diagnostics
    kept = [d for d in diagnostics if d.code != Code.UNKNOWN_OVERRIDE or d.symbol not in known]
    return scenes, merge_repeats(kept)


def is_shader(path: str) -> bool:
    """Whether a texture's path names a shader, in a file or in a string, and not a picture."""
    return path.lower().endswith(SHADER_SUFFIXES) or is_code_file(split_string_name(path)[0])


class _SceneCompiler:
    """Follows textures from entry to entry, and compiles each job once."""

    def __init__(self, session: Session, inputs: Inputs, validate: bool, is_written: bool) -> None:
        self._session, self._inputs = session, inputs
        self._validate, self._is_written = validate, is_written
        self._scenes: dict[tuple[object, ...], Scene] = {}
        self._jobs_in = functools.cache(functools.partial(_jobs_in, session))
        self._shared = session.shared_vertices()
        self.shaders: dict[Job, Shader] = {}
        self.diagnostics: list[Diagnostic] = []

    def compile(self, jobs: Iterable[Job]) -> list[Shader]:
        jobs = list(jobs)
        if new := [job for job in dict.fromkeys(jobs) if job not in self.shaders]:
            shaders, diagnostics = self._session.compile(new, validate=self._validate)
            self.shaders.update(zip(new, shaders, strict=True))
            self.diagnostics += diagnostics
        return [self.shaders[job] for job in jobs]

    def scene(self, program: Sequence[Job], job: Job, variant: Variant) -> Scene:
        fragment, vertex = self._stages(program, job, variant)
        if (key := (fragment.job.path, fragment.linked.stage, variant)) not in self._scenes:
            programs: dict[str, SceneProgram] = {}
            self._follow(fragment, vertex, variant, programs)
            shown, *others = programs.values()
            if (self._validate or self._is_written) and (warning := self._unwired(shown, others)):
                heeded = fragment.heeded([warning])
                added = [replace(d, severity="error") if self._is_written else d for d in heeded]
                reported = replace(fragment, diagnostics=(*fragment.diagnostics, *added))
                shown = replace(shown, fragment=reported)
                self.diagnostics += added
            self._scenes[key] = Scene((shown, *others))
        return self._scenes[key]

    def _unwired(self, shown: SceneProgram, others: Sequence[SceneProgram]) -> Diagnostic | None:
        """A warning if a sampler is unset while no texture names a neighbouring buffer file."""
        settings, shaders = self._session.settings, [p.fragment for p in (shown, *others)]
        if not (shown.fragment.host.buffer_file and any(map(self._unset_samplers, shaders))):
            return None
        named = set(map(settings.real, self._inputs.all_textures(settings)))
        neighbours = self._jobs_in(os.path.dirname(shown.fragment.job.name))
        buffers = buffer_files(shown.fragment, neighbours)
        if not (unread := [job for job in buffers if settings.real(job.name) not in named]):
            return None
        shaders += self._session.compile(unread, validate=False)[0]
        left = {s.job.name: samplers for s in shaders if (samplers := self._unset_samplers(s))}
        return unwired_warning(settings, sorted({job.name for job in unread}), left)

    def _unset_samplers(self, shader: Shader) -> list[str]:
        """The samplers that the shader reads, and that neither the config nor a flag fills."""
        stated = self._session.settings.for_file(shader.job.name).get("textures", {})
        filled = {*stated, *self._inputs.textures}
        return [sampler for sampler in _read_samplers([shader]) if sampler not in filled]

    def _stages(
        self, program: Sequence[Job], job: Job, variant: Variant
    ) -> tuple[Shader, Shader | None]:
        """The program's fragment shader (or else the job's own shader), and its vertex shader."""
        shaders = self.compile(program)
        named = [shader for shader in shaders if shader.job.path == job.path][-1]
        stages = {shader.linked.stage: shader for shader in (*shaders, named)}
        if "frag" not in stages or named.linked.stage not in ("vert", "frag"):
            return named, None
        if len(stages) == 1:
            return named, self._shared_vertex(named, variant)
        # A stage between the two is not drawn, so the vertex shader would not fit.
        return stages["frag"], stages.get("vert") if len(stages) == 2 else None

    def _shared_vertex(self, fragment: Shader, variant: Variant) -> Shader | None:
        """The vertex shader that `fragment` shares with others, if it writes every input."""
        # The application's code says which stages a string goes with.
        has_inputs = fragment.ok and not fragment.job.is_string and fragment.interface.inputs
        if not (has_inputs and (job := self._shared.vertex_of(fragment.job, variant))):
            return None
        # A trial compile: the errors of a vertex shader that does not fit are not reported.
        [vertex] = self._session.compile([job], validate=False)[0]
        return self.compile([job])[0] if writes_inputs(vertex, fragment) else None

    def _follow(
        self,
        fragment: Shader,
        vertex: Shader | None,
        variant: Variant,
        programs: dict[str, SceneProgram],
    ) -> str:
        """Adds a program to `programs`, and then the programs that it reads. Returns its name."""
        settings, inputs, is_shown = self._session.settings, self._inputs, not programs
        macros = pass_macros(variant)
        name = " ".join([settings.display(fragment.job.path), *macros])
        if name in programs:
            return name
        stated = settings.for_file(fragment.job.name)
        textures = stated.get("textures", {})
        # The flags override the config of the shown entry, but not that of a buffer.
        textures = {**textures, **inputs.textures} if is_shown else {**inputs.textures, **textures}
        geometry = (inputs.geometry if is_shown else None) or stated.get("geometry")
        program = programs[name] = SceneProgram(
            name,
            fragment,
            vertex,
            None if macros else geometry,
            {**stated.get("uniforms", {}), **inputs.uniforms},
            {sampler: path for sampler, path in textures.items() if not is_shader(path)},
            {},
            pass_macros=macros,
            sampling=stated.get("sampling", {}),
        )
        plain = tuple(choice for choice in variant if choice.label)
        for sampler in _read_samplers(program.shaders):
            path = textures.get(sampler) or textures.get(sampler.partition("[")[0], "")
            if is_shader(path):
                job = self._texture_job(sampler, path)
                stages = self._stages(self._session.program_of(job, plain), job, plain)
                program.buffers[sampler] = self._follow(*stages, plain, programs)
            elif not path and (branch := self._branch(fragment, sampler)):
                jobs = self._session.program_of(fragment.job, (*plain, branch))
                shader = self.compile(j for j in jobs if j.path == fragment.job.path)[-1]
                program.buffers[sampler] = self._follow(shader, None, (*plain, branch), programs)
        return name

    def _texture_job(self, sampler: str, path: str) -> Job:
        if not self._session.files.is_file(self._session.settings.real(path)):
            raise failure(Code.USAGE, f"cannot read {path}, the texture {sampler}: no such file")
        return sole_string(self._session.jobs([path]), path)

    def _branch(self, shader: Shader, sampler: str) -> Choice | None:
        """The unlabelled choice that selects the shader's branch for this buffer."""
        macro = shader.host.pass_macros([sampler]).get(sampler)
        if macro and self._session.graph.mentions(shader.job.path, macro):
            return Choice("", macro, (Override(macro, "1"),))
        return None


def _jobs_in(session: Session, folder: str) -> list[Job]:
    try:
        return session.jobs([os.path.join(folder, "*")])
    except GlslpackError:
        return []


def _read_samplers(shaders: Iterable[Shader]) -> Iterator[str]:
    """The samplers that the code may read; of an array, each element."""
    for shader in filter(lambda candidate: candidate.ok, shaders):
        declared = [var for var in shader.whole_interface.uniforms if "sampler" in var.type]
        used = used_names(shader) if declared else ()
        read = Interface(tuple(var for var in declared if var.name in used))
        yield from (name for uniform in flat_uniforms(read) for name in element_names(uniform))
