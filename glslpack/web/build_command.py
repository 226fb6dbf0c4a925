"""The command line that builds an entry as the page shows it."""

import glob
import shlex
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from glslpack.config.globs import matches
from glslpack.link.overrides import combine_overrides
from glslpack.options import Job
from glslpack.pipeline import Shader
from glslpack.project.session import Session
from glslpack.source.file_paths import is_within
from glslpack.web.tuning import Tuned


def build_command(
    session: Session, tuned: Tuned, served: Iterable[Job], flags: Sequence[str]
) -> str:
    """The command that builds the scene's shaders, named as in a build of all that is `served`.

    Files that have different values for one name get a command each. There is none where no bundle
    could hold the values: for a common file, a name that differs within a file, or a string whose
    text is settled only when the application runs.
    """
    scene = tuned.scene
    if not all(_has_one_text(session, shader.job) for shader in scene.shaders):
        return ""
    tuned_names = {adjustment.name for adjustment in tuned.adjustments}
    if any(tuned_names.intersection(shader.host.common_overrides) for shader in scene.shaders):
        return ""
    apart = [a.shaders_in(scene) for a in tuned.adjustments if a.tunable.shaders]
    groups: dict[object, list[Shader]] = {}
    for shader in scene.shaders:
        groups.setdefault(tuple(shader in reached for reached in apart), []).append(shader)
    paths = [path for group in groups.values() for path in {shader.job.path for shader in group}]
    if len(paths) > len(set(paths)):
        return ""
    jobs = {job.path: job for job in served}
    return " && ".join(_command(session, tuned, group, jobs, flags) for group in groups.values())


def _has_one_text(session: Session, job: Job) -> bool:
    string = session.strings.application.source(job.path) if job.is_string else None
    return not (string and string.why_it_varies)


def _command(
    session: Session,
    tuned: Tuned,
    shaders: Sequence[Shader],
    jobs: Mapping[str, Job],
    flags: Sequence[str],
) -> str:
    used = {shader.job.path: shader.job for shader in shaders}
    paths = [_argument(jobs.get(path, job)) for path, job in used.items()]
    words = ["glslpack", "build", *paths]
    settable = {name for shader in shaders for name in shader.settable}
    given = [item for item in session.settings.options.overrides if item.name in settable]
    own = [a.override for a in tuned.adjustments if {*shaders} & {*a.shaders_in(tuned.scene)}]
    for override in combine_overrides(given, own):
        assignment = f"{override.name}{override.parameters}={override.value}"
        words += ["-U", override.name] if override.value is None else [assignment]
    words += flags
    for job in jobs.values():
        if job.path not in used and any("**" in path and matches(job.name, path) for path in paths):
            words += ["--exclude", glob.escape(job.name)]
    for folder in _folders_out_of_reach(session, shaders, paths):
        words += ["-I", session.settings.display(folder)]
    return shlex.join(words)


def _argument(job: Job) -> str:
    """A job's path argument. A glob keeps its folder in the output; a plain name would not."""
    name = job.name
    if "/" in job.output and name.endswith(job.output):
        name = f"{name.removesuffix(job.output)}**/{glob.escape(job.output)}"
    return f"./{name}" if name.startswith("-") else name


def _folders_out_of_reach(
    session: Session, shaders: Sequence[Shader], paths: Sequence[str]
) -> Iterator[str]:
    """The served folders that need `-I`, since a build of only `paths` may not include them."""
    settings = session.settings
    alone = replace(settings, paths=tuple(paths)).new_resolver()
    reached = [alone.root, settings.base, *alone.include_dirs, *alone.given_dirs]
    read = (source.path for shader in shaders for source in shader.linked.sources)
    beyond = [path for path in read if not any(is_within(path, root) for root in reached)]
    served = session.resolver.given_dirs
    return (folder for folder in served if any(is_within(path, folder) for path in beyond))
