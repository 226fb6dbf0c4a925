"""The static gallery of `build --emit html`: the page, with every picture's data inside."""

from collections.abc import Sequence
from dataclasses import replace

from glslpack.commands.scenes import Inputs, Variant, compile_scenes
from glslpack.config.variants import all_axes
from glslpack.diagnostics import GlslpackError
from glslpack.options import Job
from glslpack.output.results import Result
from glslpack.pipeline import Shader
from glslpack.project.session import Session
from glslpack.render.meshes import GEOMETRIES
from glslpack.render.scene import Scene, SceneProgram
from glslpack.web.document import document
from glslpack.web.files import Files, data_url, media_type, read_file
from glslpack.web.page import Description, describe

_DRAWING_KEYS = {"textures", "uniforms", "geometry"}


def describe_alone(shader: Shader) -> Description:
    """The description of a shader that may need nothing else, for the build cache; else empty."""
    if shader.linked.stage != "frag" or shader.interface.inputs or shader.host.buffer_macros:
        return {}
    program = SceneProgram(shader.job.name, shader, None, None, {}, {}, {})
    description = describe(Scene((program,)), Files(read_file))[0]
    return {} if description.get("hasCamera") else description


def make_gallery(session: Session, results: Sequence[Result]) -> str:
    """A page that draws each program of a build, and needs no server."""
    settings = session.settings
    files = Files(lambda path: read_file(settings.absolute(path), path))
    with_fragment = {built.job.program for built in results if built.stage == "frag"}
    with_others = {built.job.program[0] for built in results if built.stage != "frag"}
    shaders = []
    for result in results:
        job, description = result.job, result.page
        if result.stage == "vert" and job.program in with_fragment:
            continue
        is_configured = _DRAWING_KEYS & settings.for_file(job.name).keys()
        if not description or is_configured or job.program[0] in with_others:
            description = _describe_program(session, job, files)
        # Unlike the entry's name, the bundle's does not depend on the working folder.
        shaders.append({**description, "name": job.output, "variant": job.variant})
    passes = [drawn for shader in shaders for drawn in (shader, *shader.get("earlier", ()))]
    contents = {name: data_url(media_type(name), data) for name, data in files.contents.items()}
    has_samplers = any(drawn.get("samplers") for drawn in passes)
    return document(
        "gallery.js", {"shaders": shaders, "files": contents}, has_samplers=has_samplers
    )


def _describe_program(session: Session, job: Job, files: Files) -> Description:
    """Describes a program. A mesh also gets `alternatives`: its description on every geometry."""
    variant = _variant(session, job)
    try:
        scene = compile_scenes(session, Inputs(), [job], [variant], validate=False)[0][job, variant]
    except GlslpackError as error:
        return {"host": "", "problem": {"message": error.diagnostics[0].message, "help": None}}
    description = describe(scene, files)[0]
    if description.get("shownGeometry", "quad") == "quad":
        return description
    shown, *others = scene.programs
    scenes = {name: Scene((replace(shown, geometry=name), *others)) for name in GEOMETRIES}
    alternatives = {name: describe(other, files)[0] for name, other in scenes.items()}
    return description | {"alternatives": alternatives}


def _variant(session: Session, job: Job) -> Variant:
    """The variant whose choices' labels make up the job's variant label."""
    rest, variant = f"{job.variant} " if job.variant else "", []
    for axis in all_axes(session.settings.variants, session.settings.vary):
        if fitting := [choice for choice in axis.choices if rest.startswith(f"{choice.label} ")]:
            variant.append(max(fitting, key=lambda choice: len(choice.label)))
            rest = rest.removeprefix(f"{variant[-1].label} ")
    return tuple(variant)
