"""Each host against the real library: the verdicts agree, and minifying keeps the picture."""

import json
from pathlib import Path

import numpy as np
import pytest

from glslpack.options import Job, Options
from glslpack.pipeline import compile_jobs
from glslpack.source.resolver import IncludeResolver
from support.compiling import MODES, text_of
from support.needs import NODE_MODULES, need_package, need_program

PACKAGES = ("three", "three-custom-shader-material", "postprocessing", "pixi.js", "p5-v1")
IMPORTS = json.dumps({"imports": {"three": "/three/build/three.module.js"}})
DRAW = "async ([host, stages]) => (await import('/libraries.js')).draw(host, stages)"

SHADE = """
struct Band { float low, high; };
float unused() { return 0.0; }
float ramp(Band band, float x) { return band.low + x * (band.high - band.low); }
vec3 shade(vec2 at) { return vec3(ramp(Band(0.1, 0.9), at.x), ramp(Band(0.8, 0.2), at.y), 0.2); }
"""
HIGH = "precision highp float;"
PIXI_VERTEX = """in vec2 aPosition; out vec2 vTextureCoord;
void main() { vTextureCoord = aPosition * 0.5 + 0.5; gl_Position = vec4(aPosition, 0.0, 1.0); }"""
PIXI_FRAGMENT = f"""// Pixi removes the first "out vec4 finalColor;" that it finds.
in vec2 vTextureCoord;
out vec4 finalColor;{SHADE}
void main() {{ finalColor = vec4(shade(vTextureCoord), 1.0); }}"""
P5_FRAGMENT = f"""{HIGH} varying vec2 vTexCoord; // void main is below{SHADE}
void main() {{ gl_FragColor = vec4(shade(vTexCoord), 1.0); }}"""

# For each host: the stages, and edits of the fragment shader that the library refuses.
PROGRAMS = [
    (
        "three",
        """varying vec2 vUv;
        void main() {
            vUv = uv;
            gl_Position = projectionMatrix * modelViewMatrix * vec4(position, 1);
        }""",
        f"""varying vec2 vUv; layout(location = 1) out vec4 second;{SHADE}
        void main() {{ pc_fragColor = second = vec4(shade(vUv), 1.0); }}""",
        [
            ("varying", "uniform mat4 viewMatrix; varying"),
            ("struct", "#define NUM_DIR_LIGHTS 2\nstruct"),
        ],
    ),
    (
        "three-raw",
        """#include <common>
        attribute vec3 position; void main() { gl_Position = vec4(position, 1); }""",
        f"{HIGH}{SHADE}void main() {{ gl_FragColor = vec4(shade(gl_FragCoord.xy / 16.0), 1.0); }}",
        [(HIGH, "")],
    ),
    (
        "three-raw-glsl3",
        "in vec3 position; void main() { gl_Position = vec4(position, 1); }",
        f"{HIGH} out vec4 c;{SHADE}void main() {{ c = vec4(shade(gl_FragCoord.xy / 16.0), 1.0); }}",
        [("{ c =", "{ gl_FragColor =")],
    ),
    (
        "three-csm",
        "varying vec2 at; void main() { at = uv; csm_Position.x *= 0.9; }",
        f"""varying vec2 at; const float GLOW = 0.7;{SHADE}
        void main() {{
            float csm_Glow;
            vec3 tint = shade(at);
            csm_DiffuseColor.rgb = tint * tint * diffuse;
        }}""",
        [("varying", "const float PI = 3.0; varying"), ("tint * tint", "csm_Position")],
    ),
    (
        "three-gpgpu",
        None,
        f"{SHADE}void main() {{ gl_FragColor = vec4(shade(gl_FragCoord.xy / resolution), 1.0); }}",
        [("struct", "uniform vec2 resolution; struct")],
    ),
    (
        "postprocessing",
        "varying vec2 at; void mainSupport(const in vec2 uv) { at = uv * aspect; }",
        f"""varying vec2 at; uniform bool active;{SHADE}
        void mainUv(inout vec2 uv) {{ uv.x = 1.0 - uv.x; }}
        void mainImage(vec4 before, vec2 uv, const in float depth, out vec4 after) {{
            after = active ? vec4(shade(at * uv) * depth, 1.0) : before;
        }}""",
        [("depth", "distant"), ("struct", "float time; struct")],
    ),
    ("pixi", PIXI_VERTEX, PIXI_FRAGMENT, [("(vec2 at)", "(in vec2 at)"), ("0.2); }", "1u); }")]),
    (
        "pixi",
        PIXI_VERTEX,
        "#version 300 es\n" + PIXI_FRAGMENT,
        [("{ finalColor", "{ gl_FragColor")],
    ),
    ("p5", None, P5_FRAGMENT, [("void main()", "void\nmain()"), ("vTexCoord", "vUv")]),
    (
        "p5-shader",
        """attribute vec3 aPosition; varying vec2 vTexCoord;
        void main() { vTexCoord = aPosition.xy; gl_Position = vec4(aPosition * 2. - 1., 1); }""",
        P5_FRAGMENT,
        [("struct", "void mainly() {} struct")],
    ),
]


@pytest.fixture(scope="module")
def page(browser):
    def answer(route):
        name = route.request.url.removeprefix("http://localhost/")
        if not name:
            html = f'<script type="importmap">{IMPORTS}</script>'
            return route.fulfill(content_type="text/html", body=html)
        folder = Path(__file__).parent if name == "libraries.js" else NODE_MODULES
        return route.fulfill(path=folder / name, content_type="text/javascript")

    for name in PACKAGES:
        need_package(name)
    with browser.new_page() as page:
        page.route("**/*", answer)
        page.goto("http://localhost/")
        yield page


def compiled(stages, **options):
    root = NODE_MODULES.parent
    jobs = [
        Job(f"a.{stage}", str(root / f"a.{stage}"), "", Options(**options), text=text)
        for stage, text in stages.items()
    ]
    shaders = compile_jobs(jobs, IncludeResolver(str(root)), need_program("glslangValidator"))
    return dict(zip(stages, shaders, strict=True))


@pytest.mark.parametrize(
    ("host", "vertex", "fragment", "faults"), PROGRAMS, ids=[p[0] for p in PROGRAMS]
)
def test_in_the_real_library(page, host, vertex, fragment, faults):
    stages = {"vert": vertex, "frag": fragment} if vertex else {"frag": fragment}
    pictures = []
    for mode in ({}, MODES["frozen"]):
        shaders = compiled(stages, host=host, keep=("GLOW",), **mode)
        texts = {stage: text_of(shader) for stage, shader in shaders.items()}
        assert ("unused" in texts["frag"]) == (not mode)
        pixels = page.evaluate(DRAW, [host, texts])
        assert isinstance(pixels, list), (pixels, texts)
        pictures.append(np.array(pixels))
    assert len(np.unique(pictures[0])) > 10
    assert np.abs(pictures[0] - pictures[1]).max() <= 1
    for old, new in faults:
        broken = stages | {"frag": fragment.replace(old, new)}
        shaders = compiled(broken, host=host)
        assert not shaders["frag"].ok, new
        texts = {stage: shader.bundle.text for stage, shader in shaders.items()}
        assert isinstance(page.evaluate(DRAW, [host, texts]), str), new


ONE_FILE = """#version 330
#if defined VERTEX_SHADER
out vec2 at;
void main() {
    at = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 2.0;
    gl_Position = vec4(at * 2.0 - 1.0, 0, 1);
}
#elif defined FRAGMENT_SHADER
#include programs/shade.glsl
in vec2 at;
out vec4 colour;
void main() { colour = vec4(shade(at), 1.0); }
#endif
"""


def test_in_the_real_moderngl_window(project):
    import moderngl
    import moderngl_window
    from moderngl_window.loaders.program.single import Loader
    from moderngl_window.meta import ProgramDescription
    from moderngl_window.resources import temporary_dirs

    project.write({"resources/programs/a.glsl": ONE_FILE, "resources/programs/shade.glsl": SHADE})
    project.run("build", "resources/programs", "--minify", "--freeze")
    context = moderngl.create_context(standalone=True, backend="egl")
    pictures = []
    with context, temporary_dirs([project.root / "resources", project.root]):
        moderngl_window.activate_context(ctx=context)
        target = context.simple_framebuffer((16, 16))
        target.use()
        for path in ("programs/a.glsl", "dist/a.glsl"):
            target.clear()
            program = Loader(ProgramDescription(path=path)).load()
            context.vertex_array(program, []).render(vertices=3)
            pictures.append(np.frombuffer(target.read(), np.uint8).astype(int))
    assert len(np.unique(pictures[0])) > 10
    assert np.abs(pictures[0] - pictures[1]).max() <= 1
