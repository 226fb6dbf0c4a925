import os

import pytest

from support.vscode import unpack


@pytest.fixture(scope="session")
def extension(tmp_path_factory):
    """The folder of the unpacked .vsix, which is built once for all of pytest's processes."""
    base = tmp_path_factory.getbasetemp()
    return unpack((base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "vscode")
