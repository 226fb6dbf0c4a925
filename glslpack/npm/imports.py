"""Builds the shaders that a bundler imports. integrations/npm/src/protocol.ts has the shapes."""

from collections.abc import Sequence
from dataclasses import replace

from glslpack.commands.choosing import sole_string
from glslpack.diagnostics import Diagnostic, has_errors
from glslpack.emit.source_map import source_map
from glslpack.emit.typescript import declarations
from glslpack.hosts.tables import DEFAULT_HOST
from glslpack.link.host_faults import unwritten_overrides
from glslpack.link.overrides import combine_overrides, parse_overrides
from glslpack.npm.dependencies import code_dependencies, file_dependencies, shader_dependencies
from glslpack.npm.problems import BINDING_CODES, LINK_CODES, Json, as_warnings, problems
from glslpack.npm.project import BundlerProject, Plan, respond
from glslpack.npm.uses import compile_once, uses_digest
from glslpack.options import Job, Options
from glslpack.pipeline import Shader
from glslpack.pipeline.mangling import name_map
from glslpack.project.session import Session
from glslpack.project.unknown_names import unknown_overrides
from glslpack.source.code_files import split_string_name


def build(request_text: str) -> str:
    """Answers a `Request` for a shader's file, or for one string, with an `Answer`."""
    return respond(request_text, _answer)


def draft(request_text: str) -> str:
    """Answers a `Request` for a shader's file with only its bundle, which is not validated.

    `build` will most likely give the same bundle. There is none if the shader fails to link, or
    is to be optimised.
    """
    return respond(request_text, _draft)


def _draft(project: BundlerProject, request: Json) -> Json:
    # Planning takes longer than linking, and an edit to a chunk hardly ever changes the plan.
    plan = project.plans.get(_plan_key(request)) or _plan(project, request)
    jobs = plan.programs[0]
    if any(job != job.unoptimized for job in jobs):
        return {}
    shader = project.compile(jobs, validate=False)[plan.stage]
    if not shader.ok:
        return {}
    bundle = shader.bundle
    return {"text": bundle.text, "map": source_map(bundle) if project.wants_map(request) else None}


def _answer(project: BundlerProject, request: Json) -> Json:
    """Raises GlslpackError for a wrong config or override."""
    session, settings = project.session, project.session.settings
    path, planned, is_entry, index = _plan(project, request)
    survey = project.names() if request["isGlsl"] and settings.options.mangle is not None else None
    if survey:
        planned = [list(map(survey.names.given_to, jobs)) for jobs in planned]
    programs = [
        compile_once(project, jobs) if is_entry else project.compile(jobs, validate=False)
        for jobs in planned
    ]
    stages = [stage for program in programs for stage in program]
    own = [stage for stage in stages if stage.job.path == path]
    others = [stage for stage in stages if stage.job.path != path]
    faults, links = _faults(programs, path)
    shader = programs[0][index]
    refusals = unknown_overrides(parse_overrides(request["defines"]), stages)
    refusals += [refusal for stage in own for refusal in unwritten_overrides(stage.host)]
    faults += refusals
    if not all(stage.ok for stage in own):
        # This is the shader to use if its errors are waived. Invalid code is never optimised.
        plain = [replace(job.unoptimized, mangling=job.mangling) for job in planned[0]]
        waived = plain if has_errors(faults) else planned[0]
        shader = project.compile(waived, validate=False)[index]
    is_usable = shader.ok and not has_errors(refusals)
    if is_usable and settings.validate == "warn":
        faults = as_warnings(faults)
        links = {partners: as_warnings(linking) for partners, linking in links.items()}
    wants_types = request["wantsTypes"] and not shader.job.is_string
    names = name_map(shader) if survey and is_usable else None
    answer = {
        "names": names,
        "text": shader.bundle.text if is_usable else None,
        "map": source_map(shader.bundle) if is_usable and project.wants_map(request) else None,
        "types": declarations(shader.interface, names) if is_usable and wants_types else "",
        "problems": problems(faults, session.files.base),
        "links": [
            {"partners": partners, "problems": problems(linking, session.files.base)}
            for partners, linking in links.items()
        ],
        "isCacheable": is_usable and settings.cache,
    }
    if survey and survey.shaders:
        # Any file may change the names, even one that is yet to be made.
        depends = shader_dependencies(project, [*own, *survey.shaders], others, survey.names.files)
        return answer | depends | {"isCacheable": False, "mangled": list(survey.names.words)}
    if shader.job.is_string:
        return answer | code_dependencies(project, [split_string_name(path)[0]], own, others)
    if request["isGlsl"]:
        answer["uses"] = uses_digest(session, path, has_problems=bool(faults or links))
    return answer | file_dependencies(project, own, others)


def _faults(
    programs: Sequence[Sequence[Shader]], path: str
) -> tuple[list[Diagnostic], dict[tuple[str, ...], list[Diagnostic]]]:
    """A shader's own diagnostics, and its link diagnostics by the other stages' paths."""
    faults: list[Diagnostic] = []
    links: dict[tuple[str, ...], list[Diagnostic]] = {}
    for program in programs:
        partners = tuple(stage.job.path for stage in program if stage.job.path != path)
        for stage in program:
            for diagnostic in stage.diagnostics:
                if partners and diagnostic.code in LINK_CODES:
                    links.setdefault(partners, []).append(diagnostic)
                elif stage.job.path == path or diagnostic.code in BINDING_CODES:
                    faults.append(diagnostic)
    return faults, links


def _plan(project: BundlerProject, request: Json) -> Plan:
    """Plans an import afresh, and keeps the plan for drafts."""
    named = _jobs_for(project.session, request["file"])
    path = named[0].path
    programs, is_entry = _programs(project.session, named, request)
    # One bundle serves every use. The stages of a one-file program have one text too.
    index = max(index for index, job in enumerate(programs[0]) if job.path == path)
    plan = project.plans[_plan_key(request)] = Plan(path, programs, is_entry, index)
    return plan


def _plan_key(request: Json) -> tuple[str, ...]:
    return request["file"], *request["defines"]


def _jobs_for(session: Session, path: str) -> list[Job]:
    """A job for each stage and use of a shader's file, a string, or a code file's one shader."""
    jobs = session.jobs([path], every_stage=True)
    shaders = {job.path: job for job in jobs}
    meant = sole_string([*shaders.values()], session.settings.display(path))
    return [job for job in jobs if job.path == meant.path]


def _programs(
    session: Session, named: Sequence[Job], request: Json
) -> tuple[list[list[Job]], bool]:
    """The programs of the named shader, and whether it is an entry rather than a snippet."""
    first = named[0]
    if not request["isGlsl"]:
        return [[replace(first, options=Options(host=DEFAULT_HOST))]], False
    is_entry = first.is_string or not session.is_snippet(request["file"])
    asked = parse_overrides(request["defines"])

    def with_request(job: Job) -> Job:
        return replace(
            job,
            options=replace(job.options, overrides=combine_overrides(job.options.overrides, asked)),
            text=request.get("text") if job.path == first.path else None,
            is_written=job.is_string and first.is_string,
        )

    leads = {job.program: job for job in named}.values()
    programs = [session.program_of(job) for job in leads] if is_entry else [[first]]
    return [list(map(with_request, jobs)) for jobs in programs], is_entry
