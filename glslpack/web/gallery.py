"""The static gallery of `build --emit html`: the page, with every picture's data inside."""

import functools
import json
from collections.abc import Sequence, Set
from dataclasses import replace

from glslpack.commands.scenes import Inputs, Variant, compile_scenes
from glslpack.commands.wiring import is_buffer
from glslpack.config.variants import all_axes
from glslpack.diagnostics import Code, Diagnostic, GlslpackError, merge_repeats
from glslpack.options import Job
from glslpack.output.overviews import GalleryMaker
from glslpack.output.results import Report, Result
from glslpack.pipeline import Shader
from glslpack.project.session import Session
from glslpack.render.drawable import cannot_draw
from glslpack.render.meshes import GEOMETRIES
from glslpack.render.reads import used_names
from glslpack.render.scene import Scene, SceneProgram
from glslpack.web.descriptions import Description, describe, describe_picture, describe_problem
from glslpack.web.document import document, read_data
from glslpack.web.media import MediaStore, browser_picture, data_url, media_type

_DRAWING_KEYS = {"textures", "uniforms", "geometry"}


def describe_alone(shader: Shader) -> Description:
    """A shader's description for the build cache. It is empty if drawing needs other files."""
    host = shader.host
    if shader.linked.stage != "frag" or shader.interface.inputs or host.buffer_macros:
        return {}
    if host.buffer_file and not used_names(shader).isdisjoint(host.channels):
        return {}
    program = SceneProgram(shader.job.name, shader, None, None, {}, {}, {})
    description = describe(Scene((program,)), MediaStore(browser_picture))[0]
    return {} if description.get("hasCamera") else description


def prepare_gallery(session: Session, report: Report) -> tuple[Report, GalleryMaker]:
    """Describes each picture. Returns the report with any errors added, and the page's maker."""
    settings, results = session.settings, report.passed
    media = MediaStore(lambda path: browser_picture(settings.absolute(path), path))
    with_fragment = {built.job.program for built in results if built.stage == "frag"}
    with_others = {built.job.program[0] for built in results if built.stage != "frag"}
    shaders: dict[str, Description] = {}
    errors: list[Diagnostic] = []
    failed_programs = set()
    for result in results:
        job, description = result.job, result.page
        if result.stage == "vert" and job.program in with_fragment:
            continue
        is_configured = _DRAWING_KEYS & settings.for_file(job.name).keys()
        has_values = job.is_string or (job.use and job.use.bindings)
        try:
            if not description or is_configured or has_values or job.program[0] in with_others:
                description = _describe_program(session, job, media, report.failed)
        except GlslpackError as error:
            errors += (
                replace(d, file=d.file or job.name, entry=job.name) for d in error.diagnostics
            )
            failed_programs.add(job.program[0])
            continue
        # Unlike the entry's name, the bundle's does not depend on the working folder.
        shaders[job.output] = {
            **description,
            "name": job.output,
            "variant": job.variant,
            "isBuffer": is_buffer(settings, job, result.host),
        }
    failed = {result.job.path for result in results if result.job.program[0] in failed_programs}
    diagnostics = [*report.diagnostics, *merge_repeats(errors)]
    report = report._replace(diagnostics=diagnostics, failed=report.failed | failed)
    return report, functools.partial(_page, shaders, media)


def _page(
    described: dict[str, Description],
    media: MediaStore,
    results: Sequence[Result],
    earlier_page: str,
    kept: Set[str],
) -> str:
    """A page that draws the results and what is `kept` of an earlier page, and needs no server."""
    shaders, contents = _carried_over(earlier_page, kept)
    names = (result.job.output for result in results)
    shaders |= {name: described[name] for name in names if name in described}
    listed = [shaders[name] for name in sorted(shaders)]
    contents |= {name: data_url(media_type(name), data) for name, data in media.contents.items()}
    text = json.dumps(listed) if contents else ""
    contents = {address: contents[address] for address in sorted(contents) if address in text}
    passes = [drawn for shader in listed for drawn in (shader, *shader.get("earlier", ()))]
    has_samplers = any(drawn.get("samplers") for drawn in passes)
    data = {"shaders": listed, "files": contents}
    return document("gallery.js", data, has_samplers=has_samplers)


def _carried_over(page: str, kept: Set[str]) -> tuple[dict[str, Description], dict[str, str]]:
    """The kept shaders of an earlier page by name, and all of its files."""
    try:
        data = read_data(page)
        shaders = {shader["name"]: shader for shader in data["shaders"] if shader["name"] in kept}
        return shaders, dict(data["files"])
    except (ValueError, KeyError, TypeError):
        return {}, {}


def _describe_program(
    session: Session, job: Job, media: MediaStore, failed: Set[str]
) -> Description:
    """Describes a program. A mesh also gets `alternatives`: its description on every geometry.

    Raises GlslpackError if an input is missing or wrong, or is one of the `failed` entries.
    """
    variant = _variant(session, job)
    scenes, diagnostics = compile_scenes(
        session, Inputs(), [job], [variant], validate=False, is_written=True
    )
    scene = scenes[job, variant]
    # An override may be meant for another entry.
    if errors := [d for d in diagnostics if d.is_error and d.code != Code.UNKNOWN_OVERRIDE]:
        raise GlslpackError(*errors)
    if broken := [shader.job.name for shader in scene.shaders if shader.job.path in failed]:
        raise cannot_draw(job.name, f"its picture needs {broken[0]}, which has errors")
    try:
        description = describe_picture(scene, media)[0]
    except GlslpackError as error:
        if error.diagnostics[0].code != Code.CANNOT_DRAW:
            raise
        return describe_problem(scene, error)
    if description["shownGeometry"] == "quad":
        return description
    shown, *others = scene.programs
    meshes = {name: Scene((replace(shown, geometry=name), *others)) for name in GEOMETRIES}
    alternatives = {name: describe(other, media)[0] for name, other in meshes.items()}
    return description | {"alternatives": alternatives}


def _variant(session: Session, job: Job) -> Variant:
    """The variant whose choices' labels make up the job's variant label."""
    rest, variant = f"{job.variant} " if job.variant else "", []
    for axis in all_axes(session.settings.variants, session.settings.vary):
        if fitting := [choice for choice in axis.choices if rest.startswith(f"{choice.label} ")]:
            variant.append(max(fitting, key=lambda choice: len(choice.label)))
            rest = rest.removeprefix(f"{variant[-1].label} ")
    return tuple(variant)
