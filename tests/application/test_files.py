"""A shader file is checked and built as the application's code uses it."""

# Each case of a table stays on one line.
# ruff: noqa: E501

import json

import pytest

from support.needs import NODE_MODULES, need_package
from support.strings import BODY, FRAGMENT, VERTEX, checked

FILES = {"glsl/one.glsl": VERTEX, "glsl/two.glsl": FRAGMENT}
LINK = "twgl.createProgramInfo(gl, [a, b]);"
THREE_VERTEX = (
    "varying vec2 v;\nvoid main() { v = uv; gl_Position = projectionMatrix * vec4(position, 1.0); }"
)
IMPORTS = "import vertexShader from './a.vert'; import fragmentShader from './b.frag';\n"


def uses(project):
    from glslpack.config.loading import load_settings
    from glslpack.project.session import Session

    jobs = Session(load_settings(str(project.root), ("glsl",), {})).jobs(every_stage=True)
    return [(job.name, job.stage, job.use and job.use.host) for job in jobs]


@pytest.mark.parametrize(
    ("name", "code"),
    [
        ("a.js", f"import a from './glsl/one.glsl'; import b from './glsl/two.glsl?raw'; {LINK}"),
        ("a.js", f"const a = require('./glsl/one.glsl').default, b = glslify('./glsl/two.glsl'); {LINK}"),
        ("a.js", f"const get = async (n) => (await fetch(`/glsl/${{n}}.glsl`)).text(); async function go() {{ const a = await get('one'), b = await get('two'); {LINK} }}"),
        ("a.js", f"Promise.all(['glsl/one.glsl', 'glsl/two.glsl'].map((url) => fetch(url).then((r) => r.text()))).then(([a, b]) => {{ {LINK} }});"),
        ("a.js", f"const a = fs.readFileSync(path.join(__dirname, 'glsl', 'one.glsl'), 'utf8'), b = fs.readFileSync(__dirname + '/glsl/two.glsl').toString(); {LINK}"),
        ("a.js", f"const get = (url) => new Promise((done) => new FileLoader().load(url, (text) => {{ done(text); }})); Promise.all([get('glsl/one.glsl'), get('glsl/two.glsl')]).then(([a, b]) => {{ {LINK} }});"),
        ("a.js", f"const a = await new Promise((done) => loader.load('glsl/one.glsl', done)); fs.readFile('glsl/two.glsl', 'utf8', (error, b) => {{ {LINK} }});"),
        ("a.js", f"function get(url) {{ const x = new XMLHttpRequest(); x.open('GET', url, false); x.send(); return x.responseText; }} const a = get('glsl/one.glsl'), b = get('glsl/two.glsl'); {LINK}"),
        ("a.py", "with open('glsl/one.glsl') as file:\n  a = file.read()\nctx.program(a, open(os.path.join(HERE, 'glsl/two.glsl')).read())"),
        ("a.py", "def load(n):\n  return (Path(__file__).parent / 'glsl' / f'{n}.glsl').read_text()\nctx.program(load('one'), load('two'))"),
    ],
)  # fmt: skip
def test_a_file_is_followed_from_where_it_is_loaded(project, name, code):
    project.write({name: code, **FILES})
    assert uses(project) == [("glsl/one.glsl", "vert", "raw"), ("glsl/two.glsl", "frag", "raw")]


LOADER = "async function get(url) { return (await fetch(url)).text(); }"
LOADING = f"const a = await get('one.glsl'), b = await get('two.glsl'); {LINK}"


@pytest.mark.parametrize(
    "files",
    [
        {"lib/get.js": f"export {LOADER}", "glsl/a.js": f"import {{ get }} from '../lib/get.js'; {LOADING}"},
        {"glsl/get.js": LOADER, "glsl/a.js": f"import 'twgl.js'; {LOADING}",
         "glsl/index.html": '<script src="get.js"></script><script type="module" src="a.js"></script>'},
    ],
    ids=["in another folder", "among the page's globals"],
)  # fmt: skip
def test_a_file_is_followed_through_a_shared_loader(project, files):
    project.write(files | FILES)
    assert uses(project) == [("glsl/one.glsl", "vert", "raw"), ("glsl/two.glsl", "frag", "raw")]


def test_p5_takes_paths(project):
    project.write(
        {"a.js": "function preload() { loadShader('glsl/one.glsl', 'glsl/two.glsl'); }", **FILES}
    )
    assert [host for _, _, host in uses(project)] == ["p5-shader", "p5-shader"]


@pytest.fixture
def three(project):
    need_package("three")
    (project.root / "node_modules").symlink_to(NODE_MODULES)
    project.write({"a.vert": THREE_VERTEX})
    return project


def material(options=""):
    return f"new ShaderMaterial({{ vertexShader, fragmentShader, {options} }});\n"


def painting(value, top=""):
    return f"varying vec2 v;\n{top}\nvoid main() {{ gl_FragColor = vec4({value}); }}"


def test_a_file_is_checked_in_each_of_its_uses(three):
    top = "#ifdef FANCY\nfloat level = typo;\n#endif"
    three.write(
        {"b.frag": painting("STEPS", top), "m.js": IMPORTS + material("defines: { STEPS: 4 }")}
    )
    assert checked(three)["errors"] == []
    three.write({"n.js": IMPORTS + material("defines: { STEPS: 2, FANCY: '' }")})
    assert checked(three)["errors"] == checked(three, "b.frag")["errors"] == ["b.frag:3 undeclared"]


@pytest.mark.parametrize(
    "code",
    [
        material("defines: isFast ? { A: '' } : { B: '' }"),
        material("defines: { A: isFast ? 1 : false, B: isFast ? false : 1 }"),
        "const defines = {}; if (isFast) defines.A = ''; else defines.B = '';" + material("defines"),
    ],
)  # fmt: skip
def test_macros_that_exclude_each_other_are_checked_apart(three, code):
    top = "#ifdef A\nfloat level = 1.0;\n#endif\n#ifdef B\nfloat level = %s;\n#endif"
    three.write({"b.frag": painting("level", top % "0.5"), "m.js": IMPORTS + code})
    assert checked(three)["errors"] == []
    three.write({"b.frag": painting("level", top % "typo")})
    assert checked(three)["errors"] == ["b.frag:6 undeclared"]


@pytest.mark.parametrize(
    ("code", "errors"),
    [("ShaderChunk.tint = make();", ["b.frag:2 missing-chunk"]), ("ShaderChunk[name] = text;", [])],
)
def test_only_a_chunk_that_may_be_registered_is_excused(three, code, errors):
    three.write({"b.frag": painting("1", "#include <comon>"), "m.js": IMPORTS + code + material()})
    assert checked(three)["errors"] == errors
    three.write({"b.frag": painting("1", "#include <tint>")})
    for report in (checked(three), json.loads(three.run("build", ".", "--format", "json").stdout)):
        assert [gap["file"] for gap in report["not_checked"]] == ["b.frag"]


def test_one_bundle_serves_every_use(three):
    top = "#ifdef FANCY\n#define LEVEL 0.25\n#else\n#define LEVEL 0.75\n#endif"
    code = IMPORTS + material() + material("defines: { FANCY: '' }")
    three.write({"b.frag": painting("LEVEL", top), "m.js": code})
    three.run("build", ".", "--minify", "--freeze")
    assert list(three.files()) == ["a.vert", "b.frag"]
    assert all(text in three.read("dist/b.frag") for text in ("FANCY", ".25", ".75"))


def test_the_cache_follows_the_code(three):
    three.write({"b.frag": painting("STEPS"), "m.js": IMPORTS + material("defines: { STEPS: 4 }")})
    three.run("build", ".")
    three.write({"m.js": IMPORTS + material("defines: { STEP: 4 }")})
    assert [error["symbol"] for error in three.diagnostics("build", ".")] == ["STEPS"]


def test_a_feature_turns_its_branch_on(three):
    three.write({"b.frag": painting("1", "#ifdef USE_FOG\nfloat a = typo;\n#endif")})
    for option, errors in (("fog: false", []), ("fog: true", ["b.frag:3 undeclared"])):
        three.write({"m.js": IMPORTS + material(option)})
        assert checked(three)["errors"] == errors


@pytest.mark.parametrize(
    ("code", "errors"),
    [
        (material() + "scene.fog = new Fog();", ["b.frag:3 undeclared"]),
        (material("fog: true"), []),
        (material("...options"), []),
        (material() + "export const on = (m) => { m.fog = true; };", []),
    ],
)
def test_a_feature_that_is_left_off_declares_nothing(three, code, errors):
    shader = painting("fogColor, 1", "#include <fog_pars_fragment>")
    three.write({"b.frag": shader, "m.js": IMPORTS + code})
    assert checked(three)["errors"] == errors


@pytest.mark.parametrize(
    ("files", "place"),
    [
        ({"c.js": "ShaderChunk.tint = `\nvec4 tint() { return LEVEL; }`;"}, "c.js:2"),
        ({"c.js": "import t from './t.glsl'; ShaderChunk['tint'] = t;", "t.glsl": "vec4 tint() { return LEVEL; }"}, "t.glsl:1"),
    ],
)  # fmt: skip
def test_a_registered_chunk_is_checked_and_left_to_the_host(three, files, place):
    three.write(
        {"b.frag": painting("tint()", "#include <tint>"), "m.js": IMPORTS + material(), **files}
    )
    assert checked(three, "b.frag")["errors"] == [f"{place} undeclared"]
    three.write({name: text.replace("LEVEL", "vec4(1)") for name, text in files.items()})
    three.run("build", "b.frag")
    assert "#include <tint>" in three.read("dist/b.frag")


@pytest.mark.parametrize("chunk", ["const float TINT = 1.0;", "#define TINT 1.0"])
def test_a_registered_chunk_may_hold_only_a_constant(three, chunk):
    code = IMPORTS + f"ShaderChunk.tint = '{chunk}';" + material()
    three.write({"b.frag": painting("TINT, typo", "#include <tint>"), "m.js": code})
    assert [error["symbol"] for error in checked(three)["diagnostics"]] == ["typo"]


def test_a_registered_chunk_also_serves_a_file_without_a_use(three):
    code = (
        IMPORTS + "ShaderChunk.tint = `vec4 tint() { return LEVEL; }`; export { fragmentShader };"
    )
    three.write({"b.frag": painting("tint()", "#include <common>\n#include <tint>"), "m.js": code})
    assert checked(three)["errors"] == ["m.js:2 undeclared"]


def test_own_chunks_need_no_package(project):
    code = IMPORTS + "ShaderChunk.tint = `vec4 tint() { return LEVEL; }`;" + material()
    project.write(
        {"a.vert": THREE_VERTEX, "b.frag": painting("tint()", "#include <tint>"), "m.js": code}
    )
    assert checked(project)["errors"] == ["m.js:2 undeclared"]


def test_an_unknown_index_stands_for_each_shader(three):
    code = IMPORTS + "import other from './c.frag'; const all = [fragmentShader, other];"
    code += (
        "class Tile { constructor(s) { this.s = s; image.onload = () => this.start(); } start() {"
    )
    code += "new ShaderMaterial({ vertexShader, fragmentShader: this.s, defines: { N: 1 } }); } }"
    code += "tiles.map((_, i) => new Tile(all[i]));"
    three.write({"m.js": code, "b.frag": painting("N"), "c.frag": painting("N, typo")})
    assert [error["symbol"] for error in checked(three)["diagnostics"]] == ["typo"]


def test_text_that_is_put_in_front_is_validated_and_not_written(project):
    head = "'#version 300 es\\nprecision highp float;\\nuniform float level;\\n'"
    code = f"import text from './a.frag'; gl.shaderSource(shader, {head} + text);"
    project.write(
        {"a.js": code, "a.frag": "out vec4 color; void main() { color = vec4(level); }\n"}
    )
    project.run("build", "a.frag")
    assert project.read("dist/a.frag") == project.read("a.frag")


def test_a_file_that_the_code_edits_is_checked_as_edited(project):
    code = "ctx.includes['one'] = 'float one() { return 1.0; }'\n"
    code += "ctx.compute_shader(open('a.comp').read().replace('SIZE', '8'))"
    text = '#version 430\nlayout(local_size_x = SIZE) in;\n#include "one"\nvoid main() { %s(); }'
    project.write({"a.py": code, "a.comp": text % "one"})
    assert checked(project)["errors"] == []
    project.write({"a.comp": text % "typo"})
    assert checked(project)["errors"] == ["a.comp:4 undeclared"]


def test_with_unknown_text_in_front_a_file_is_judged_alone(project):
    code = "import text from './a.frag'; gl.shaderSource(shader, header + text);"
    project.write({"a.js": code, "a.frag": FRAGMENT.replace("0.0", "typo")})
    assert checked(project)["errors"] == ["a.frag:3 undeclared"]


@pytest.mark.parametrize(
    "text",
    [BODY, "{{chunk}}\n" + FRAGMENT, "#paste <all>", FRAGMENT.replace("0.0", "tint(noise)"), FRAGMENT.replace("0.0", "LEVEL")],
)  # fmt: skip
def test_an_unknown_edit_excuses_what_it_may_supply(project, text):
    project.write({"a.frag": text, "package.json": "{}"})
    assert checked(project)["errors"]
    code = "import text from './a.frag'; gl.shaderSource(shader, text.replace(/x+/g, chunk));"
    project.write({"a.js": code})
    report = checked(project)
    assert report["errors"] == []
    (gap,) = report.get("not_checked") or report["checked_in_part"]
    assert gap["file"] == "a.frag"


@pytest.mark.parametrize("edit", ["", ".replace(/x+/, y)"])
def test_no_doubt_lets_a_bundle_go_without_its_chunk(three, edit):
    code = IMPORTS + "ShaderChunk[name] = text;" + material(f"fragmentShader: fragmentShader{edit}")
    three.write({"b.frag": painting("1", '#include <tint>\n#include "lost.glsl"'), "m.js": code})
    assert "missing-chunk" in [error["code"] for error in three.diagnostics("build", ".")]


def test_an_edited_file_still_has_its_host(three):
    loop = "uniform int n; void main() { for (int i = 0; i < n; i++) gl_FragColor = vec4(typo); }"
    code = "import text from './b.frag'; new ShaderMaterial({ fragmentShader: text.replace(/x+/, y) });"
    three.write({"b.frag": f"precision highp float; {loop}", "m.js": code})
    assert checked(three)["errors"] == ["b.frag:1 undeclared"]


def test_a_macro_that_the_code_sets_somewhere_may_be_for_any_file(project):
    code = "defines['LEVEL'] = level\nload(kind + '.frag', defines)"
    project.write({"a.py": code, "a.frag": FRAGMENT.replace("0.0", "LEVEL * OTHER")})
    assert [error["symbol"] for error in checked(project)["diagnostics"]] == ["OTHER"]


def test_a_library_may_add_a_function_to_a_file(three):
    three.write(
        {
            "b.frag": painting("noise()"),
            "m.js": IMPORTS + material("fragmentShader: addNoise(fragmentShader)"),
        }
    )
    assert [gap["file"] for gap in checked(three)["not_checked"]] == ["b.frag"]


def test_a_host_may_take_a_stage_without_main(three):
    code = "import fragmentShader from './fs.glsl'; new CustomShaderMaterial({ fragmentShader });"
    three.write({"fs.glsl": "float one() { return 1.0; }", "vs.glsl": THREE_VERTEX, "m.js": code})
    assert checked(three)["errors"] == []


def test_an_unknown_precision_is_a_precision(project):
    code = "import text from './a.frag'; gl.shaderSource(s, `precision ${best} float;\\n#define N 0.0\\n` + text);"
    project.write({"a.js": code, "a.frag": BODY.replace("0.0", "N * typo")})
    assert [error["symbol"] for error in checked(project)["diagnostics"]] == ["typo"]


def test_a_module_that_is_named_like_a_shader_is_not_one(project):
    code = f"import frag from './a.fs'; regl({{ frag, vert: `{VERTEX}` }});"
    project.write({"a.js": code, "a.fs": f"export default `{FRAGMENT}`;"})
    assert checked(project)["errors"] == []


def test_a_string_and_a_file_may_be_one_program(project):
    code = f"import a from './glsl/one.glsl'; const b = `precision highp float;{BODY.replace('2', '3').replace('0.0, ', '')}`; {LINK}"
    project.write({"a.js": code, "glsl/one.glsl": VERTEX})
    assert checked(project)["errors"] == checked(project, "glsl")["errors"] == ["a.js:1 link"]


def test_the_config_goes_before_the_code(project):
    config = '[files."glsl/*"]\nprogram = "mine"'
    code = f"import a from './glsl/two.glsl'; import b from './glsl/one.glsl'; {LINK}"
    project.write({"a.js": code, "glslpack.toml": config, **FILES})
    assert checked(project)["errors"] == []


def test_macros_may_be_in_a_map(three):
    effect = "void mainImage(const in vec4 a, const in vec2 uv, out vec4 c) { c = vec4(STEPS); }"
    code = "import text from './b.frag'; new Effect('a', text, { defines: new Map([['STEPS', '2']]) });"
    three.write({"b.frag": effect, "m.js": code})
    assert checked(three, "b.frag") == {"diagnostics": [], "errors": []}
