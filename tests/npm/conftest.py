import pytest

from support.npm import WebProject, install
from support.once import made_once


@pytest.fixture(scope="session")
def installed(tmp_path_factory, released):
    """The folder in which the tarball is installed, once for all of pytest's processes."""
    return made_once(tmp_path_factory, "npm", lambda folder: install(folder, released))


@pytest.fixture
def web(project, installed):
    return WebProject(project.root, installed)
