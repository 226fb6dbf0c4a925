"""build, init and the Python API, for shaders in strings."""

import json
import threading

import pytest

import glslpack
from glslpack.config.settings import Settings
from glslpack.project.session import Session
from support.project import fragment
from support.sketches import FILES, LIBRARY, SKETCH, raw_page

BUNDLES = ["sketch.copySrc.frag", "sketch.fragSrc.frag", "sketch.vertSrc.vert"]
PLAIN = raw_page("`precision highp float; void main() { gl_FragColor = vec4(1.0); }`")
APP = '''import moderngl
N = 3
program = moderngl.create_context().program(
    vertex_shader="#version 330\\nvoid main() { gl_Position = vec4(0.0); }",
    fragment_shader=f"""
        #version 330
        #include "level.glsl"
        out vec4 color;
        void main() {{ color = vec4(LEVEL * {N}.0); }}
    """,
)
'''


@pytest.fixture
def sketch(project):
    project.write(FILES)
    return project


def test_every_format_has_each_string_once_and_names_real_files(sketch):
    formats = "glsl,js,c,rust,manifest"
    sketch.run("build", "sketch.js", "--emit", formats, "--source-map", "--depfile", "a.d")
    bundles = json.loads(sketch.read("dist/manifest.json"))["bundles"]
    assert list(bundles) == BUNDLES
    assert bundles[BUNDLES[1]]["entry"] == "sketch.js#fragSrc"
    assert bundles[BUNDLES[1]]["sources"] == ["sketch.js", "lib.js"]
    sources = json.loads(sketch.read(f"dist/{BUNDLES[1]}.map"))["sources"]
    assert sources == ["../sketch.js", "../lib.js"]
    assert "sketchFragSrcFrag" in sketch.read("dist/index.js")
    assert sketch.read("dist/shaders.rs").count("pub const") == 3
    assert "#" not in sketch.read("a.d") and "lib.js:" in sketch.read("a.d")
    assert sketch.read("sketch.js") == SKETCH


def test_a_module_that_gives_a_number_is_a_dependency(sketch):
    text = SKETCH.replace("const N = 2;", "import { N } from './n.js';")
    for number in (3, 4):
        sketch.write({"sketch.js": text, "n.js": f"export const N = {number};"})
        sketch.run("build", "sketch.js", "--depfile", "a.d")
        assert f"COUNT {number}" in sketch.read(f"dist/{BUNDLES[1]}")
    assert "n.js:" in sketch.read("a.d")


def test_a_bundle_stays_until_its_own_file_is_built_without_it(sketch):
    sketch.write({"a.js": PLAIN, "b.frag": fragment()})
    for arguments in (["sketch.js"], ["a.js"], [], ["sketch.js#fragSrc"]):
        sketch.run("build", *arguments)
    assert list(sketch.files()) == ["a.fs.frag", "b.frag", *BUNDLES]
    for arguments, name in ((["sketch.js"], "one"), (["*.js"], "two")):
        sketch.write({"sketch.js": SKETCH.replace("copySrc", name)})
        sketch.run("build", *arguments, "--check", status=1)
        sketch.run("build", *arguments)
        assert {*sketch.files()} == {"a.fs.frag", "b.frag", f"sketch.{name}.frag", *BUNDLES[1:]}
    (sketch.root / "sketch.js").unlink()
    sketch.run("build", "a.js")
    assert list(sketch.files()) == ["a.fs.frag", "b.frag"]


def test_variants(sketch):
    sketch.run("build", "sketch.js", "--vary", "COUNT=1,2")
    varied = [f"sketch.fragSrc.COUNT-{number}.frag" for number in (1, 2)]
    assert list(sketch.files()) == [BUNDLES[0], *varied, BUNDLES[2]]


@pytest.mark.parametrize("named", ["index.js", "shader.js"])
def test_code_is_never_overwritten(project, named):
    shader = "export const fs = `precision highp float; void main() { discard; }`;"
    user = "import { fs as shader } from './shader.js';\n" + raw_page("shader")
    project.write({"shader.js": shader, "index.js": user})
    before = project.files(".")
    said = project.run("build", named, "-o", ".", "--emit", "js", "--force", status=2).stderr
    assert "index.js is a source" in said and project.files(".") == before


def test_code_may_import_its_own_bundles(sketch):
    loading = "import fs from './glsl/sketch.fragSrc.frag.js';\ncreateShader(vertSrc, fs);\n"
    sketch.write({"sketch.js": SKETCH + loading})
    for _ in range(2):
        sketch.run("build", "sketch.js", "-o", "glsl", "--emit", "js", "--depfile", "a.d")
    assert [name for name in sketch.files("glsl") if name.endswith((".frag.js", ".vert.js"))] == [
        f"{name}.js" for name in BUNDLES
    ]
    assert "  glsl/" not in sketch.read("a.d")


def test_two_files_with_one_stem(project):
    project.write({"a/main.js": PLAIN, "b/main.js": PLAIN})
    said = project.run("build", "a/main.js", "b/main.js", status=2).stderr
    assert "a/main.js#fs and b/main.js#fs would both be written" in said and "**/*.js" in said
    project.run("build", "**/*.js")
    assert list(project.files()) == ["a/main.fs.frag", "b/main.fs.frag"]


def test_one_bundle_serves_the_programs_of_a_string(project):
    code = """const f = `precision highp float; void main() {
    #ifdef RED\n discard;\n #endif\n }`;
    const v = `void main() { gl_Position = vec4(0.0); }`;
    new THREE.RawShaderMaterial({ vertexShader: v, fragmentShader: f, defines: { RED: 1 } });
    new THREE.RawShaderMaterial({ vertexShader: v, fragmentShader: f });"""
    project.write({"a.js": code})
    assert "glslpack preview 'a.js#f'" in project.run("build", "a.js", "--minify").stderr
    project.run("build", "a.js", "--minify", "--freeze")
    assert "#ifdef RED" in project.read("dist/a.f.frag")


def test_watching_sees_splices_and_strings_that_come_and_go(sketch):
    sketch.write({"a.js": "// Nothing yet.\n"})
    session, stop = Session(Settings(paths=("**/*.js",))), threading.Event()
    timer = threading.Timer(60, stop.set)
    timer.start()
    changes = session.watch(stop=stop)

    def built(files):
        sketch.write(files)
        next(changes)
        return {result.job.name: result.data for result in session.build().results}

    try:
        assert len(built({})) == 3
        assert b"0.75" in built({"lib.js": LIBRARY.replace("0.5", "0.75")})["sketch.js#fragSrc"]
        assert "a.js#fs" in built({"a.js": PLAIN})
        assert "b.js#fs" in built({"b.js": PLAIN})
        assert "a.js#fs" not in built({"a.js": ""})
    finally:
        timer.cancel()
        changes.close()


def test_init_leads_to_check(sketch):
    assert "for 3 shaders\nNext: glslpack check" in sketch.run("init").stderr
    assert "Checked 3 shaders" in sketch.run("check").output
    (sketch.root / "glslpack.toml").unlink()
    sketch.write({"shaders/a.frag": fragment()})
    sketch.run("init")
    assert 'also shaders in strings, in "sketch.js"' in sketch.read("glslpack.toml")


def test_the_api_bundles_a_string(project):
    project.write({"app.py": APP, "level.glsl": "const float LEVEL = 0.5;\n"})
    built = glslpack.bundle("app.py#fragment_shader", {"LEVEL": 0.25})
    assert built.text.startswith("#version 330\n")
    assert "LEVEL = 0.25" in built.text and "LEVEL * 3.0" in built.text
    assert built.sources == (str(project.root / "app.py"), str(project.root / "level.glsl"))
    assert glslpack.bundle("app.py").stage == "frag"
    assert glslpack.bundle("app.py#vertex_shader").stage == "vert"
    for path, reason in (("app.py#fs", "no shader called fs"), ("no.py#fs", "no such file")):
        with pytest.raises(glslpack.GlslpackError, match=reason):
            glslpack.bundle(path)
