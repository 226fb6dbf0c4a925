import json

import pytest

from support.project import fragment

FILES = {
    "a.frag": fragment(
        """
        #include "user.glsl"
        #include "definer.glsl"
        struct Light { vec3 tint; };
        uniform Light lights[COUNT];
        uniform float u_time;
        uniform Look { float gamma; };
        in vec2 vTexCoord;
        #ifdef USE_FOG
        #endif
        """
    ),
    "user.glsl": "float user() { return definer(); }\n",
    "definer.glsl": '#include "base.glsl"\nfloat definer() { return GAIN; }\n',
    "base.glsl": (
        "#ifndef BASE_H\n#define BASE_H\nconst float GAIN = 0.5; // How loud\n"
        "#ifndef COUNT\n#define COUNT 2\n#endif\n#endif\n"
    ),
}


@pytest.fixture
def inspect(project):
    project.write(FILES)
    return lambda *arguments, status=0: project.run("inspect", *arguments, status=status)


def test_json(inspect):
    found = json.loads(inspect("a.frag", "COUNT=3", "--format=json").stdout)
    assert (found["stage"], found["version"], found["host"]) == ("frag", "300 es", "p5")
    base = {"file": "base.glsl", "line": 1, "includes": []}
    assert found["includes"] == [
        {"file": "definer.glsl", "line": 5, "includes": [base]},
        {"file": "user.glsl", "line": 4, "includes": []},
    ]
    constants = {each["name"]: each for each in found["constants"]}
    assert constants["COUNT"]["value"] == "3"
    assert constants["GAIN"] == {
        "name": "GAIN", "kind": "const", "type": "float", "value": "0.5",
        "file": "base.glsl", "line": 3, "comment": "How loud",
    }  # fmt: skip
    assert found["switches"] == [{"name": "USE_FOG", "file": "a.frag", "line": 11}]
    tint = {"name": "tint", "type": "vec3"}
    assert found["uniforms"][0] == {
        "name": "lights",
        "type": "Light",
        "sizes": [3],
        "members": [tint],
    }
    assert found["blocks"][0]["type"] == "Look"
    assert found["inputs"] == [{"name": "vTexCoord", "type": "vec2"}]
    assert found["outputs"] == [{"name": "color", "type": "vec4"}]


def test_text(inspect):
    text = inspect("a.frag").stdout
    assert "\n  definer.glsl\n    base.glsl\n  user.glsl\n" in text
    rows = {" ".join(line.split()) for line in text.splitlines()}
    assert rows >= {
        "float GAIN = 0.5 base.glsl:3 How loud",
        "Light[2] lights a.frag:7",
        "vec3 tint",
        "float u_time a.frag:8 set by the host",
        "USE_FOG a.frag:11",
    }


def test_a_chunk_needs_no_main(inspect):
    assert "GAIN" in inspect("definer.glsl").stdout


def test_errors(project, inspect):
    project.write({"b.frag": fragment('#include "gone.glsl"')})
    found = json.loads(inspect("b.frag", "--format=json", status=1).stdout)
    assert found["diagnostics"][0]["code"] == "missing-chunk"
    assert "name one file" in inspect(".", status=2).stderr
    assert "name one file" in inspect("*.frag", status=2).stderr


def test_shadertoys_uniforms_are_listed_if_used(project, inspect):
    body = "void mainImage(out vec4 c, vec2 at) { c = texture(iChannel1, M); }"
    project.write({"toy.frag": f"#define M iMouse.xy\nuniform float own;\n{body}"})
    found = json.loads(inspect("toy.frag", "--format=json").stdout)["uniforms"]
    assert [each["name"] for each in found] == ["iMouse", "iChannel1", "own"]
    assert "vec4 iMouse set by the host" in " ".join(inspect("toy.frag").stdout.split())
