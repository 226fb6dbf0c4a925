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
    """A command that builds the scene's shaders to where a build of all `served` puts them."""
    scene, settings = tuned.scene, session.settings
    used = {shader.job.path: shader.job for shader in scene.shaders}
    jobs = {job.path: job for job in served}
    paths = [_argument(jobs.get(path, job)) for path, job in used.items()]
    words = ["glslpack", "build", *paths]
    given = [item for item in settings.options.overrides if item.name in scene.settable]
    for override in combine_overrides(given, tuned.overrides):
        assignment = f"{override.name}{override.parameters}={override.value}"
        words += ["-U", override.name] if override.value is None else [assignment]
    words += flags
    for job in jobs.values():
        if job.path not in used and any("**" in path and matches(job.name, path) for path in paths):
            words += ["--exclude", glob.escape(job.name)]
    for folder in _folders_out_of_reach(session, tuned, paths):
        words += ["-I", settings.display(folder)]
    return shlex.join(words)


def _argument(job: Job) -> str:
    """A job's path argument. A glob keeps its folder in the output; a plain name would not."""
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
    beyond = [path for path in read if not any(is_within(path, root) for root in reached)]
    served = session.resolver.given_dirs
    return (folder for folder in served if any(is_within(path, folder) for path in beyond))
