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
    step = SceneProgram(shader.job.name, shader, None, None, {}, {}, {})
    description = describe(Scene((step,)), Files(read_file))[0]
    return {} if description.get("hasCamera") else description


def make_gallery(session: Session, results: Sequence[Result]) -> str:
    """A page that draws each program of a build, and needs no server."""
    settings = session.settings
    files = Files(lambda path: read_file(settings.absolute(path), path))
    with_fragment = {each.job.program for each in results if each.stage == "frag"}
    with_others = {each.job.program[0] for each in results if each.stage != "frag"}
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
    passes = [each for it in shaders for each in (it, *it.get("earlier", ()))]
    contents = {name: data_url(media_type(name), it) for name, it in files.contents.items()}
    has_samplers = any(each.get("samplers") for each in passes)
    return document(
        "gallery.js", {"shaders": shaders, "files": contents}, has_samplers=has_samplers
    )


def _describe_program(session: Session, job: Job, files: Files) -> Description:
    """A mesh comes with its `alternatives`: the same on every geometry."""
    variant = _variant(session, job)
    try:
        scene = compile_scenes(session, Inputs(), [job], [variant], validate=False)[0][job, variant]
    except GlslpackError as error:
        return {"host": "", "problem": {"message": error.diagnostics[0].message, "help": None}}
    description = describe(scene, files)[0]
    if description.get("shownGeometry", "quad") == "quad":
        return description
    shown, *others = scene.steps
    scenes = {name: Scene((replace(shown, geometry=name), *others)) for name in GEOMETRIES}
    alternatives = {name: describe(each, files)[0] for name, each in scenes.items()}
    return description | {"alternatives": alternatives}


def _variant(session: Session, job: Job) -> Variant:
    """The choices whose labels make up the job's."""
    rest, variant = f"{job.variant} " if job.variant else "", []
    for axis in all_axes(session.settings.variants, session.settings.vary):
        if fitting := [each for each in axis.choices if rest.startswith(f"{each.label} ")]:
            variant.append(max(fitting, key=lambda each: len(each.label)))
            rest = rest.removeprefix(f"{variant[-1].label} ")
    return tuple(variant)
