"""Which commands lint, and which code."""

import os
import subprocess

import pytest

from support.editor import Editor
from support.project import fragment

RAMP = "float ramp(float x) { return smoothstep(1.0, 0.0, x); }\n"
ENTRY = fragment('#include "ramp.glsl"', "ramp(0.5)")


def places(project, *arguments, status=0):
    return [(d["file"], d["code"]) for d in project.diagnostics(*arguments, status=status)]


def test_a_plain_build_leaves_them_out(project):
    project.write({"a.frag": ENTRY, "b.frag": ENTRY, "ramp.glsl": RAMP})
    found = [("ramp.glsl", "reversed-bounds")]
    assert places(project, "build") == []
    assert places(project, "check") == found
    assert places(project, "build", "--select", "unused") == found
    assert places(project, "build", "--strict", status=1) == found
    assert places(project, "check", "--no-validate") == []


def test_a_plain_build_does_not_import_them(project):
    project.write({"a.frag": ENTRY, "ramp.glsl": RAMP})
    environment = os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}
    with project.start("build", env=environment, stderr=subprocess.PIPE, text=True) as build:
        imported = build.stderr.read()
    assert "semantics.checks.table" in imported
    assert ".lints" not in imported and "semantics.flow" not in imported


@pytest.mark.parametrize(
    ("files", "flags"),
    [
        ({}, ["--ignore", "reversed-bounds"]),
        ({"glslpack.toml": 'ignore = ["reversed-bounds"]'}, []),
        ({"ramp.glsl": "// glslpack-ignore reversed-bounds\n" + RAMP}, []),
        ({"ramp.glsl": RAMP + "// glslpack-ignore-file\n"}, []),
    ],
)
def test_they_can_be_silenced(project, files, flags):
    project.write({"a.frag": ENTRY, "ramp.glsl": RAMP} | files)
    assert places(project, "check", "--strict", *flags) == []


@pytest.mark.parametrize(
    "files", [["node_modules/lib/ramp.glsl"], ["lib/ramp.glsl", "lib/LICENSE"]]
)
def test_packages_get_none(project, files):
    project.write(dict.fromkeys(files, RAMP) | {"LICENSE": "", "own/ramp.glsl": RAMP})
    project.write({"a.frag": ENTRY.replace("ramp.glsl", "lib/ramp.glsl")})
    assert places(project, "check") == [("own/ramp.glsl", "reversed-bounds")]


def test_a_packages_derivative_is_reported_at_the_users_call(project):
    edge = "float edge(float d) { return fwidth(d); }\n"
    value = "gl_FragCoord.x > 1. ? edge(gl_FragCoord.y) : 0."
    project.write({"node_modules/lib/edge.glsl": edge})
    project.write({"a.frag": fragment('#include "lib/edge.glsl"', value)})
    assert places(project, "check") == [("a.frag", "divergent-derivative")]


def test_a_chunks_globals_may_be_for_other_entries(project):
    chunk = "uniform float gain;\nfloat spare() { float idle; return 1.; }\n"
    project.write({"a.frag": fragment('#include "b.glsl"'), "b.glsl": chunk})
    project.write({"glslpack.toml": 'select = ["unused"]'})
    assert [d["symbol"] for d in project.diagnostics("check", status=0)] == ["idle"]


def test_a_string_is_linted_where_it_is_written(project):
    project.write(
        {"a.js": f"const low = '0.0';\nconst frag = `{fragment(RAMP)}`;".replace("0.0,", "${low},")}
    )
    (warning,) = project.diagnostics("check", status=0)
    assert (warning["file"], warning["line"], warning["code"]) == ("a.js", 5, "reversed-bounds")


def test_the_editor_warns_fixes_and_fades(project):
    project.write({"a.frag": fragment(RAMP + "uniform float gain;", "ramp(0.5)")})
    editor = Editor(project.root)
    editor.open("a.frag")
    assert editor.problems() == [("a.frag", "reversed-bounds", "1.0, 0.0")]
    faded = [each for each in editor.published["a.frag"] if each.get("tags") == [1]]
    assert [(editor.within("a.frag", each["range"]), each["severity"]) for each in faded] == [
        ("gain", 4)
    ]
    editor.apply(next(iter(editor.fixes("a.frag", "1.0, 0.0").values())))
    assert "return 1.0 - smoothstep(0.0, 1.0, x);" in editor.text("a.frag")
    assert editor.problems() == []
