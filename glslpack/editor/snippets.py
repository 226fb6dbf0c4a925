"""Compiles a chunk that no entry includes, whose surroundings can only be guessed."""

import os
from dataclasses import replace

from glslpack.hosts import user_hosts
from glslpack.options import Job
from glslpack.pipeline import Shader, compile_jobs
from glslpack.project.session import Session
from glslpack.source.code_files import is_string_name
from glslpack.syntax.language import ES_100, ES_300, Version

_HOST = "snippet"


def compile_snippet(session: Session, path: str) -> Shader:
    """Links a file alone. If nothing gives it a version, it gets the nearest entry's."""
    settings = session.settings
    job = Job(settings.display(path), path, os.path.basename(path), settings.options)
    # It must not be linked with an entry whose name has the same stem.
    job = replace(job, program_key=path)
    (plain,) = compile_jobs([job], session.resolver, None)
    if plain.host.adds_code or plain.linked.stated_version:
        return plain
    hosts = user_hosts({_HOST: {"default_version": str(_usual_version(session, path))}})
    in_version = replace(job, options=replace(job.options, host=_HOST, hosts=hosts))
    return compile_jobs([in_version], session.resolver, None)[0]


def _usual_version(session: Session, path: str) -> Version:
    """The version of the nearest entry, with ES 3.00 in place of 1.00."""
    if is_string_name(path):  # Finding the nearest entry would read all the application's code.
        return ES_300
    versions = (shader.compiled.bundle.version for shader in session.entries_near(path, 1))
    return next((version for version in versions if version != ES_100), ES_300)
