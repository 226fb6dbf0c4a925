import gc
import os
import select
import subprocess

import pytest
from hypothesis import settings

from support.browser import Browser
from support.needs import need_program
from support.once import made_once
from support.project import Project
from support.release import make_release

settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
settings.load_profile("seeded")
# As the command line does. With the default, a quarter of a large batch's time goes to collecting.
gc.set_threshold(200_000)


@pytest.fixture
def project(tmp_path, monkeypatch):
    """An empty project, which is also the working folder."""
    root = tmp_path / "project"
    root.mkdir()
    monkeypatch.chdir(root)
    return Project(root)


@pytest.fixture(scope="session")
def released(tmp_path_factory):
    """A git repository of the working tree, in which `scripts/release.sh` has run."""
    return made_once(tmp_path_factory, "release", make_release) / "glslpack"


@pytest.fixture(scope="session")
def browser():
    with Browser() as started:
        yield started


@pytest.fixture(scope="session")
def display():
    """The name of an X display of our own."""
    reading, writing = os.pipe()
    command = [need_program("Xvfb"), "-displayfd", str(writing), "-screen", "0", "1280x800x24"]
    with subprocess.Popen(command, pass_fds=[writing], stderr=subprocess.DEVNULL) as server:
        try:
            assert select.select([reading], [], [], 60)[0], "Xvfb did not start"
            yield ":" + os.read(reading, 16).decode().strip()
        finally:
            server.terminate()
