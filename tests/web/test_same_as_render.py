"""For each host and each kind of uniform, the page draws what `glslpack render` does."""

from importlib import resources

import numpy as np
import pytest
from PIL import Image

from glslpack.render.textures import default_texture
from support.project import fragment

UV = "uniform vec2 u_resolution;\n#define UV (gl_FragCoord.xy / u_resolution)\n"
SHADERS = {
    "book": """
        precision highp float;
        uniform vec2 u_resolution, u_mouse, u_tex0Resolution;
        uniform float u_time;
        uniform sampler2D u_tex0;
        varying vec2 v_texcoord;
        void main() {
            vec3 fed = vec3(u_mouse.x / u_resolution.x, u_time / 4.0, u_tex0Resolution.x / 16.0);
            gl_FragColor = vec4(mix(texture2D(u_tex0, 1.5 * v_texcoord).rgb, fed, 0.3), 1.0);
        }
    """,
    "p5": fragment(
        "in vec2 vTexCoord;\nuniform sampler2D tex0;\nuniform vec2 canvasSize, texelSize;",
        "texture(tex0, vTexCoord).rg, vTexCoord.y * canvasSize.x * texelSize.x, 1.0",
    ),
    "p5_alpha": fragment(
        "in vec2 vTexCoord;\nuniform sampler2D photo;", "0.8 * texture(photo, vTexCoord).rgb, 0.8"
    ),
    "port": fragment(
        "uniform vec2 resolution; uniform float iTime, time;",
        "gl_FragCoord.y / resolution.y, iTime / 4.0, time / 8.0, 1.0",
    ),
    "shadertoy": """
        void mainImage(out vec4 color, vec2 xy) {
            color = texture(iChannel1, 2.0 * xy / iResolution.xy);
            color.b = iChannelResolution[1].y / 16.0 + float(iFrame) / 600.0 + iMouse.z / 2000.0;
        }
    """,
    "uniforms": fragment(
        """
        struct Light { vec2 at; bool on; };
        uniform Light lights[2];
        uniform mat2x3 turn;
        uniform uvec2 counts;
        layout(std140) uniform Block { float gap; vec3 shift[2]; } block;
        """,
        "turn * lights[1].at + block.shift[1], lights[1].on ? float(counts.y) / 4.0 : 1.0",
    ),
    "layers": fragment(
        UV
        + "uniform samplerCube sky;\nuniform highp sampler3D fog;\nuniform highp usampler2D ids;",
        "texture(sky, vec3(UV - 0.5, 1.0)).r, texture(fog, vec3(UV, 0.6)).g, "
        "float(texture(ids, UV).b) / 255.0, 1.0",
    ),
    "two_channels": fragment().replace("vec4", "vec2"),
}
INPUTS = {
    "book": ["--texture", "u_tex0=photo.png"],
    "p5_alpha": ["--texture", "photo=photo.png"],
    "shadertoy": ["--texture", "iChannel1=photo.png"],
    "uniforms": [
        *("-u", "lights[1].at=0.5,0.25", "-u", "lights[1].on=true", "-u", "counts=1,3"),
        *("-u", "turn=1,0,0.5,0,1,0", "-u", "block.shift[1]=0.1,0.2,0.3"),
    ],
}


def test_the_page_draws_what_render_does(project, serve, visit, rendered):
    project.write({f"shaders/{name}.frag": text for name, text in SHADERS.items()})
    Image.frombytes("RGBA", (6, 8), np.random.default_rng(1).bytes(192)).save("photo.png")
    tab = visit(serve(*(word for words in INPUTS.values() for word in words)).url)
    tab.page.get_by_label("Canvas size").select_option("800x450")
    tab.page.get_by_label("Time in seconds").fill("2")
    for name in SHADERS:
        inputs = INPUTS.get(name, ())
        wanted = rendered(f"shaders/{name}.frag", "--size", "800x450", "--time", 2, *inputs)
        tab.button(name).click()
        tab.expect_picture(wanted)


PASSES = {
    "mesh.vert": """#version 300 es
        in vec3 aPosition, aNormal;
        in float aSeed;
        uniform mat4 uProjectionMatrix, uModelViewMatrix;
        uniform mat3 uNormalMatrix;
        const float BULGE = 0.1;
        out vec3 shade;
        void main() {
            shade = 0.5 + 0.5 * uNormalMatrix * aNormal;
            vec3 at = aPosition * (1.0 + BULGE * sin(5.0 * aPosition.y)) + 0.001 * aSeed;
            gl_Position = uProjectionMatrix * uModelViewMatrix * vec4(at, 1.0);
        }
    """,
    "mesh.frag": fragment("in vec3 shade;", "shade, 0.9"),
    # Its values leave 0 to 1, and it depends on every frame, and on the order of the passes.
    "trail.glsl": """void mainImage(out vec4 c, vec2 xy) {
        vec2 uv = xy / iResolution.xy;
        c = iFrame == 0 ? vec4(-4.0 * uv, 0, 1) : texture(iChannel0, uv + 0.05) + 1.5;
    }""",
    "shown.glsl": """void mainImage(out vec4 c, vec2 xy) {
        c = texture(iChannel0, xy / iResolution.xy) / 8.0;
    }""",
    "tiles.frag": fragment(
        UV + "uniform sampler2D blurred;", "textureLod(blurred, 2.0 * UV, 5.0).rgb, 1.0"
    ),
    "echo.frag": fragment(
        UV + "uniform sampler2D last;", "texture(last, UV.yx).rg + 0.2 * UV * UV.x, 0.0, 1.0"
    ),
}
CONFIG = """
[files."shaders/*.glsl"]
textures = { iChannel0 = "shaders/trail.glsl" }
[files."shaders/echo.frag"]
textures = { last = "shaders/echo.frag" }
[files."shaders/tiles.frag".textures]
blurred = { file = "shaders/mesh.frag", filter = "mipmap", wrap = "repeat" }
"""


@pytest.fixture(params=["live", "gallery"])
def tab(request, project, serve, visit, gallery):
    project.write({"glslpack.toml": CONFIG} | {f"shaders/{n}": text for n, text in PASSES.items()})
    tab = gallery({}) if request.param == "gallery" else visit(serve().url)
    tab.page.get_by_label("Canvas size").select_option("512x512")
    return tab


def test_a_mesh_with_its_geometry_and_camera(tab, rendered):
    def expect_as_rendered(*flags):
        tab.expect_picture(rendered("shaders/mesh.frag", "--size", 512, *flags))

    tab.button("mesh").click()
    expect_as_rendered()
    assert tab.button("mesh.vert").count() == 0
    tab.page.get_by_label("Geometry").select_option("torus")
    expect_as_rendered("--geometry", "torus")

    box, mouse = tab.page.locator("canvas").bounding_box(), tab.page.mouse
    mouse.move(box["x"] + 100, box["y"] + 100)
    mouse.down()
    mouse.move(box["x"] + 160, box["y"] + 130)
    mouse.up()
    mouse.wheel(0, -100)
    step = 180 / round(box["height"])
    camera = f"--camera={25 - 60 * step},{20 + 30 * step},{3.6 * 0.9}"
    expect_as_rendered("--geometry", "torus", camera)


def test_buffers_and_feedback(tab, rendered):
    for label, name in [("shown.glsl", "shown.glsl"), ("echo", "echo.frag")]:
        first, later = (rendered(f"shaders/{name}", "--size", 512, "--frame", n) for n in (0, 3))
        assert np.abs(first - later).mean() > 5
        tab.button(label).click()
        tab.expect_picture(first)
        for _ in range(3):
            tab.button("Next frame").click()
        tab.point_at(0.5, 0.5)  # This draws the same frame again.
        tab.expect_picture(later)
        tab.button("Restart").click()
        tab.expect_picture(first)


def test_a_buffer_with_its_filter_and_wrap(tab, rendered):
    tab.button("tiles").click()
    tab.expect_picture(rendered("shaders/tiles.frag", "--size", 512))


def test_the_page_ships_the_test_picture_of_render():
    asset = resources.files("glslpack.web") / "assets" / "test_picture.png"
    with asset.open("rb") as file, Image.open(file) as shipped:
        # Pillow's releases may differ in a few pixels of the circle.
        assert (np.asarray(shipped.convert("RGBA")) != default_texture()).mean() < 0.002
