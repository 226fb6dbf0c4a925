"""Bundles in real p5.js, through createFilterShader, against `glslpack render`."""

import base64
import io

import numpy as np
import pytest
from PIL import Image

from support.needs import REPOSITORY, need_package
from support.project import fragment

WIDTH, HEIGHT = 160, 96
SKETCH = """([source, uniforms, picture, width, height, gl]) => new Promise((resolve, reject) => {
    const image = new Image();
    image.src = picture;
    image.onload = () => new p5((p) => {
        p.setup = () => {
            try {
                p.pixelDensity(1);
                const { elt } = p.createCanvas(width, height, gl ? p.WEBGL : p.P2D);
                const flat = gl ? p.createGraphics(width, height) : p;
                flat.drawingContext.drawImage(image, 0, 0);
                if (gl) p.image(flat, -width / 2, -height / 2);
                const filter = p.createFilterShader(source);
                for (const pair of Object.entries(uniforms)) filter.setUniform(...pair);
                p.filter(filter);
                resolve(elt.toDataURL());
            } catch (error) {
                reject(error);
            }
        };
    });
})"""
SMOOTH = fragment(
    '// The text "void main" in a comment would cut the shader short.\n'
    "in vec2 vTexCoord;\nuniform sampler2D tex0;\nuniform vec2 canvasSize, texelSize;",
    "vTexCoord.y * canvasSize.x / 200.0, texture(tex0, vTexCoord + 8.0 * texelSize).gb, 1.0",
)


@pytest.fixture(scope="module", params=["p5-v1", "p5-v2"])
def p5_page(browser, request):
    script = need_package(request.param) / "lib" / "p5.min.js"
    page = browser.new_page()
    page.add_script_tag(path=script)
    yield page
    page.close()


@pytest.fixture
def sketch(p5_page, project):
    """Filters a canvas that shows canvas.png: greener to the right, bluer downwards."""
    down, across = np.mgrid[:HEIGHT, :WIDTH]
    Image.fromarray(np.dstack([0 * down, across, 2 * down]).astype(np.uint8)).save("canvas.png")

    def run(source, is_webgl=False, **uniforms):
        encoded = base64.b64encode((project.root / "canvas.png").read_bytes()).decode()
        arguments = [source, uniforms, f"data:image/png;base64,{encoded}", WIDTH, HEIGHT, is_webgl]
        png = base64.b64decode(p5_page.evaluate(SKETCH, arguments).partition(",")[2])
        return np.asarray(Image.open(io.BytesIO(png)).convert("RGBA")).astype(int)

    return run


@pytest.mark.parametrize(
    ("name", "uniform", "value"), [("p5_seeded", "seed", 150), ("p5_scroll", "u_time", 2.5)]
)
def test_the_bundles_in_dist(sketch, rendered, name, uniform, value):
    bundle = REPOSITORY / "dist" / f"{name}.frag"
    wanted = rendered(bundle, "--size", f"{WIDTH}x{HEIGHT}", "-u", f"{uniform}={value}")
    seen = sketch(bundle.read_text("utf-8"), **{uniform: value})
    assert np.abs(seen - wanted).mean() < 1
    assert np.abs(seen[::-1] - wanted).mean() > 10


@pytest.mark.parametrize("flags", [(), ("--minify",)], ids=["plain", "minified"])
def test_a_smooth_shader(project, sketch, rendered, flags):
    seen = sketch(project.bundle({"main.frag": SMOOTH}, *flags))
    wanted = rendered("main.frag", "--size", f"{WIDTH}x{HEIGHT}", "--texture", "tex0=canvas.png")
    assert np.abs(seen - wanted).max() <= 2
    assert seen[0, 0, 0] < seen[-1, 0, 0]


@pytest.mark.parametrize("is_webgl", [False, True])
def test_alpha_is_premultiplied(project, sketch, rendered, is_webgl):
    Image.new("RGBA", (WIDTH, HEIGHT), (200, 100, 0, 128)).save("canvas.png")
    top = "in vec2 vTexCoord;\nuniform sampler2D tex0;"
    seen = sketch(
        project.bundle({"main.frag": fragment(top, "texture(tex0, vTexCoord).rg, 0.2, 0.8")}),
        is_webgl,
    )
    wanted = rendered("main.frag", "--size", f"{WIDTH}x{HEIGHT}", "--texture", "tex0=canvas.png")
    assert np.abs(seen - wanted).max() <= 2


@pytest.mark.parametrize("is_webgl", [False, True])
def test_frag_coord_runs_as_the_manual_says(p5_page, sketch, is_webgl):
    source = fragment("uniform vec2 canvasSize;", "gl_FragCoord.y / canvasSize.y, 0, 0, 1")
    seen = sketch(source, is_webgl)
    runs_up = p5_page.evaluate("p5.VERSION").startswith("2") and not is_webgl
    assert (seen[0, 0, 0] > seen[-1, 0, 0]) == runs_up
