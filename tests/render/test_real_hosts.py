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


def three_scripts(package):
    return [(package / "build" / f"three.{it}.js").read_text("utf-8") for it in ("core", "module")]


def gaps(project, url, *flags, entry="a.frag"):
    """For each pixel, by how many levels the host's picture differs from `render`'s."""
    project.run("render", entry, f"--size={WIDTH}x{HEIGHT}", *flags)
    seen, drawn = (
        read_image(io.BytesIO(base64.b64decode(url.partition(",")[2]))),
        read_image("a.png"),
    )
    assert np.abs(seen[::-1] - drawn).mean() > 5
    return np.abs(seen - drawn).max(axis=2)


@pytest.mark.parametrize("sources", [THREE_SPHERE, THREE_POINTS], ids=["sphere", "points"])
def test_a_three_js_shader_material(project, page, picture, sources):
    package = need_package("three")
    scripts = three_scripts(package)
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


# Applications, which glslpack reads and Chromium runs.
RUN_THREE = """async ([core, main, code, picture, size]) => {
    const url = (text) => URL.createObjectURL(new Blob([text], { type: "text/javascript" }));
    const three = url(main.replaceAll("./three.core.js", url(core)));
    const T = await import(three);
    T.DefaultLoadingManager.setURLModifier(() => picture);
    const { mesh } = await import(url(code.replace('"three"', `"${three}"`)));
    const renderer = new T.WebGLRenderer();
    renderer.setSize(...size);
    const camera = new T.PerspectiveCamera(45, size[0] / size[1], 0.1, 100);
    camera.position.setFromSphericalCoords(3, (90 - 30) * Math.PI / 180, 40 * Math.PI / 180);
    camera.lookAt(0, 0, 0);
    renderer.render(new T.Scene().add(mesh), camera);
    return renderer.domElement.toDataURL();
}"""
THREE_APPLICATION = """import * as THREE from "three";
const map = await new THREE.TextureLoader().loadAsync("map.png");
SETTINGS
const material = new THREE.ShaderMaterial({
    uniforms: UNIFORMS,
    vertexShader: `varying vec2 vUv; varying vec3 vNormal;
    void main() {
        vUv = uv; vNormal = normal;
        gl_Position = projectionMatrix * modelViewMatrix * vec4(position, 1.0);
    }`,
    fragmentShader: `varying vec2 vUv; varying vec3 vNormal;
    FRAGMENT
        #include <colorspace_fragment>
    }`,
});
export const mesh = new THREE.Mesh(new THREE.GEOMETRY, material);
"""
MATERIALS = {
    "colours": {
        "SETTINGS": "",
        "UNIFORMS": """{ colours: { value: [0x186691, "tomato", "hsl(90, 60%, 40%)"].map(
            (it) => new THREE.Color(it)) },
            tint: new THREE.Uniform(new THREE.Color(0.1, 0, 0.3)) }""",
        "FRAGMENT": """uniform vec3 colours[3], tint; void main() {
            vec3 low = mix(colours[0], colours[1], vUv.x);
            gl_FragColor = vec4(mix(low, colours[2], vUv.y) + tint, 1);""",
        "GEOMETRY": "PlaneGeometry(2, 2)",
    },
    "lit": {
        "SETTINGS": "map.colorSpace = THREE.SRGBColorSpace;",
        "UNIFORMS": """{ map: { value: map }, light: { value: {
            from: new THREE.Vector3(1, 2, 2).normalize(), power: 3.5 } } }""",
        "FRAGMENT": """struct Light { vec3 from; float power; };
            uniform Light light; uniform sampler2D map; void main() {
            float shade = light.power * max(dot(vNormal, light.from), 0.1);
            gl_FragColor = vec4(shade * texture2D(map, vUv).rgb, 1);""",
        "GEOMETRY": "SphereGeometry(1, 128, 64)",
    },
    "tiled": {
        "SETTINGS": "map.flipY = false; map.wrapS = map.wrapT = THREE.RepeatWrapping;",
        "UNIFORMS": "{ map: { value: map }, tiles: { value: new THREE.Vector2(2, 0.9) } }",
        "FRAGMENT": """uniform sampler2D map; uniform vec2 tiles; void main() {
            gl_FragColor = texture2D(map, tiles * vUv + 0.05);""",
        "GEOMETRY": "BoxGeometry(1.4, 1.4, 1.4)",
    },
}


@pytest.mark.parametrize("name", MATERIALS)
def test_a_three_js_material_with_the_values_of_its_code(project, page, picture, name):
    package, code = need_package("three"), THREE_APPLICATION
    for word, text in MATERIALS[name].items():
        code = code.replace(word, text)
    url = page.evaluate(RUN_THREE, [*three_scripts(package), code, picture, [WIDTH, HEIGHT]])
    project.write({"a.js": code})
    found = gaps(project, url, "-I", package.parent, "--camera=40,30,3", entry="a.js")
    assert (found > 3).mean() < 0.01


P5_SKETCH = f"""async function setup() {{
    const image = await loadImage("map.png");
    pixelDensity(1);
    const {{ elt }} = createCanvas({WIDTH}, {HEIGHT}, WEBGL);
    const effect = createShader(
        `{P5_VERTEX.replace("PLACE", "vec4(2.0 * aPosition.xy - 1.0, 0, 1)")}`,
        `precision mediump float; varying vec2 vTexCoord;
        uniform sampler2D photo; uniform vec4 tint; uniform vec2 size; uniform float amount;
        void main() {{
            gl_FragColor = mix(texture2D(photo, vTexCoord), tint, amount * gl_FragCoord.x / size.x);
        }}`);
    shader(effect);
    effect.setUniform("photo", image);
    effect.setUniform("tint", color(250, 128, 20));
    effect.setUniform("size", [width, height]);
    effect.setUniform("amount", 0.7);
    noStroke();
    rect(0, 0, width, height);
    done(elt.toDataURL());
}}"""


def test_a_p5_sketch_with_the_values_of_its_code(project, page, picture):
    page.add_script_tag(path=need_package("p5-v2") / "lib" / "p5.min.js")
    page.evaluate("() => { window.drawn = new Promise((resolve) => (window.done = resolve)); }")
    page.add_script_tag(content=P5_SKETCH.replace("map.png", picture))
    url = page.evaluate("() => { p5.instance ?? new p5(); return drawn; }")
    project.write({"a.js": P5_SKETCH})
    assert gaps(project, url, entry="a.js").max() <= 2
