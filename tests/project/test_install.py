"""glslpack as it is installed: away from the checkout, with only its required dependencies."""

import importlib.metadata
import os
import subprocess
import sys
from pathlib import Path

import click
import lark
import platformdirs
import pytest

from glslpack.version import VERSION
from support.release import artifact

PIP = [sys.executable, "-m", "pip"]
OFFLINE = ["--no-index", "--no-deps", "--no-build-isolation", "--no-cache-dir", "--quiet"]
HEAVY = {"moderngl", "numpy", "PIL", "glfw", "starlette", "uvicorn", "watchfiles"}


def run(*command, status=0, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == status, done.stdout + done.stderr
    return done


def as_wheel(released):
    return artifact(released, ".whl")


def as_git_url(released):
    return f"git+{released.as_uri()}"


def test_the_release_has_one_version(released):
    suffixes = ["-py3-none-any.whl", ".tgz", ".vsix"]
    assert sorted(os.listdir(released / "release")) == [f"glslpack-{VERSION}{s}" for s in suffixes]


@pytest.mark.parametrize("package", [as_wheel, as_git_url])
def test_installed(sky, released, tmp_path, package):
    site = tmp_path / "site"
    run(*PIP, "install", *OFFLINE, "--target", site, package(released))
    [installed] = importlib.metadata.distributions(path=[str(site)])
    assert sorted(each.split(">")[0] for each in installed.requires if ";" not in each) == [
        "click",
        "editorconfig",
        "lark",
        "pathspec",
        "platformdirs",
        "tree-sitter",
        "tree-sitter-html",
        "tree-sitter-typescript",
    ]
    assert (site / "glslpack/py.typed").exists()
    assert (site / "glslpack/diagnostics.md").exists()
    for dependency in (click, lark, platformdirs):
        (site / dependency.__name__).symlink_to(Path(dependency.__file__).parent)
    # -S leaves out the packages of the environment that runs the tests.
    glslpack = [sys.executable, "-S", site / "bin/glslpack"]
    env = os.environ | {"PYTHONPATH": str(site)}
    assert "preview" in run(*glslpack, "--help", env=env).stdout
    flags = ["--minify", "--emit", "glsl,js,html,manifest"]
    run(*glslpack, "build", *flags, env=env)
    sky.run("build", *flags, "--check")
    assert "[preview] extra" in run(*glslpack, "build", "--watch", status=3, env=env).stderr
    assert "[lsp] extra" in run(*glslpack, "lsp", status=3, env=env).stderr


def imported(*arguments):
    report = run(sys.executable, "-X", "importtime", "-m", "glslpack", *arguments).stderr
    return {line.split("|")[-1].strip() for line in report.splitlines() if "|" in line}


@pytest.mark.parametrize("command", [["check"], ["build", "--emit", "glsl,js,html,manifest"]])
def test_nothing_that_draws_or_serves_is_imported(sky, command):
    modules = imported(*command, "--minify")
    assert "lark" in modules
    assert modules.isdisjoint(HEAVY)


def test_build_in_which_nothing_changed_imports_no_parser(sky):
    sky.run("build", "--emit", "glsl,js,manifest", "LEVEL=1")
    modules = imported("build", "--emit", "glsl,js,manifest", "LEVEL=1")
    assert "glslpack.project.cache" in modules
    assert modules.isdisjoint({"lark", "glslpack.pipeline"})


def test_nor_does_one_that_needs_the_include_graph(sky):
    sky.write({"shaders/toy.glsl": sky.read("shaders/sky.frag"), "shaders/part.frag": "\n"})
    sky.write({"shaders/flat.frag": '#include "part.frag"\n' + sky.read("shaders/flat.frag")})
    sky.run("build", "--vary", "LEVEL=0,1")
    assert imported("build", "--vary", "LEVEL=0,1").isdisjoint({"lark", "glslpack.pipeline"})


def test_a_plain_build_imports_only_what_it_needs(sky):
    modules = imported("build")
    assert "glslpack.pipeline" in modules
    unneeded = ("emit.", "optimize.", "link.values", "validate.spirv", "semantics.checks.lints")
    assert not [name for name in modules if name.removeprefix("glslpack.").startswith(unneeded)]
    assert "lark" not in modules
