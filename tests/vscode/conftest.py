import pytest

from support.once import made_once
from support.vscode import unpack


@pytest.fixture(scope="session")
def extension(tmp_path_factory):
    """The folder of the unpacked .vsix."""
    return made_once(tmp_path_factory, "vscode", unpack) / "extension"
