"""A string is judged as its host gets it, and what is unknown causes no error."""

# Each case of a table stays on one line.
# ruff: noqa: E501

import pytest

from support.strings import BODY, FRAGMENT, VERTEX, checked, given_to_webgl, programs

ES3 = "#version 300 es\nprecision highp float;\nout vec4 o;\nvoid main() { o = vec4(1); }"


def shader(top="", value="1.0"):
    return f"`precision highp float;\n{top}\nvoid main() {{ gl_FragColor = vec4({value}); }}`"


@pytest.mark.parametrize(
    ("code", "errors"),
    [
        (given_to_webgl(f"`\n{ES3}`"), ["a.js:2 needs-bundling"]),
        (given_to_webgl(f"`\n{ES3}`.trim()"), []),
        (f"twgl.createProgramInfo(gl, [vs, `  \n{ES3}`]);", []),
        (f"loadItSomehow(`\n{ES3}`);", []),
        (given_to_webgl(f"'#define A\\n' + `{ES3}`"), ["a.js:1 needs-bundling"]),
        (given_to_webgl(shader("float a;\n#extension GL_EXT_frag_depth : enable")), ["a.js:3 needs-bundling"]),
        (given_to_webgl(shader('#include "one.glsl"', "one()")), ["a.js:2 needs-bundling"]),
        (given_to_webgl("glsl" + shader("#pragma glslify: import('./one.glsl')", "one()")), []),
        (f"new ShaderMaterial({{ fragmentShader: `{ES3}` }});", ["a.js:1 version"]),
        (given_to_webgl(shader().replace("main", "mian")), ["a.js:3 missing-main"]),
        (given_to_webgl(shader().replace("precision", "precison")), ["a.js:1 syntax"]),
    ],
)  # fmt: skip
def test_nothing_mends_a_string(project, code, errors):
    project.write({"a.js": code, "one.glsl": "float one() { return 1.0; }"})
    assert checked(project, "a.js")["errors"][:1] == errors


@pytest.mark.parametrize(
    "files",
    [
        {"glslpack.toml": "inline = true"},
        {
            "vite.config.js": "import glsl from 'glslpack/vite'; export default [glsl({ inline: true })];"
        },
    ],
)
def test_a_plugin_that_inlines_resolves_includes(project, files):
    code = given_to_webgl(shader('#include "one.glsl"', "one()"))
    project.write({"a.js": code, "one.glsl": "int one() { return 1.0; }", **files})
    assert checked(project, "a.js")["errors"] == ["one.glsl:1 type-mismatch"]


@pytest.mark.parametrize(
    ("value", "errors"),
    [("${flag ? 'wrong' : '1.0'}", []), ("${flag ? 'wrong' : 'bad'}", ["a.js:3 undeclared"])],
)
def test_a_shader_is_sound_if_one_choice_is(project, value, errors):
    project.write({"a.js": given_to_webgl(shader("", value))})
    assert checked(project)["errors"] == errors


def test_choices_beyond_the_limit_are_sampled_from_both_ends(project):
    top = "".join(f"${{on{n} ? 'wrong;' : ''}}" for n in range(30))
    project.write({"a.js": given_to_webgl(shader(top))})
    assert checked(project) == {"diagnostics": [], "errors": []}


@pytest.mark.parametrize(
    "code",
    [
        f"export const make = (body) => {shader('${body}', 'shade()')};",
        f"import {{ noise }} from 'a-package'; export const s = {shader('${noise}', 'noise()')};",
        f"export const s = (n) => {shader('uniform vec${n} v;', 'v.w')};",
        given_to_webgl(shader("", "NAME") + ".replace(/NAME+/g, '1.0')"),
        given_to_webgl(f"header + `{BODY}`"),
        given_to_webgl("preprocess" + shader("#for a in b", "a")),
        "let s = 'precision highp float;'; for (let i = 0; i < n; i++) s += `float a${i};`;"
        + given_to_webgl("s + 'void main() { gl_FragColor = vec4(a0); }'"),
        f"let more = ''; button.onclick = () => {{ more = field.value; }}; export const s = {shader('${more}', 'a')};",
        f"new Model({{ fs: `{BODY}` }});",
        f"show(`{FRAGMENT}\nvoid main() {{}}`);",
        "new ShaderMaterial({ fragmentShader: `float tanh(float x) { return x; } void main() { gl_FragColor = vec4(tanh(1.0)); }` });",
        f"new Model({{ fs: {shader('', 'FILTER_COLOR(geometry)')} }});",
        f"export const s = {shader('', '%LEVEL%')};",
        "new ShaderMaterial({ fragmentShader: `uniform sampler2D texture; void main() { gl_FragColor = texture2D(texture, vec2(0)); }` });",
        "new ShaderMaterial({ fragmentShader: `void main() { gl_FragColor = LinearTosRGB(vec4(1)); }` });",
        f"new Model({{ fs: {shader('', 'project_size(geometry.uv)')} }});",
        "resolveLygia(" + shader('#include "lygia/a.glsl"', "a()") + ");",
        f"export const s = {shader('', '{{value}}')};",
        f"new ShaderMaterial({{ fragmentShader: {shader('#include <common>')} }});",
    ],
)  # fmt: skip
def test_what_is_unknown_is_named_as_not_checked(project, code):
    project.write({"a.js": code})
    report = checked(project)
    assert (report["diagnostics"], len(report["not_checked"])) == ([], 1)
    assert "1 shader not checked" in project.run("check", ".").stderr


@pytest.mark.parametrize(
    ("top", "value"),
    [
        ("", "${size()}.0"),
        ("", "${1 / width}, ${color.join()}"),
        ("#define N ${count}\nuniform float a[N];", "a[N - 1]"),
        (
            "const int n = ${count};\nfloat f() { for (int i = 0; i < n; i++) {} return 1.0; }",
            "f()",
        ),
        ("// ${about}", "1.0"),
        ("#define ${keyword}", "LEVEL"),
        ("uniform float a[${count}];", "a[3]"),
    ],
)
def test_an_unknown_value_leaves_the_rest_to_be_checked(project, top, value):
    code = "let count = 0; function load(n) { count = n; }" + given_to_webgl(shader(top, value))
    project.write({"a.js": code})
    assert checked(project)["errors"] == []
    project.write({"a.js": code.replace("void main() {", "void main() { typo = 1.0;")})
    assert [each["symbol"] for each in checked(project)["diagnostics"]] == ["typo"]


def test_a_part_is_checked_inside_the_whole_or_else_as_a_chunk(project):
    part = "`\nfloat one() { return level; }`"
    project.write({"a.js": f"const part = {part}; export const s = {shader('${part}', 'one()')};"})
    assert checked(project)["errors"] == ["a.js:2 undeclared"]
    project.write({"a.js": f"export const part = {part};"})
    assert checked(project)["checked_in_part"][0]["file"] == "a.js#part"
    project.write({"a.js": f"export const part = {part.replace('level', 'vec2(1.0)')};"})
    assert checked(project)["errors"] == ["a.js:2 type-mismatch"]


def test_a_desktop_shader_for_one_makers_driver_is_not_checked(project):
    text = "#version 450\n#extension GL_NV_gpu_shader9 : require\nvoid main() { uint8_t a; }"
    project.write({"a.py": f'ctx.compute_shader("""{text}""")'})
    assert "GL_NV_gpu_shader9" in checked(project)["not_checked"][0]["reason"]


@pytest.mark.parametrize(
    "text",
    [
        "#include <glm/glm.hpp>\nglm::vec3 up;\nvoid main() { glm::vec3 a; }",
        "import 'dart:io';\nvoid main() { print(vec3(1)); }",
        "struct A { a: vec3<f32> }\n@vertex fn main() -> vec4<f32> { return vec4(1); }",
        "uniform float4x4 m;\nvoid main(float4 p : POSITION) { float2 a; }",
        "uniform shader image; uniform float t;\nhalf4 main(float2 at) { return half4(t); }",
        "shader_type canvas_item;\nuniform vec4 tint;\nvoid fragment() { COLOR = tint; }",
        'def Shader "a" {\n uniform token info = "b"\n}',
        "Declare a vec3 color; then\nwrite gl_FragColor in main.",
        f"<script type='x-shader'>{BODY}</script>",
    ],
)
def test_other_languages_are_left_alone(project, text):
    project.write({"a.js": f"export const a = `{text}`;"})
    assert checked(project, "a.js")["skipped"][0]["reason"] == "no GLSL was found in its strings"


@pytest.mark.parametrize(
    ("before", "is_checked"),
    [
        ("const a =", True),
        ("const a = /* glslpack-ignore */", False),
        ("// glslpack-ignore\nconst a =", False),
        ("// glslpack-ignore\n\nconst a =", True),
        ("// glslpack-ignore-file\n\nconst a =", False),
        ("const a = /* wgsl */", False),
        ("const a = html", False),
    ],
)
def test_a_comment_opts_out(project, before, is_checked):
    project.write({"a.js": f"{before} `{FRAGMENT} wrong`;"})
    assert bool(checked(project, "a.js")["errors"]) == is_checked


@pytest.mark.parametrize(("marker", "count"), [("", 0), ("/* glsl */ ", 1), ("glsl", 1)])
def test_a_marker_forces_it(project, marker, count):
    project.write({"a.js": f"export const a = {marker}`int twice(int a) {{ return a + ; }}`;"})
    assert len(checked(project, "a.js")["errors"]) == count


@pytest.mark.parametrize(
    "files",
    [
        {"a.js": f"const a = `{VERTEX};\nconst b = `{FRAGMENT}`;"},
        {"a.js": f"function ( {{ const a = `{FRAGMENT} wrong`;"},
        {"a.py": f'print "old"\na = """{FRAGMENT} wrong"""'},
    ],
)
def test_code_that_does_not_parse_is_no_shaders_error(project, files):
    project.write(files)
    report = checked(project)
    assert report["errors"] == []
    assert "does not parse" in report["skipped"][0]["reason"]


def test_strings_above_broken_code_are_still_checked(project):
    project.write({"a.js": f"const a = {shader('', 'typo')};\nlet b;\nfunction ( {{"})
    assert checked(project)["errors"] == ["a.js:3 undeclared"]


def test_a_message_that_quotes_a_shader_is_none(project):
    project.write({"a.js": f"const a = `{FRAGMENT}`; report('trouble with ' + a);"})
    assert programs(project) == ["?: frag a.js#a"]
    assert checked(project)["errors"] == []


def test_python_without_a_version_means_desktop_glsl(project):
    project.write({"a.py": 'a = "void main() { gl_Position = gl_Vertex; }"'})
    assert checked(project) == {"diagnostics": [], "errors": []}


def test_unseen_code_may_add_a_chunk_that_is_in_no_shader(project):
    chunk = "`float one() {\n  return 1.0;\n}`"
    project.write(
        {"a.js": f"Library.make({{ chunks: [{chunk}], source: {shader('', 'one()')} }});"}
    )
    assert checked(project)["errors"] == []


@pytest.mark.parametrize(
    "code",
    [
        'export const f = (mask) => "vec4 f(vec4 a) {\\n  return vec4(" + mask + ");\\n}";',
        "export const f = (s) => s.replace(/void main/, 'uniform vec3 a;\\n$&\\nvec3 b;');",
        "export const body = `vec4 a = b;\nreturn a; }\nfloat next(vec2 at) { return at.x;`;",
    ],
)
def test_a_string_that_is_cut_mid_way_is_no_chunk(project, code):
    project.write({"a.js": code})
    assert checked(project, "a.js")["errors"] == []


def test_python_without_a_version_still_has_its_slips_found(project):
    vertex = 'vs = "varying vec2 v; void main() { v = vec2(typo); gl_Position = gl_Vertex; }"'
    fragment = 'fs = "#version 120\\nvarying vec2 v; void main() { gl_FragColor = v.xyxy; }"'
    project.write({"a.py": f"{vertex}\n{fragment}\nProgram(Shader(vs), Shader(fs))"})
    assert programs(project) == ["?: vert a.py#vs, frag a.py#fs"]
    assert checked(project)["errors"] == ["a.py:1 undeclared"]


@pytest.mark.parametrize(
    "above", ["#include <common>", "#define A(x) (x) +", "switch (1) { case 1:"]
)
def test_unknown_text_below_a_directive_or_a_label_is_no_value(project, above):
    text = f"`void main() {{\n{above}\n${{body}}\ngl_FragColor = vec4(1.0); }}`"
    project.write({"a.js": f"new ShaderMaterial({{ fragmentShader: {text} }});"})
    report = checked(project)
    assert (report["errors"], len(report["not_checked"])) == ([], 1)
