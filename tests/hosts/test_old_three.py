"""Releases of three.js that have WebGL 1."""

import os

import pytest

from support.needs import need_package

VERTEX = "void main() { gl_Position = projectionMatrix * vec4(position, 1.0); }\n"
SLOPE = "void main() { gl_FragColor = vec4(fwidth(gl_FragCoord.x)); }\n"
EXTENSION = "#extension GL_OES_standard_derivatives : enable\n" + SLOPE
NAMED_TEXTURE = """uniform sampler2D texture;
void main() { gl_FragColor = texture2D(texture, vec2(0.0)); }
"""
ES_300 = "uniform sampler2D map;\nvoid main() { gl_FragColor = texture(map, vec2(0.0)); }\n"


@pytest.mark.parametrize(
    ("package", "fragment", "flags", "codes"),
    [
        ("three-r110", NAMED_TEXTURE, [], []),
        ("three-r110", SLOPE, [], []),
        ("three-r110", "#version 300 es\nout vec4 c;\nvoid main() { c = vec4(1u); }", [], []),
        ("three-r128", EXTENSION, [], []),
        ("three-r128", ES_300, [], []),
        ("three-r128", NAMED_TEXTURE, [], ["hidden-builtin"]),
        ("three-r128", NAMED_TEXTURE, ["--host", "three-webgl1"], []),
        ("three", EXTENSION, [], ["late-extension"]),
    ],
)
def test_the_release_and_the_program_settle_the_webgl(project, package, fragment, flags, codes):
    os.mkdir("node_modules")
    os.symlink(need_package(package), "node_modules/three")
    project.write({"a.vert": VERTEX, "a.frag": fragment})
    found = project.diagnostics("build", ".", "--minify", *flags, status=int(bool(codes)))
    assert [each["code"] for each in found] == codes
    if "hidden-builtin" in codes:
        assert "name the host three-webgl1" in " ".join(found[0]["notes"])
