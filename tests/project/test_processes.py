"""Builds that are large enough for several processes, that overlap, or that are killed."""

import contextlib
import os
import signal
import subprocess
import sys

import pytest

from support.project import fragment
from support.waiting import until

# Kills itself as it is about to rename, or to write, its nth file in a folder.
DYING_BUILD = """
import itertools, os, signal, sys
from glslpack.cli import main
event, folder, nth = sys.argv[1:]
seen = itertools.count(1)
def hook(name, details):
    is_reading = name == "open" and details[1] != "w"
    if name == event and not is_reading and f"{os.sep}{folder}{os.sep}" in str(details[0]):
        if next(seen) == int(nth):
            if name == "open":
                os.close(os.open(details[0], os.O_CREAT | os.O_TRUNC))
            os.kill(os.getpid(), signal.SIGKILL)
sys.addaudithook(hook)
main(["build"])
"""


def write_entries(project, count):
    entries = {
        f"shaders/e{number}.frag": fragment('#include "level.glsl"', f"LEVEL + {number}.0")
        for number in range(count)
    }
    project.write(entries | {"shaders/level.glsl": "const float LEVEL = 0.25;\n"})


def finish(process):
    message = process.communicate(timeout=120)[1]
    return process.returncode, message


def test_many_entries_each_get_their_own_bundle_and_errors(project):
    write_entries(project, 260)
    assert finish(project.start("build", stderr=subprocess.PIPE))[0] == 0
    files = project.files()
    assert all(f"LEVEL + {n}.0)".encode() in files[f"e{n}.frag"] for n in range(260))
    project.write({f"shaders/e{n}.frag": fragment(value=f"bad{n}") for n in (3, 259)})
    status, message = finish(project.start("build", "--no-cache", stderr=subprocess.PIPE))
    assert status == 1
    assert b"e3.frag:5:" in message
    assert b"e259.frag:5:" in message


def test_builds_at_once_leave_one_builds_files(project):
    write_entries(project, 20)
    levels = ["0.1", "0.2", "0.2", "0.3"]
    builds = [project.start("build", f"LEVEL={each}", stderr=subprocess.PIPE) for each in levels]
    assert [finish(each)[0] for each in builds] == [0] * 4
    [last] = {each for each in levels if f"LEVEL = {each}" in project.read("dist/e0.frag")}
    project.run("build", "--check", "--no-cache", f"LEVEL={last}")
    for each in levels:
        project.run("build", f"LEVEL={each}")
        assert all(f"LEVEL = {each};".encode() in data for data in project.files().values())


@pytest.mark.parametrize(
    "moment", ["open dist 2", "os.rename dist 3", "os.rename dist 5", "open .glslpack-cache 2"]
)
def test_kill_leaves_whole_files_and_the_next_build_recovers(project, moment):
    write_entries(project, 4)
    project.run("build")
    old = project.files()
    new = {name: data.replace(b"0.25", b"0.75") for name, data in old.items()}
    project.write({"shaders/level.glsl": "const float LEVEL = 0.75;\n"})
    killed = subprocess.run([sys.executable, "-c", DYING_BUILD, *moment.split()], timeout=120)
    assert killed.returncode == -signal.SIGKILL
    assert all(data in (old[name], new[name]) for name, data in project.files().items())
    project.run("build")
    assert project.files() == new
    assert sorted(os.listdir("dist")) == [".glslpack-outputs.json", *new]


@pytest.mark.parametrize("how", ["kill", "ctrl-c"])
def test_no_worker_outlives_its_build(project, tmp_path, how):
    write_entries(project, 60)
    project.write({"stuck": '#!/bin/sh\necho > "$STARTED"\nexec sleep 100\n'})
    (project.root / "stuck").chmod(0o755)
    started = tmp_path / "started"
    build = project.start(
        "build",
        "--validator=./stuck",
        stderr=subprocess.PIPE,
        env=os.environ | {"STARTED": str(started), "TMPDIR": str(tmp_path)},
        start_new_session=True,
    )
    try:
        until(lambda: started.exists() or build.poll() is not None)
        assert started.exists(), build.stderr.read()
        build.kill() if how == "kill" else os.killpg(build.pid, signal.SIGINT)
        # The workers share the build's stderr, so it closes only when they have all ended.
        message = build.communicate(timeout=25)[1]
        assert b"Traceback" not in message
        assert not (project.root / "dist").exists()
    finally:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(build.pid, signal.SIGKILL)
