"""--host three, against the real three.js."""

import os
import re

import numpy as np
import pytest

from support.compiling import MODES, compile_all, text_of
from support.needs import need_package

VERTEX = """\
#include <common>
#include <fog_pars_vertex>
#include "wave.glsl"
varying vec2 vUv;
varying vec3 vNormal, vTint;
void main() {
    vUv = uv;
    vTint = color;
    vNormal = normalMatrix * normal;
    #include <begin_vertex>
    transformed.z += wave(position.x);
    #include <project_vertex>
    #include <fog_vertex>
}
"""
FRAGMENT = """\
#include <common>
#include <fog_pars_fragment>
#include <lights_pars_begin>
#include "wave.glsl"
uniform sampler2D layers[2];
varying vec2 vUv;
varying vec3 vNormal, vTint;
float unused() { return 0.0; }
void main() {
    vec3 light = vec3(0.0);
    #pragma unroll_loop_start
    for ( int i = 0; i < NUM_DIR_LIGHTS; i ++ ) {
        light += directionalLights[ i ].color * dot(vNormal, directionalLights[ i ].direction);
    }
    #pragma unroll_loop_end
    #pragma unroll_loop_start
    for ( int i = 0; i < 2; i ++ ) {
        light += texture2D(layers[ i ], vUv).rgb * float(UNROLLED_LOOP_INDEX);
    }
    #pragma unroll_loop_end
    gl_FragColor = vec4(light * vTint * vec3(vUv, saturate(wave(vUv.x * PI2))), 1.0);
    #include <colorspace_fragment>
    #include <fog_fragment>
}
"""
WAVE = "const float HEIGHT = 0.3;\nfloat wave(float x) { return HEIGHT * sin(x); }\n"
DRAW = """async ([vertexShader, fragmentShader]) => {
    const THREE = await import("/three.module.js");
    const renderer = new THREE.WebGLRenderer({ preserveDrawingBuffer: true });
    renderer.setSize(32, 32);
    let failure = null;
    renderer.debug.onShaderError = (gl, program, ...shaders) => {
        failure = shaders.map((shader) => gl.getShaderInfoLog(shader)).join("");
    };
    const grey = new THREE.DataTexture(new Uint8Array([60, 60, 60, 255]), 1, 1);
    grey.needsUpdate = true;
    const uniforms = THREE.UniformsUtils.merge([THREE.UniformsLib.lights, THREE.UniformsLib.fog]);
    const material = new THREE.ShaderMaterial({
        vertexShader, fragmentShader, lights: true, fog: true, vertexColors: true,
        uniforms: { ...uniforms, layers: { value: [grey, grey] } },
    });
    const geometry = new THREE.PlaneGeometry(4, 4);
    geometry.setAttribute("color", new THREE.Float32BufferAttribute(Array(12).fill(0.9), 3));
    const sun = new THREE.DirectionalLight(0xffffff, 1);
    sun.position.set(0, 0, 1);
    const scene = new THREE.Scene().add(new THREE.Mesh(geometry, material), sun);
    scene.fog = new THREE.Fog(0x0000ff, 1, 9);
    const camera = new THREE.PerspectiveCamera(90);
    camera.position.z = 2;
    renderer.render(scene, camera);
    const gl = renderer.getContext(), pixels = new Uint8Array(32 * 32 * 4);
    gl.readPixels(0, 0, 32, 32, gl.RGBA, gl.UNSIGNED_BYTE, pixels);
    renderer.dispose();
    return failure ?? [...pixels];
}"""


@pytest.fixture
def scene(project):
    project.write({"a.vert": VERTEX, "a.frag": FRAGMENT, "wave.glsl": WAVE})
    os.mkdir("node_modules")
    os.symlink(need_package("three"), "node_modules/three")
    return project


def test_a_shader_material_draws_plain_and_minified(scene, browser):
    build = need_package("three") / "build"

    def answer(route):
        name = route.request.url.rpartition("/")[2]
        route.fulfill(**({"path": build / name} if name else {"content_type": "text/html"}))

    with browser.new_page() as page:
        page.route("**/*", answer)
        page.goto("http://localhost/")
        pictures = []
        for flags in ([], ["--shake"], ["--minify"], ["--minify", "--freeze"]):
            assert scene.diagnostics("build", ".", "--host", "three", *flags, status=0) == []
            texts = [scene.read("dist/a.vert"), scene.read("dist/a.frag")]
            assert "#version" not in "".join(texts)
            assert ("unused" in texts[1]) == (not flags)
            pixels = page.evaluate(DRAW, texts)
            assert isinstance(pixels, list), pixels
            pictures.append(np.array(pixels))
    assert len(np.unique(pictures[0].reshape(-1, 4), axis=0)) > 100
    assert max(np.abs(each - pictures[0]).max() for each in pictures) <= 1


@pytest.mark.parametrize(
    ("old", "new", "place", "words"),
    [
        ("saturate(", "saturated(", "a.frag:21", "not declared"),
        ("<fog_fragment>", "<fog_fragmant>", "a.frag:23", "did you mean <fog_fragment>"),
        ("#include <common>", "", "lights_pars_begin.glsl.js", "included from a.frag:3"),
        ("float unused()", "float luminance(vec3 rgb)", "a.frag:8", "three.js has its own"),
        ("float unused() {", "const float PI = 3.0; float f() {", "a.frag:8", "common.glsl.js"),
        # As three.js unrolls them, or fails to.
        ("light += texture2D", "vec3 twice = texture2D", "a.frag:18", "twice"),
        ("float(UNROLLED_LOOP_INDEX)", "float(i)", "a.frag:18", "'i' is not declared"),
        ("i < 2; i ++", "i < 2; ++ i", "a.frag:18", "sampler"),
    ],
)
def test_errors(scene, old, new, place, words):
    scene.write({"a.frag": FRAGMENT.replace(old, new)})
    message = scene.run("check", "a.frag", "--host", "three", status=1).stderr
    assert place in message.splitlines()[0]
    assert words in message


def test_threes_own_macros_are_assumed_and_not_written(scene):
    source = """#include <common>
    #include <shadowmap_pars_fragment>
    void main() { gl_FragColor = vec4(directionalLightShadows[0].shadowBias); }"""
    scene.write({"b.frag": source})
    scene.run("build", "b.frag", "--host", "three", "-U", "USE_SHADOWMAP", status=1)
    for flags in ([], ["-D", "USE_SHADOWMAP"]):
        scene.run("build", "b.frag", "--host", "three", *flags)
        assert "#define" not in scene.read("dist/b.frag")


@pytest.mark.parametrize(
    ("chunk", "value"),
    [
        ("fog_pars_fragment", "fogColor.r * fogDensity"),
        ("color_pars_fragment", "vColor.r"),
        ("uv_pars_fragment", "vUv.x"),
        ("clipping_planes_pars_fragment", "clippingPlanes[0].x"),
        ("alphatest_pars_fragment", "alphaTest"),
        ("common", "toneMapping(vec3(1)).r"),
    ],
)
def test_a_feature_is_on_if_the_shader_uses_what_it_declares(scene, chunk, value):
    scene.write({"b.frag": f"#include <{chunk}>\nvoid main() {{ gl_FragColor = vec4({value}); }}"})
    assert scene.diagnostics("check", "b.frag", "--host", "three", status=0) == []


def test_a_feature_is_on_in_both_stages(scene):
    scene.write({"a.frag": FRAGMENT.replace("light * vTint", "vFogDepth * vTint")})
    assert scene.diagnostics("check", ".", status=0) == []
    scene.write({"a.vert": VERTEX.replace("#include <fog_", "// ")})
    assert [each["code"] for each in scene.diagnostics("check", ".")] == ["link"]


def test_a_typo_gets_only_a_match_that_is_declared(scene):
    scene.write({"a.frag": FRAGMENT.replace("light * vTint", "vTnt * vTnts")})
    notes = [each["notes"] for each in scene.diagnostics("check", "a.frag", "--host", "three")]
    assert notes == [["help: did you mean 'vTint'?"]] * 2
    scene.write({"a.frag": FRAGMENT.replace("light * vTint", "fogColr")})
    [typo] = scene.diagnostics("check", "a.frag", "--host", "three")
    assert typo["notes"] == ["help: did you mean 'fogColor'?"]


def test_the_macro_that_would_declare_a_name_is_given_as_config(scene):
    source = "#ifdef GLOW\nuniform vec4 glow;\n#endif\nvoid main() { gl_FragColor = glow; }"
    scene.write({"b.frag": source})
    said = scene.run("check", "b.frag", "--host", "three", status=1).stderr
    assert "b.frag:2 declares it only with GLOW defined" in said
    lines = said.partition("glslpack.toml:\n")[2].splitlines()[:2]
    scene.write({"glslpack.toml": "\n".join(lines)})
    scene.run("check", "b.frag", "--host", "three")


def test_a_feature_in_threes_chunks_can_be_varied(scene):
    main = "void main() {\ngl_Position = vec4(0);\n#include <fog_vertex>\n}"
    scene.write({"b.vert": "#include <fog_pars_vertex>\n" + main})
    (error,) = scene.diagnostics("check", "b.vert", "--host", "three", "--vary", "USE_FOG=0,1")
    assert (error["variant"], "mvPosition" in error["message"]) == ("USE_FOG=1", True)


def test_a_chunk_of_threes_is_included_once_and_never_from_a_comment(scene):
    scene.write({"wave.glsl": "#include <common>\n/*\n#include <gone>\n*/\n" + WAVE})
    scene.run("build", "a.frag", "--host", "three")
    text = scene.read("dist/a.frag")
    assert (text.count("#include <common>"), "#include <gone>" in text) == (1, False)


def test_the_cache_notices_when_three_is_installed(project):
    project.write({"a.frag": "void main() { gl_FragColor = vec4(missing); }"})
    project.run("build", "a.frag", "--host", "three")
    os.mkdir("node_modules")
    os.symlink(need_package("three"), "node_modules/three")
    project.run("build", "a.frag", "--host", "three", status=1)


def test_a_shader_with_its_own_output_is_taken_for_glsl3(scene):
    scene.write({"a.frag": "out vec4 result;\nvoid main() { result = vec4(cameraPosition, 1.0); }"})
    assert scene.diagnostics("check", "a.frag", "--host", "three", status=0) == []


def test_without_the_package_nothing_is_validated_or_removed(project):
    project.write({"a.frag": FRAGMENT, "wave.glsl": WAVE})
    (warning,) = project.diagnostics("build", "a.frag", "--host", "three", "--minify", status=0)
    assert (warning["code"], "three" in warning["message"]) == ("not-validated", True)
    text = project.read("dist/a.frag")
    assert "\n#include <fog_fragment>\n" in text and "float unused()" in text


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize(("stage", "export"), [("vert", "vertex"), ("frag", "fragment")])
def test_the_shaders_of_threes_own_materials(mode, stage, export):
    folder = need_package("three") / "src/renderers/shaders/ShaderLib"
    pattern = re.compile(rf"const {export} = [^`]*`([^`]*)`")
    names = ["meshbasic", "meshphysical", "meshphong", "points", "sprite"]
    sources = [pattern.search((folder / f"{n}.glsl.js").read_text("utf-8"))[1] for n in names]
    shaders = compile_all(sources, stage, host="three", **MODES[mode])
    for source, shader in zip(sources, shaders, strict=True):
        assert re.findall(r"<\w+>", text_of(shader)) == re.findall(r"<\w+>", source)
