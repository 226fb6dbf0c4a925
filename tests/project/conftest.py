import pytest

from glslpack.project import runner
from support.project import fragment


@pytest.fixture
def sky(project):
    """A project of two entries, of which only sky.frag includes level.glsl."""
    project.write(
        {
            "shaders/level.glsl": "const float LEVEL = 0.25;\n",
            "shaders/sky.frag": fragment('#include "level.glsl"', "LEVEL"),
            "shaders/flat.frag": fragment(),
        }
    )
    return project


@pytest.fixture
def compiled(monkeypatch):
    """Returns the entries that have gone through the pipeline since it was last called."""
    names, run_batch = [], runner.run_batch

    def spy(jobs, *rest):
        names.extend(job.name for job in jobs)
        return run_batch(jobs, *rest)

    def take():
        taken, names[:] = sorted(names), []
        return taken

    monkeypatch.setattr(runner, "run_batch", spy)
    return take
