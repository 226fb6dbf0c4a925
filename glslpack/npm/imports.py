"""Builds the shaders that a bundler imports. integrations/npm/src/protocol.ts has the shapes."""

from dataclasses import replace

from glslpack.diagnostics import Code, failure, has_errors, listed
from glslpack.emit.source_map import source_map
from glslpack.emit.typescript import declarations
from glslpack.hosts.tables import DEFAULT_HOST
from glslpack.link.host_faults import unwritten_overrides
from glslpack.link.overrides import combine_overrides, parse_overrides
from glslpack.npm.problems import Json, as_warnings, problems
from glslpack.npm.project import BundlerProject, respond
from glslpack.npm.readers import code_dependencies
from glslpack.options import Job, Options
from glslpack.output.results import unknown_overrides
from glslpack.project.session import Session
from glslpack.source.code_files import split_string_name

_LINK_CODES = frozenset({Code.LINK, Code.GUESSED_LINK, Code.UNUSED_MISMATCH})


def build(request_text: str) -> str:
    """Answers a `Request` for a shader's file, or for one string, with an `Answer`."""
    return respond(request_text, _answer)


def _answer(project: BundlerProject, request: Json) -> Json:
    """Raises GlslpackError for a wrong config or override."""
    session, settings = project.session, project.session.settings
    named = _named(session, request["file"])
    jobs, is_entry = _jobs(session, named, request)
    program = project.compile(jobs, validate=is_entry)
    own = [stage for stage in program if stage.job.path == named.path]
    others = [stage for stage in program if stage not in own]
    reported = (diagnostic for stage in program for diagnostic in stage.diagnostics)
    linking = [d for d in reported if others and d.code in _LINK_CODES]
    faults = [d for stage in own for d in stage.diagnostics if d not in linking]
    shader = own[-1]
    refusals = unknown_overrides(parse_overrides(request["defines"]), program)
    refusals += unwritten_overrides(shader.host)
    faults += refusals
    if not shader.ok:
        # This is the shader to use if its errors are waived. Invalid code is never optimised.
        waived = [job.unoptimized for job in jobs] if has_errors(faults) else jobs
        shader = project.compile(waived, validate=False)[program.index(shader)]
    is_usable = shader.ok and not has_errors(refusals)
    if is_usable and settings.validate == "warn":
        faults, linking = as_warnings(faults), as_warnings(linking)
    wants_types = request["wantsTypes"] and not named.is_string
    code = split_string_name(request["file"])[0]
    return {
        "text": shader.bundle.text if is_usable else None,
        "map": source_map(shader.bundle) if is_usable and project.wants_map(request) else None,
        "types": declarations(shader.interface) if is_usable and wants_types else "",
        "problems": problems(faults, session.files.base),
        "linkProblems": problems(linking, session.files.base),
        "partners": [stage.job.path for stage in others],
        "isCacheable": is_usable and settings.cache,
        **(
            code_dependencies(project, code, own, others)
            if named.is_string
            else project.dependencies(own, others)
        ),
    }


def _named(session: Session, path: str) -> Job:
    """The job for a shader's file, a string, or a code file with one shader."""
    first, *others = session.jobs([path])
    if others:
        names = listed(job.name for job in (first, *others))
        message = f"{session.settings.display(path)} has {len(others) + 1} shaders"
        raise failure(Code.USAGE, message, f"name one of them: {names}")
    return first


def _jobs(session: Session, named: Job, request: Json) -> tuple[list[Job], bool]:
    """The named shader's program, and True; or else its file as a snippet, and False."""
    if not request["isGlsl"]:
        return [replace(named, options=Options(host=DEFAULT_HOST))], False
    is_entry = named.is_string or not session.is_snippet(request["file"])
    asked = parse_overrides(request["defines"])
    return [
        replace(
            job,
            options=replace(job.options, overrides=combine_overrides(job.options.overrides, asked)),
            text=request.get("text") if job.path == named.path else None,
            is_written=job.is_string,
        )
        for job in (session.program_of(named) if is_entry else [named])
    ], is_entry
