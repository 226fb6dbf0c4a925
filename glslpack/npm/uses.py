"""Tells whether the code's uses of shader files have changed, without compiling anything.

The answer for a shader file has a digest of its uses, in place of the stamps of the code. So an
edit to the code costs one reading of it, and only the shaders whose digests change are built again.
"""

import hashlib
import os
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from glslpack.application.use import Use
from glslpack.npm.dependencies import code_dependencies
from glslpack.npm.problems import Json, as_warnings, problems
from glslpack.npm.project import BundlerProject, respond
from glslpack.options import Job
from glslpack.pipeline import Shader
from glslpack.project.session import Session
from glslpack.source.code_files import is_code_file, is_string_name


class Digests(NamedTuple):
    """Two digests of the uses of one shader file."""

    meaning: str
    """Changes if the file's bundle may, or if a clean file may gain a problem."""
    exact: str
    """Changes with any edit to the code of those uses, which may move a problem or its excerpt."""


def describe(request_text: str) -> str:
    """Answers a `Request` for the folder of a `UsesDigest` with an `Answer` that has `digests`."""
    return respond(request_text, _answer)


def _answer(project: BundlerProject, request: Json) -> Json:
    session, settings = project.session, project.session.settings
    application = session.strings.application
    loaders = application.loaders_of([os.path.join(request["file"], "")])
    found = application.read(loaders)
    by_file: dict[str, list[Use]] = {}
    for use in found.uses:
        for path in use.files:
            by_file.setdefault(path, []).append(use)
    warnings = [
        w for w in found.warnings if settings.validate and not settings.excludes(w.file or "")
    ]
    top = application.search.project_of(request["file"])[0]
    return {
        "digests": {
            path: _file_digests(session, by_file.get(path, []), found.context_of(path))
            for path in {*by_file, *found.loaded}
            if not is_code_file(path)
        },
        "problems": problems(as_warnings(session.heeded(warnings)), settings.base),
        "isCacheable": settings.cache,
        **code_dependencies(project, loaders, searched=[top]),
    }


def uses_digest(session: Session, path: str, *, has_problems: bool) -> Json:
    """The `UsesDigest` on which the answer for a shader file depends."""
    application, folder = session.strings.application, os.path.dirname(path)
    found = application.read(application.loaders_of([path]))
    uses = [use for use in found.uses if path in use.files]
    digests = _file_digests(session, uses, found.context_of(path) if path in found.loaded else None)
    # Asking about the project's top folder lets all its shaders share one request.
    top, depth = application.search.project_of(folder)
    return {
        "folder": folder if depth else top,
        "digest": digests.exact if has_problems else digests.meaning,
    }


def compile_once(project: BundlerProject, jobs: Sequence[Job]) -> list[Shader]:
    """Validates a program of files, unless it was clean and its use has not changed since.

    A vertex shader may have dozens of uses, and its digest changes with any one of them.
    """
    uses = [job.use for job in jobs if job.use]
    if not uses or any(job.is_string for job in jobs):
        return project.compile(jobs, validate=True)
    key = (_digests(project.session, uses).meaning, *(replace(job, use=None) for job in jobs))
    program = project.clean_programs.get(key) or project.compile(jobs, validate=True)
    if not any(stage.diagnostics for stage in program):
        project.clean_programs[key] = program
    return program


def _file_digests(session: Session, uses: Sequence[Use], context: Use | None) -> Digests:
    all_uses = [*uses, *filter(None, [context])]
    return _digests(session, all_uses) if all_uses else Digests("", "")


def _digests(session: Session, uses: Sequence[Use]) -> Digests:
    files = session.files
    added = [path for use in uses for _, path in use.chunks]
    added += [path for use in uses for _, path in use.stages if is_string_name(path)]
    sources = [files.read(path) for path in dict.fromkeys(added) if files.digest(path)]
    meaning = _digest([*map(_without_places, uses), *(source.text for source in sources)])
    written = {place.file for use in uses for binding in use.bindings for place in binding.places}
    written.update(path for use in uses for path in use.files)
    written.update(file.path for source in sources for file in source.files)
    code = [files.read(p).text for p in sorted(written) if is_code_file(p) and files.digest(p)]
    exact = _digest([meaning, *code])
    # Whether a comment silences a warning depends on where the two are.
    return Digests(exact if any("glslpack-ignore" in text for text in code) else meaning, exact)


def _without_places(use: Use) -> Use:
    bindings = tuple(binding._replace(places=()) for binding in use.bindings)
    return use._replace(reads=(), reason="", place=None, bindings=bindings)


def _digest(data: object) -> str:
    return hashlib.sha256(ascii(data).encode()).hexdigest()[:32]
