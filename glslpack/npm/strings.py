"""Checks the strings of a bundler's module and, with `inline`, gives the edits that bundle them."""

import contextlib
from collections.abc import Sequence

from glslpack.diagnostics import Code, Diagnostic, GlslpackError, has_errors
from glslpack.npm.dependencies import code_dependencies
from glslpack.npm.edits import edit
from glslpack.npm.inlining import ModuleStrings, Outcome
from glslpack.npm.problems import Json, problems
from glslpack.npm.project import BundlerProject, forget_projects, respond
from glslpack.pipeline import Shader
from glslpack.project.planning import Planner
from glslpack.project.unknown_names import unknown_overrides
from glslpack.source.files import source_from_text


def transform(request_text: str) -> str:
    """Answers a `Request` for a module, which has the module's `text`, with an `Answer`."""
    return respond(request_text, _guarded_answer)


def _guarded_answer(project: BundlerProject, request: Json) -> Json:
    """Without `inline`, nothing about strings may fail a build, not even a fault of glslpack's."""
    settings = project.session.settings
    try:
        return _answer(project, request)
    except Exception as error:
        if settings.inline or isinstance(error, GlslpackError):
            raise
        forget_projects()
        message = f"its strings were not checked; the fault is glslpack's: {error!r}"
        fault = Diagnostic(
            "warning", Code.NOT_VALIDATED, message, settings.display(request["file"])
        )
        return {"problems": problems([fault], settings.base)}


def _answer(project: BundlerProject, request: Json) -> Json:
    """Answers for the bundler's text of the module, which another plugin may have changed."""
    path, text = request["file"], request["text"]
    if project.session.files.read(path).text == source_from_text("", path, text).text:
        return _answer_from_session(project, request)
    with project.overlaid(path, text):
        answer = _answer_from_session(project, request)
    if answer["problems"]:
        # A problem that the saved file has too is shown at its position in that file.
        saved = problems(_outcome(project, request).diagnostics, project.session.files.base)
        answer["problems"] = [_as_saved(problem, saved) for problem in answer["problems"]]
    return answer


def _as_saved(problem: Json, saved: list[Json]) -> Json:
    """Removes and returns the first equivalent problem in `saved`, or else returns `problem`."""
    for index, other in enumerate(saved):
        if all(other[key] == problem[key] for key in ("severity", "message", "file")):
            return saved.pop(index)
    return problem


def _outcome(project: BundlerProject, request: Json) -> Outcome:
    session, path = project.session, request["file"]
    settings = session.settings
    if session.strings.application.search.is_built(path) or settings.excludes(path):
        return Outcome((), ())
    strings = ModuleStrings(project, path, can_edit=request["canEdit"])
    if settings.inline:
        return strings.inlined()
    return strings.checked() if settings.validate else Outcome((), ())


def _answer_from_session(project: BundlerProject, request: Json) -> Json:
    settings = project.session.settings
    shaders, diagnostics, bundles = _outcome(project, request)
    others: list[Shader] = []
    if settings.inline and unknown_overrides(settings.configured_overrides, shaders):
        others = _every_shader(project)
        unknown = unknown_overrides(settings.configured_overrides, [*shaders, *others])
        diagnostics = [*diagnostics, *unknown]
    is_valid = not has_errors(diagnostics)
    wants_map = project.wants_map(request)
    return {
        "edits": [
            edit(*pair, request["text"], wants_map=wants_map) for pair in bundles if is_valid
        ],
        "problems": problems(diagnostics, settings.base),
        "isCacheable": is_valid and settings.cache,
        **code_dependencies(project, [request["file"]], shaders, _declaring(project, others)),
    }


def _every_shader(project: BundlerProject) -> list[Shader]:
    """The project's shaders, in files and in strings, linked. Any may declare an override."""
    session = project.session
    root = session.resolver.root
    planner = Planner(session.settings, session.graph)
    jobs = list(map(planner.job, session.strings.find([root], with_partners=False).entries))
    with contextlib.suppress(GlslpackError):
        jobs += [job for job in session.jobs([root]) if not job.is_string]
    return project.compile([job.unoptimized for job in jobs], validate=False)


def _declaring(project: BundlerProject, shaders: Sequence[Shader]) -> list[Shader]:
    """One shader that declares each override. The answer holds while that shader does."""
    names = {override.name for override in project.session.settings.configured_overrides}
    return list({name: s for s in shaders for name in names & s.settable}.values())
