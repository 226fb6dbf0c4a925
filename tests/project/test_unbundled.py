"""`check` warns of what only bundling repairs, in a file that could be used as it stands."""

import pytest

from support.project import fragment

OLD = "precision highp float;\n{}\nvoid main() {{ gl_FragColor = vec4(1.0); }}\n"
EXTENSION = "#extension all : warn"


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("\n" + fragment(), 2),
        ("// Sky\n" + fragment(), 2),
        ("/* Sky\n */ " + fragment(), 2),
        ("\ufeff" + fragment(), 1),
        ("#define A\n#version 330\nvoid main() {}\n", 2),
        (OLD.format(EXTENSION), 2),
        (OLD.format(f"#ifdef GL_ES\n{EXTENSION}\n#endif"), 3),
        (fragment('#line 1 "sky.frag"'), 4),
    ],
)
def test_a_repair_is_a_warning_of_check_alone(project, text, line):
    project.write({"a.frag": text})
    assert project.diagnostics("build", status=0) == []
    (warning,) = project.diagnostics("check", status=0)
    assert (warning["code"], warning["line"]) == ("needs-bundling", line)
    assert project.diagnostics("check", "dist/a.frag", status=0) == []
    assert project.diagnostics("check", "--strict", "--ignore", "needs-bundling", status=0) == []


@pytest.mark.parametrize(
    "text",
    [
        "// Sky\n#version 330\nvoid main() {}\n",
        "// Sky\n#version 100\n" + OLD.format(""),
        f"#ifdef UNSET\nfloat x;\n#endif\n{EXTENSION}\n" + OLD.format(""),
        "// Sky\n" + fragment('#include "c.glsl"'),
    ],
)
def test_what_compilers_take_or_must_be_bundled_anyway_is_none(project, text):
    project.write({"a.frag": text, "c.glsl": ""})
    assert project.diagnostics("check", status=0) == []


def test_an_include_in_a_file_that_its_host_fetches(project):
    sketch = 'function preload() { loadFilterShader("%sa.frag"); }'
    shader = OLD.format('#include "k.glsl"')
    project.write({"sketch.js": sketch % "", "a.frag": shader, "k.glsl": "float k;\n"})
    (warning,) = project.diagnostics("check", ".", status=0)
    assert (warning["code"], warning["file"], warning["line"]) == ("needs-bundling", "a.frag", 2)
    project.run("build", ".", "--strict")
    project.write({"sketch.js": sketch % "dist/"})
    assert project.diagnostics("check", ".", "dist", status=0) == []
