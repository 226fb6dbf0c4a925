"""Compiles a chunk that no entry includes, whose surroundings can only be guessed."""

import contextlib
import os
from dataclasses import replace

from glslpack.diagnostics import Code, GlslpackError
from glslpack.hosts import user_hosts
from glslpack.options import Job
from glslpack.pipeline import Shader, compile_jobs
from glslpack.project.session import Session
from glslpack.syntax.language import ES_100, ES_300, Version
from glslpack.validate.glslang import BUILTIN

# Errors about things that whoever pastes the snippet may supply.
_OF_SURROUNDINGS = frozenset(
    {Code.MISSING_MAIN, Code.MISSING_BODY, Code.UNDECLARED, Code.NO_PRECISION, Code.NO_OVERLOAD}
    | {Code.NOT_VALIDATED}
)
_HOST = "snippet"


def compile_snippet(session: Session, path: str, *, validate: bool) -> Shader:
    """Compiles a file as it stands, or in the version of the project's entries if better."""
    settings = session.settings
    job = Job(settings.display(path), path, os.path.basename(path), settings.options)
    version = _usual_version(session)
    hosts = user_hosts({_HOST: {"default_version": str(version)}})
    in_version = replace(job, options=replace(job.options, host=_HOST, hosts=hosts))

    def judged(job: Job) -> Shader:
        (shader,) = compile_jobs([job], session.resolver, BUILTIN if validate else None)
        kept = (report for report in shader.diagnostics if report.code not in _OF_SURROUNDINGS)
        return replace(shader, diagnostics=tuple(kept))

    plain = judged(job)
    if plain.host.adds_code or plain.linked.stated_version:
        return plain
    return min(judged(in_version), plain, key=lambda result: len(result.diagnostics))


def _usual_version(session: Session) -> Version:
    """The version of the project's first entry, with ES 3.00 in place of 1.00."""
    version = ES_100
    with contextlib.suppress(GlslpackError):
        (first,) = compile_jobs(session.jobs()[:1], session.resolver, None)
        version = first.compiled.bundle.version
    return ES_300 if version == ES_100 else version
