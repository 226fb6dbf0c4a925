"""Real input: shaders that use LYGIA's modules."""

import json

import pytest

from support.needs import need_package
from support.pictures import rendered
from support.project import fragment

ST = "uniform vec2 u_resolution;\n#define ST (gl_FragCoord.xy / u_resolution)\n"


@pytest.fixture
def lygia(project):
    folder = need_package("lygia").parent

    def render(modules, value, before="", after=""):
        includes = "".join(f'#include "lygia/{each}.glsl"\n' for each in modules.split())
        source = fragment(before + includes + ST + after, value)
        return rendered(project, source, "-I", folder, "--size=48x48")

    return render


def test_noise(lygia):
    value = "0.5 + 0.5 * snoise(4.0 * ST), 0.5 + fbm(4.0 * ST), worley(4.0 * ST), 1.0"
    picture = lygia("generative/snoise generative/fbm generative/worley", value)
    assert picture.std(axis=(0, 1)).min() > 25


def test_colour(lygia):
    value = "oklab2rgb(rgb2oklab(hsv2rgb(vec3(floor(ST.x * 3.0) / 3.0, 1.0, 1.0)))), 1.0"
    picture = lygia("color/space/hsv2rgb color/space/rgb2oklab color/space/oklab2rgb", value)
    assert (picture[0, ::16] > 250).tolist() == [[1, 0, 0], [0, 1, 0], [0, 0, 1]]


def test_sdf(lygia):
    picture = lygia("sdf/circleSDF draw/fill", "vec3(fill(circleSDF(ST), 0.5)), 1.0")
    assert picture.mean() / 255 == pytest.approx(3.1416 / 16, abs=0.01)


def test_raymarch(lygia):
    scene = """
Material raymarchMap(in vec3 at) { return materialNew(vec3(1, 0, 0), sphereSDF(at, 1.0)); }
"""
    picture = lygia(
        "sdf/sphereSDF lighting/raymarch",
        "raymarch(vec3(1.0, 2.0, 4.0), vec3(0.0), ST).rgb, 1.0",
        "#define RAYMARCH_BACKGROUND vec3(0, 0, 1)\n#define LIGHT_DIRECTION vec3(1, 2, 3)\n",
        scene,
    )
    assert picture[0, 0].tolist() == [0, 0, 255]
    assert picture[24, 24].argmax() == 0


def test_probe(project):
    chunk = need_package("lygia") / "generative" / "snoise.glsl"
    result = project.run("probe", chunk, "snoise(p)", "--samples=50000", "--format=json")
    assert 0.9 < json.loads(result.stdout)["components"][0]["max"] <= 1
