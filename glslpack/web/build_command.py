"""The command line that builds an entry as the page shows it."""

import glob
import shlex
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from glslpack.config.globs import matches
from glslpack.link.overrides import combine_overrides
from glslpack.options import Job
from glslpack.project.session import Session
from glslpack.source.resolver import is_within
from glslpack.web.tuning import Tuned


def build_command(
    session: Session, tuned: Tuned, served: Iterable[Job], flags: Sequence[str]
) -> str:
    """It builds every shader of the scene, into the place that a build of all `served` would."""
    scene, settings = tuned.scene, session.settings
    own = {shader.job.path: shader.job for shader in scene.shaders}
    jobs = {job.path: job for job in served}
    paths = [_argument(jobs.get(path, job)) for path, job in own.items()]
    words = ["glslpack", "build", *paths]
    given = [each for each in settings.options.overrides if each.name in scene.settable]
    for each in combine_overrides(given, tuned.overrides):
        assignment = f"{each.name}{each.parameters}={each.value}"
        words += ["-U", each.name] if each.value is None else [assignment]
    words += flags
    for job in jobs.values():
        if job.path not in own and any("**" in it and matches(job.name, it) for it in paths):
            words += ["--exclude", glob.escape(job.name)]
    for folder in _folders_out_of_reach(session, tuned, paths):
        words += ["-I", settings.display(folder)]
    return shlex.join(words)


def _argument(job: Job) -> str:
    """A file that is named loses its folder in the output, and one that a glob finds keeps it."""
    name = job.name
    if "/" in job.output and name.endswith(job.output):
        name = f"{name.removesuffix(job.output)}**/{glob.escape(job.output)}"
    return f"./{name}" if name.startswith("-") else name


def _folders_out_of_reach(session: Session, tuned: Tuned, paths: Sequence[str]) -> Iterator[str]:
    """The served folders with chunks that these paths may not include when they are named alone."""
    settings = session.settings
    alone = replace(settings, paths=tuple(paths)).new_resolver()
    reached = [alone.root, settings.base, *alone.include_dirs, *alone.given_dirs]
    read = (source.path for shader in tuned.scene.shaders for source in shader.linked.sources)
    beyond = [path for path in read if not any(is_within(path, each) for each in reached)]
    served = session.resolver.given_dirs
    return (folder for folder in served if any(is_within(path, folder) for path in beyond))
