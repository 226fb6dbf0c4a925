import os

import pytest

from support.npm import WebProject, install


@pytest.fixture(scope="session")
def installed(tmp_path_factory):
    """The folder in which the tarball is installed, once for all of pytest's processes."""
    base = tmp_path_factory.getbasetemp()
    folder = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "npm"
    install(folder)
    return folder


@pytest.fixture
def web(project, installed):
    return WebProject(project.root, installed)
