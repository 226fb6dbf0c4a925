"""Hex colours and the colorspace chunk under three.js."""

import pytest

from support.needs import need_package
from support.pictures import read_image, rendered

PLAIN = "uniform vec3 uColor;\nvoid main() {\ngl_FragColor = vec4(uColor, 1.0);\n}"
ENCODED = PLAIN.replace("}", "gl_FragColor = linearToOutputTexel(gl_FragColor);\n}")
CHUNKED = PLAIN.replace("}", "#include <colorspace_fragment>\n}")
COLOUR, SRGB, LINEAR = "-uuColor=#186691", [24, 102, 145], [2, 34, 72]


def install(project, package):
    (project.root / "node_modules").mkdir()
    (project.root / "node_modules/three").symlink_to(need_package(package))


@pytest.mark.parametrize(
    ("package", "source", "value", "wanted"),
    [
        ("three", CHUNKED, COLOUR, SRGB),
        ("three", PLAIN, COLOUR, LINEAR),
        ("three", PLAIN, "-uuColor=0.2", [51, 51, 51]),
        (None, ENCODED, COLOUR, SRGB),
        ("three-r128", PLAIN, COLOUR, SRGB),
        ("three-r128", ENCODED, COLOUR, SRGB),
    ],
)
def test_a_hex_colour_is_a_three_color(project, package, source, value, wanted):
    if package:
        install(project, package)
        project.write({"glslpack.toml": 'host = "three"'})
    assert rendered(project, source, value)[0, 0].tolist() == wanted


def test_a_varied_colour(project):
    project.write({"a.frag": PLAIN})
    project.run("render", "a.frag", "--host=three", "--vary=uColor=#186691", "-o", "out/")
    [path] = (project.root / "out").iterdir()
    assert read_image(path)[0, 0].tolist() == LINEAR


def test_the_chunk_leaves_a_buffer_linear(project):
    install(project, "three")
    shown = CHUNKED.replace("vec3 uColor", "sampler2D t").replace(
        "uColor", "texture(t, vec2(0)).rgb"
    )
    files = {"main.frag": shown, "a.frag": CHUNKED}
    picture = rendered(project, files, "--host=three", COLOUR, "--texture=t=a.frag")
    assert picture[0, 0].tolist() == SRGB
