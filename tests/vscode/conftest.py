import pytest

from support.once import made_once
from support.vscode import unpack


@pytest.fixture(scope="session")
def extension(tmp_path_factory, released):
    """The folder of the unpacked .vsix."""
    folder = made_once(tmp_path_factory, "vscode", lambda folder: unpack(folder, released))
    return folder / "extension"
