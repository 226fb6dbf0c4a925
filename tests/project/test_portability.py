"""Odd streams and file names, and what Windows and macOS do, by simulation."""

import json
import ntpath
import os
import subprocess
import sys

import pytest

from glslpack.config.settings import Settings
from glslpack.diagnostics import GlslpackError
from glslpack.output import atomic
from glslpack.output.results import BuildRequest
from glslpack.project import runner
from glslpack.project.session import Session
from support.project import COMMAND, fragment

EVERYTHING = ("--emit", "glsl,js,html,manifest,c,rust", "--source-map")


def shell(line):
    """Runs `glslpack LINE`, redirections and all."""
    done = subprocess.run(["bash", "-c", f'"$@" {line}', "-", *COMMAND], capture_output=True)
    assert b"Traceback" not in done.stderr
    assert b"Exception" not in done.stderr
    return done


def test_stdout_in_a_code_page(project, monkeypatch):
    project.write({"水.frag": fragment(), "火.frag": fragment(value="oops")})
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    assert b"\\u6c34.frag" in shell("inspect 水.frag").stdout
    assert "file=火.frag" in shell("check 火.frag --format github").stdout.decode()


@pytest.mark.parametrize("line", ["build --format json", "inspect shaders/sky.frag", "--help"])
def test_stdout_is_full(sky, line):
    done = shell(f"{line} > /dev/full")
    assert done.returncode == 2
    assert b"No space left" in done.stderr


@pytest.mark.parametrize(("streams", "status"), [(">&- 2>&-", 0), ("2> /dev/full", 2)])
def test_stderr_is_unusable(sky, streams, status):
    assert shell(f"build {streams}").returncode == status
    assert "sky.frag" in sky.files()


@pytest.mark.parametrize("name", ["b\\c.frag", "caf\udce9.frag"])
def test_a_name_that_node_cannot_import(project, name):
    project.write({f"shaders/{name}": fragment()})
    assert "could not be imported" in project.run("build", *EVERYTHING, status=2).stderr
    for flags in ([], ["--check"]):
        project.run("build", "--emit", "glsl,html,manifest,c,rust", "--source-map", *flags)


@pytest.mark.parametrize("name", ["it's.glsl", "a&b.glsl", "br[1].glsl", "~/a.glsl", "a(b)"])
def test_a_name_that_make_or_ninja_misreads(project, name):
    project.write({name: "", "a.frag": fragment(f'#include "./{name}"')})
    assert "cannot name" in project.run("build", "a.frag", "--depfile", "a.d", status=2).stderr


@pytest.mark.parametrize(
    "names", [("Sky.frag", "sky.frag"), ("A/x.frag", "a/x.frag"), ("\xe9.frag", "e\u0301.frag")]
)
def test_outputs_that_differ_only_in_case(project, names):
    project.write({f"shaders/{name}": fragment() for name in names})
    assert "Windows or macOS" in project.run("build", status=2).stderr
    assert not (project.root / "dist").exists()


def test_an_entry_is_respelt_where_case_does_not_count(sky, monkeypatch):
    sky.run("build")
    os.rename("shaders/sky.frag", "shaders/Sky.frag")
    # Two names of one file, which is gone if either is removed.
    os.link("dist/sky.frag", "dist/Sky.frag")
    sky.run("build", "LEVEL=0.5")
    assert os.path.exists("dist/sky.frag")
    assert "0.5" in sky.read("dist/Sky.frag")
    outputs = json.loads(sky.read("dist/.glslpack-outputs.json"))["outputs"]
    assert list(outputs) == ["Sky.frag", "flat.frag"]


def test_output_on_another_drive(sky, monkeypatch):
    def on_one_drive(function, paths_of):
        def checked(*arguments):
            if len({"drive-d" in os.path.abspath(each) for each in paths_of(arguments)}) > 1:
                raise ValueError("paths are on different drives")
            return function(*arguments)

        monkeypatch.setattr(os.path, function.__name__, checked)

    on_one_drive(os.path.relpath, lambda arguments: arguments)
    on_one_drive(os.path.commonpath, lambda arguments: arguments[0])
    sky.run("build", "-o", "drive-d/x", *EVERYTHING, "--depfile", "all.d")
    sky.run("build", "-o", "drive-d/x", *EVERYTHING, "shaders/sky.frag")
    assert {"sky.frag", "flat.frag"} < sky.files("drive-d/x").keys()


def test_output_on_a_missing_drive(monkeypatch):
    def mkdir(path):
        raise FileNotFoundError(2, "The system cannot find the path specified", path)

    with monkeypatch.context() as patch, pytest.raises(GlslpackError, match="cannot write Q:"):
        patch.setattr(os.path, "dirname", ntpath.dirname)
        patch.setattr(os, "mkdir", mkdir)
        atomic.making_folder("Q:\\dist", str).__enter__()


def test_a_quoted_glob_is_ours_to_expand(project):
    project.write({"shaders/a/x.frag": fragment(), "shaders/b/x.frag": fragment()})
    as_on_windows = (
        "import click.core, os, types; from glslpack.cli import main\n"
        "click.core.os = types.SimpleNamespace(**vars(os) | {'name': 'nt'}); main()"
    )
    subprocess.run([sys.executable, "-c", as_on_windows, "build", "shaders/**/*.frag"], check=True)
    assert list(project.files()) == ["a/x.frag", "b/x.frag"]


def test_more_cores_than_a_pool_takes(sky, monkeypatch):
    pools = []
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(128), raising=False)
    monkeypatch.setattr(
        runner, "run_batches", lambda _, batches, *__, workers: pools.append(workers) or batches
    )
    job = Session(Settings()).jobs()[0]
    list(runner.run_programs([(job,)] * 5000, None, BuildRequest(None)))
    assert pools == [61]
