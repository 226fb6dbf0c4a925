"""A Shadertoy channel has the type that the shader's use of it needs."""

import json

import pytest

from support.pictures import rendered

CUBE = "vec4 sky(samplerCube s) { return texture(s, vec3(1)); }"


def toy(top, value):
    return f"{top}\nvoid mainImage(out vec4 c, vec2 at) {{ c = {value}; }}\n"


@pytest.mark.parametrize("flags", [(), ("--host", "shadertoy", "--minify", "--verify")])
@pytest.mark.parametrize(
    ("top", "value", "types"),
    [
        ("", "texture(iChannel0, vec3(at, 1)) + texture(iChannel1, at)", ["Cube", "2D"]),
        ("#define SKY iChannel2", "textureLod(SKY, reflect(at.xyx, iResolution), 0.)", ["Cube"]),
        (CUBE, "sky(iChannel3)", ["Cube"]),
        (CUBE + "vec4 sky(sampler2D s) { return texture(s, vec2(0)); }", "sky(iChannel3)", ["2D"]),
        ("", "texelFetch(iChannel0, ivec3(1), 0) + texture(iChannel0, at.xyx)", ["3D"]),
        ("", "textureProj(iChannel0, vec3(at, 2))", ["2D"]),
    ],
)
def test_it_builds_and_draws(project, top, value, types, flags):
    project.bundle({"main.frag": toy(top, value)}, *flags)
    found = json.loads(project.run("inspect", "main.frag", "--format=json").stdout)["uniforms"]
    channels = [each["type"] for each in found if each["name"].startswith("iChannel")]
    assert channels == [f"sampler{each}" for each in types]
    assert rendered(project, toy(top, value)).any()


def test_one_channel_cannot_be_both(project):
    project.write({"a.frag": toy("", "texture(iChannel0, at) + texture(iChannel0, at.xyx)")})
    assert project.diagnostics("check", "a.frag")[0]["code"] == "no-overload"
