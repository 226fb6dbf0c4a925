"""Chooses the one shader that a command is about, where a code file holds several."""

from collections.abc import Sequence

from glslpack.diagnostics import Code, failure, listed
from glslpack.options import Job
from glslpack.project.planning import Planner
from glslpack.project.session import Session

_MOST_NAMES = 20


def named_jobs(session: Session) -> list[Job]:
    """The jobs of the paths that are named. A code file gives one: a shader, or else a chunk.

    Raises GlslpackError.
    """
    code = list(filter(session.strings.names_code, session.settings.paths))
    others = [path for path in session.settings.paths if path not in code]
    jobs = session.jobs(others) if others else []
    planner = Planner(session.settings, session.graph)
    for path in code:
        found = session.strings.find([path], with_partners=False)
        chunks = [] if found.entries else list(map(planner.job, found.chunks))
        jobs.append(sole_string(chunks or session.jobs([path]), path))
    return jobs


def sole_string(jobs: Sequence[Job], path: str) -> Job:
    """The only one of the strings that `path` gives, or else the only fragment shader.

    Raises GlslpackError, with the names to choose from.
    """
    fragments = [job for job in jobs if job.stage == "frag"]
    if len(jobs) == 1 or len(fragments) == 1:
        return (fragments or jobs)[0]
    names = listed((job.name for job in (*fragments, *jobs)), _MOST_NAMES)
    message = f"{path} has {len(jobs)} {'shaders' if jobs[0].is_string else 'chunks'}"
    raise failure(Code.USAGE, message, f"name one of {names}")
