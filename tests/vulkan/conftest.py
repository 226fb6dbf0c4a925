import pytest

from support.needs import need_program


@pytest.fixture
def only(tmp_path, monkeypatch):
    """Leaves nothing on the PATH but the named programs."""

    def restrict(*names):
        (folder := tmp_path / "bin").mkdir()
        for name in names:
            (folder / name).symlink_to(need_program(name))
        monkeypatch.setenv("PATH", str(folder))
        return folder

    return restrict


@pytest.fixture(autouse=True)
def _glslc():
    need_program("glslc")
