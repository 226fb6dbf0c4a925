"""How the built-in checker and glslang share the work."""

import json
import subprocess
import threading

import pytest

import glslpack
from glslpack.semantics.checks import shader as checks
from support.needs import need_program
from support.project import fragment

BROKEN = fragment("float f(vec3 a, vec2 b) { return (a * a * b).x; }")
DESKTOP = {
    "d.vert": "#version 330\nvoid main() { gl_Position = vec4(1); }\n",
    "d.frag": fragment().replace("300 es", "330"),
}


@pytest.fixture
def no_glslang(project, monkeypatch):
    monkeypatch.setenv("PATH", str(project.root))
    monkeypatch.delenv("GLSLPACK_VALIDATOR", raising=False)


@pytest.mark.parametrize("command", ["check", "build"])
def test_without_glslang_the_checker_gives_the_verdict_and_says_so(project, no_glslang, command):
    project.write({"a.frag": fragment(), "b.frag": BROKEN})
    assert project.run(command, "a.frag", "--strict").stderr.count("built-in") == 1
    said = json.loads(project.run(command, "b.frag", "--format", "json", status=1).stdout)
    assert (said["validator"], said["diagnostics"][0]["code"]) == ("builtin", "type-mismatch")


def test_with_glslang_an_error_is_the_checkers_all_the_same(project):
    project.write({"a.frag": BROKEN})
    (found,) = project.diagnostics("check", "a.frag")
    assert found["column"] and "vec3" in found["message"] and "vec2" in found["message"]
    assert project.diagnostics("check", "a.frag", "--validator", "builtin") == [found]
    assert "built-in" not in project.run("check", "a.frag", status=1).stderr


def test_the_config_selects_the_checker(project):
    project.write({"a.frag": fragment(), "glslpack.toml": 'validator = "builtin"\n'})
    assert "built-in" in project.run("check", "a.frag").stderr


def test_the_checker_starts_no_process_or_thread(project, monkeypatch):
    monkeypatch.delattr(subprocess, "Popen")
    monkeypatch.delattr(threading.Thread, "start")
    assert glslpack.bundle_text(fragment(), validator="builtin", minify=True).diagnostics == ()
    with pytest.raises(glslpack.GlslpackError, match="vec3"):
        glslpack.bundle_text(BROKEN, validator="builtin")
    project.write({"a.frag": fragment(), "a.vert": "#version 300 es\nvoid main() {}"})
    project.run("build", ".", "--validator", "builtin")


@pytest.mark.parametrize("command", ["check", "build"])
def test_the_checker_does_not_vouch_for_other_targets(project, command):
    project.write({"a.frag": fragment(), **DESKTOP})
    (found,) = project.diagnostics(command, ".", "--validator", "builtin", status=3)
    assert "note: not validated: d.frag, d.vert" in found["notes"]
    assert not (project.root / "dist").exists()


def test_a_version_that_does_not_exist_needs_no_glslang(project, no_glslang):
    project.write({"a.frag": fragment().replace("300 es", "300")})
    (found,) = project.diagnostics("check", "a.frag", status=1)
    assert found["notes"] == ["help: write '#version 300 es'"]


def test_glslangs_error_stands_if_the_checker_finds_nothing(project):
    real = need_program("glslangValidator")
    script = f'#!/bin/sh\nsed -i s/0.25/oops/ 0.frag\nexec {real} "$@"\n'
    # glslang's other complaint about this line is a known difference.
    text = "precision highp float;\nuniform float u;\nfloat g = u, h = 0.25;\nvoid main() {}\n"
    project.write({"fussy": script, "a.frag": text})
    (project.root / "fussy").chmod(0o755)
    found = project.diagnostics("check", "a.frag", "--validator", project.root / "fussy", status=1)
    assert [(each["line"], "oops" in each["message"]) for each in found] == [(3, True)]


def test_a_failure_in_the_checker_is_glslpacks_fault(project, monkeypatch):
    monkeypatch.setattr(checks, "check", lambda *_, **__: 1 / 0)
    project.write({"a.frag": fragment()})
    (found,) = project.diagnostics("check", "a.frag", "--validator", "builtin", status=1)
    assert "the fault is glslpack's" in found["message"]
    assert "ZeroDivisionError" in found["notes"][0]


def test_doctor_is_content_with_the_checker(project, no_glslang):
    assert "ok       validator  the built-in checker" in project.run("doctor").stdout


@pytest.mark.parametrize("version", ["300 es", "330"])
def test_every_undeclared_name_is_reported_at_its_place(project, version):
    lines = "".join(f"x += missing{index};\n" for index in range(40))
    project.write({"a.frag": fragment(f"void f(float x) {{\n{lines}}}").replace("300 es", version)})
    found = [(each["symbol"], each["column"]) for each in project.diagnostics("check", "a.frag")]
    assert found == [(f"missing{index}", 6) for index in range(40)]
