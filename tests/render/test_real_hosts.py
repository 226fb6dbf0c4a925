"""`glslpack render` against three.js, p5.js and Pixi themselves, in Chromium."""

import base64
import io

import numpy as np
import pytest
from PIL import Image

from support.needs import need_package
from support.pictures import read_image

WIDTH, HEIGHT = 128, 64

THREE = """async ([core, main, vertexShader, fragmentShader, picture, size, isPoints]) => {
    const url = (text) => URL.createObjectURL(new Blob([text], { type: "text/javascript" }));
    const T = await import(url(main.replaceAll("./three.core.js", url(core))));
    const renderer = new T.WebGLRenderer();
    renderer.setSize(...size);
    const camera = new T.PerspectiveCamera(45, size[0] / size[1], 0.1, 100);
    camera.position.setFromSphericalCoords(3, (90 - 30) * Math.PI / 180, 40 * Math.PI / 180);
    camera.lookAt(0, 0, 0);
    const map = await new T.TextureLoader().loadAsync(picture);
    const uniforms = { uTime: { value: 2 }, map: { value: map } };
    const material = new T.ShaderMaterial({ vertexShader, fragmentShader, uniforms });
    const lattice = Array.from({ length: 2000 }, (_, n) => new T.Vector3().setFromSphericalCoords(
        1, Math.acos((2 * n + 1) / 2000 - 1), n * Math.PI * (3 - Math.sqrt(5)) - Math.PI / 2));
    const object = isPoints
        ? new T.Points(new T.BufferGeometry().setFromPoints(lattice), material)
        : new T.Mesh(new T.SphereGeometry(1, 128, 64), material);
    renderer.render(new T.Scene().add(object), camera);
    return renderer.domElement.toDataURL();
}"""
THREE_SPHERE = (
    """uniform float uTime; varying vec3 vNormal, vEye; varying vec2 vUv;
    void main() {
        vec4 world = modelMatrix * vec4(position * (1.0 + 0.1 * sin(5.0 * position.y + uTime)), 1);
        vNormal = normalMatrix * normal; vUv = uv; vEye = cameraPosition - world.xyz;
        gl_Position = projectionMatrix * viewMatrix * world;
    }""",
    """uniform sampler2D map; varying vec3 vNormal, vEye; varying vec2 vUv;
    void main() {
        gl_FragColor = vec4(0.3 + 0.2 * vNormal.x + 0.03 * vEye.y, texture2D(map, vUv).gb, 1.0);
        #include <tonemapping_fragment>
        #include <colorspace_fragment>
    }""",
)
THREE_POINTS = (
    """varying vec3 vColor;
    void main() {
        vec4 seen = modelViewMatrix * vec4(position * vec3(2, 1, 1), 1.0);
        vColor = 0.5 + 0.5 * position; gl_PointSize = 9.0 / -seen.z;
        gl_Position = projectionMatrix * seen;
    }""",
    """varying vec3 vColor;
    void main() { gl_FragColor = vec4(vColor.xz, 0.5 * gl_PointCoord.y, 1.0); }""",
)

P5 = """([vertex, fragment, picture, size]) => new Promise((resolve, reject) => {
    const url = (text) => URL.createObjectURL(new Blob([text]));
    new p5((p) => {
        let shader, image;
        const load = () => [p.loadShader(url(vertex), url(fragment)), p.loadImage(picture)];
        if (p5.VERSION < "2") p.preload = () => ([shader, image] = load());
        p.setup = async () => {
            try {
                if (!shader) [shader, image] = await Promise.all(load());
                p.pixelDensity(1);
                const { elt } = p.createCanvas(...size, p.WEBGL);
                p.noStroke();
                p.shader(shader);
                shader.setUniform("tex0", image);
                p.rect(-size[0] / 2, -size[1] / 2, ...size);
                resolve(elt.toDataURL());
            } catch (error) {
                reject(error);
            }
        };
    });
})"""
P5_VERTEX = """attribute vec3 aPosition; attribute vec2 aTexCoord; varying vec2 vTexCoord;
    uniform mat4 uProjectionMatrix, uModelViewMatrix;
    void main() { vTexCoord = aTexCoord; gl_Position = PLACE; }"""
P5_FRAGMENT = """precision mediump float; varying vec2 vTexCoord; uniform sampler2D tex0;
    void main() { gl_FragColor = vec4(vTexCoord.y, texture2D(tex0, vTexCoord).gb, 1.0); }"""

PIXI = """async ([vertex, fragment, picture, [width, height]]) => {
    const app = new PIXI.Application();
    await app.init({ width, height, preference: "webgl", autoStart: false });
    const image = Object.assign(new Image(), { src: picture });
    await image.decode();
    const sprite = app.stage.addChild(new PIXI.Sprite(PIXI.Texture.from(image)));
    const glProgram = PIXI.GlProgram.from({
        vertex: vertex ?? PIXI.defaultFilterVert, fragment,
    });
    sprite.filters = [new PIXI.Filter({ glProgram })];
    app.render();
    return app.canvas.toDataURL();
}"""
PIXI_VERTEX = """in vec2 aPosition; out vec2 vTextureCoord;
    uniform vec4 uInputSize, uOutputFrame, uOutputTexture;
    void main() {
        vec2 clip = 2.0 * (uOutputFrame.xy + aPosition * uOutputFrame.zw) / uOutputTexture.xy - 1.0;
        gl_Position = vec4(clip * vec2(1.0, uOutputTexture.z), 0.0, 1.0);
        vTextureCoord = aPosition * uOutputFrame.zw * uInputSize.zw;
    }"""
PIXI_FRAGMENT = """in vec2 vTextureCoord;
out vec4 finalColor;
uniform sampler2D uTexture; uniform highp vec4 uInputSize, uInputClamp;
void main() {
    vec2 at = clamp(vTextureCoord + 9.0 * uInputSize.zw, uInputClamp.xy, uInputClamp.zw);
    finalColor = vec4(vTextureCoord.y, texture(uTexture, at).gb, 1.0);
}"""


@pytest.fixture
def page(browser):
    page = browser.new_page()
    yield page
    page.close()


@pytest.fixture
def picture(project):
    """Writes map.png, which is greener to the right and bluer downwards, and gives its URL."""
    down, across = np.mgrid[:HEIGHT, :WIDTH]
    green = 255 * np.sin(np.pi * across / WIDTH) ** 2 * across / WIDTH
    Image.fromarray(np.dstack([0 * down, 40 + green, 40 + 3 * down]).astype(np.uint8)).save(
        "map.png"
    )
    encoded = base64.b64encode((project.root / "map.png").read_bytes()).decode()
    return f"data:image/png;base64,{encoded}"


def gaps(project, url, *flags):
    """For each pixel, by how many levels the host's picture differs from `render`'s."""
    project.run("render", "a.frag", f"--size={WIDTH}x{HEIGHT}", *flags)
    seen, drawn = (
        read_image(io.BytesIO(base64.b64decode(url.partition(",")[2]))),
        read_image("a.png"),
    )
    assert np.abs(seen[::-1] - drawn).mean() > 5
    return np.abs(seen - drawn).max(axis=2)


@pytest.mark.parametrize("sources", [THREE_SPHERE, THREE_POINTS], ids=["sphere", "points"])
def test_a_three_js_shader_material(project, page, picture, sources):
    package = need_package("three")
    scripts = [
        (package / "build" / f"three.{it}.js").read_text("utf-8") for it in ("core", "module")
    ]
    is_points = sources is THREE_POINTS
    url = page.evaluate(THREE, [*scripts, *sources, picture, [WIDTH, HEIGHT], is_points])
    project.write({"a.vert": sources[0], "a.frag": sources[1]})
    flags = ["-I", package.parent, "--time=2", "--camera=40,30,3"]
    found = gaps(project, url, *flags, *["--texture=map=map.png"] * (not is_points))
    # The two rasterisers round the corners of triangles and points to different grids.
    assert (found > 2).mean() < (0.02 if is_points else 0.01)


@pytest.mark.parametrize("version", ["p5-v1", "p5-v2"])
@pytest.mark.parametrize(
    "place",
    [
        "vec4(2.0 * aPosition.xy - 1.0, 0, 1)",
        "uProjectionMatrix * uModelViewMatrix * vec4(aPosition, 1)",
    ],
    ids=["stretched", "projected"],
)
def test_a_p5_sketch_with_its_own_vertex_shader(project, page, picture, version, place):
    vertex = P5_VERTEX.replace("PLACE", place)
    page.add_script_tag(path=need_package(version) / "lib" / "p5.min.js")
    url = page.evaluate(P5, [vertex, P5_FRAGMENT, picture, [WIDTH, HEIGHT]])
    project.write({"a.vert": vertex, "a.frag": P5_FRAGMENT})
    assert gaps(project, url, "--texture=tex0=map.png").max() <= 2


@pytest.mark.parametrize("vertex", [PIXI_VERTEX, None], ids=["own", "default"])
def test_a_pixi_filter(project, page, picture, vertex):
    page.add_script_tag(path=need_package("pixi.js") / "dist" / "pixi.min.js")
    url = page.evaluate(PIXI, [vertex, PIXI_FRAGMENT, picture, [WIDTH, HEIGHT]])
    project.write({"a.frag": PIXI_FRAGMENT, **({"a.vert": vertex} if vertex else {})})
    assert gaps(project, url, "--texture=uTexture=map.png").max() <= 2
