"""Builds take turns with what Windows and Pyodide offer: no `flock`, and no sight of processes."""

import sys
from concurrent.futures import ThreadPoolExecutor, wait

import pytest

from glslpack.output import atomic, lock


@pytest.fixture(autouse=True)
def bare_system(monkeypatch):
    monkeypatch.setitem(sys.modules, "fcntl", None)
    for module in (atomic, lock):
        monkeypatch.setattr(module, "CAN_SEE_PROCESSES", False)


def test_a_build_waits_for_its_turn(sky):
    sky.run("build")
    with ThreadPoolExecutor() as pool:
        with lock.locked(str(sky.root / "dist")):
            second = pool.submit(sky.run, "build", "LEVEL=0.5")
            assert not wait([second], 0.5).done
            assert "LEVEL = 0.25" in sky.read("dist/sky.frag")
        second.result()
    assert "LEVEL = 0.5" in sky.read("dist/sky.frag")


def test_holders_never_overlap(tmp_path):
    counter = tmp_path / "counter"
    counter.write_text("0")

    def count(_):
        with lock.locked(str(tmp_path)):
            counter.write_text(str(int(counter.read_text()) + 1))

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(count, range(100)))
    assert counter.read_text() == "100"


def test_the_lock_of_a_killed_build_is_taken_over(sky, monkeypatch):
    monkeypatch.setattr(lock, "_STALE_SECONDS", 0.05)
    sky.write({"dist/.glslpack-lock-0-dead": ""})
    sky.run("build")
    assert not list(sky.root.glob("dist/*lock*"))
