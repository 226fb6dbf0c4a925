"""glslify's require, export and import."""

import json
import re
import subprocess

import pytest

from glslpack.config.settings import Settings
from glslpack.project.session import Session
from support.compiling import compile_all, text_of
from support.needs import NODE_MODULES, need_package, need_program
from support.pictures import difference, draw, grey
from support.project import fragment

P = "#pragma glslify: "


def module(code, name="f"):
    return f"{code}\n{P}export({name})\n"


def constant(value):
    """A module whose every name is the same whatever its value."""
    code = f"""
    #define SCALE {value}
    struct Box {{ float GAIN; }};
    const float GAIN = SCALE, other_ = 0.0;
    float helper(Box box) {{ return box.GAIN + other_; }}
    #define CALL(x) helper(Box(x))
    float f() {{ float GAIN = GAIN; return CALL(GAIN); }}"""
    return module(code)


TWO = {"a.glsl": constant(0.2), "b.glsl": constant(0.4)}
BOTH = f"{P}a = require(./a)\n{P}b = require('./b.glsl')\n"
SCALED = {"m.glsl": module("float f(float t) { return map(t) * K; }")}
HALF = "float halve(float x) { return x * 0.5; }\n"

# Files, the top of the entry, its value, and the grey that this is.
CASES = {
    "nothing clashes": (
        TWO,
        f"const float GAIN = 0.1;\n{BOTH}#define SCALE 2.0\nfloat f() {{ return GAIN * SCALE; }}",
        "a() + b() + f()",
        0.8,
    ),
    "names are swapped": (
        {"a.glsl": module("float a() { return 0.2; }", "a"), "b.glsl": constant(0.8)},
        f'{P}f = require("./a")\n{P}a = require(./b);',
        "a() - f()",
        0.6,
    ),
    "a local has the export's name": (
        TWO,
        f"{P}a = require(./a)\nfloat g(float f) {{ return a() + f; }}",
        "g(0.4)",
        0.6,
    ),
    "a local has the alias's name": (
        TWO,
        f"{BOTH}float g() {{ for (float a = 0.; a < 1.; a++) if (a > 2.) return a; return a(); }}",
        "g()",
        0.2,
    ),
    "two sets of bindings": (
        SCALED,
        f"{HALF}{P}a = require(./m, map=halve, K=0.4)\n{P}b = require(./m, K = 0.2, map = abs)",
        "a(1.0) + b(-1.0)",
        0.4,
    ),
    "a binding is an operand, and is not captured": (
        SCALED,
        f"const vec2 t = vec2(0.1, 0.3);\n{P}a = require(./m, map=abs, K=t.x + t.y)",
        "a(0.5)",
        0.2,
    ),
    "a binding leaves locals and members": (
        {
            "m.glsl": module(
                "struct S { float K; };\nfloat g(float a, float K) { float b, N = K; return N; }"
                "\nfloat f() { return g(0.0, S(K).K) + N; }"
            )
        },
        f"{P}a = require(./m, K=N=0.2)",
        "a()",
        0.4,
    ),
    "bindings are passed on": (
        SCALED | {"n.glsl": module(f"{HALF}{P}g = require(./m, map=halve, K=L)", "g")},
        f"{P}a = require(./n, L=0.8)\n{P}b = require(./n, L=0.4)",
        "a(1.0) + b(1.0)",
        0.6,
    ),
    "a struct is one type for all": (
        {
            "ray.glsl": module("struct Ray { float length; };", "Ray"),
            "m.glsl": module(f"{P}R = require(./ray)\nfloat f(R r) {{ return r.length; }}"),
        },
        f"{P}reach = require(./m)\n{P}Beam = require(./ray)\nconst Beam Ray = Beam(0.6);",
        "reach(Ray)",
        0.6,
    ),
    "a constant": (
        {"c.glsl": module("const float C[2] = float[](0.0, 0.4);", "C")},
        f"{P}LEVELS = require(./c)",
        "LEVELS[1]",
        0.4,
    ),
    "a macro": ({"c.glsl": module("#define C 0.4", "C")}, f"{P}L = require(./c)", "L", 0.4),
    "a setting reaches the module": (
        {"m.glsl": module("#ifndef L\n#define L 0.2\n#endif\nfloat f() { return L; }")},
        f"#define L 0.6\n{P}a = require(./m)",
        "a()",
        0.6,
    ),
    "a default gives way to a constant": (
        {"m.glsl": module("#ifndef PI\n#define PI 0.2\n#endif\nfloat f() { return PI; }")},
        f"{P}a = require(./m)\nconst float PI = 0.4;",
        "a() + PI",
        0.6,
    ),
    "each module tests its own macro": (
        {
            f"{name}.glsl": module(
                f"#define N {n}\n#if N == {n}\nfloat f() {{ return .{n}; }}\n#endif"
            )
            for name, n in [("a", 2), ("b", 4)]
        },
        BOTH,
        "a() + b()",
        0.6,
    ),
    "a later built-in is supplied": (
        {"m.glsl": module("float round(float x) { return 0.2; }", "round")},
        f"{P}round = require(./m)",
        "round(0.9)",
        0.2,
    ),
    "import and include": (
        TWO | {"lib/i.glsl": f"{P}a = require(../a)\n{HALF}", "c.glsl": f"{P}b = require(./b)\n"},
        f"{P}import('./lib/i')\n#include \"c.glsl\"",
        "a() + halve(b())",
        0.4,
    ),
    "modules import one file": (
        {
            "half.glsl": HALF,
            "a.glsl": module(f"{P}import(./half)\nfloat f() {{ return halve(0.4); }}"),
            "b.glsl": module(f"{P}import(./half)\nfloat f() {{ return halve(0.8); }}"),
        },
        BOTH,
        "a() + b()",
        0.6,
    ),
    "modules include one chunk": (
        {
            "half.glsl": HALF,
            "a.glsl": module('#include "half.glsl"\nfloat f() { return halve(0.4); }'),
        },
        f'{P}a = require(./a)\n#include "half.glsl"',
        "a() + halve(0.4)",
        0.4,
    ),
    "GLSLIFY is defined": (
        TWO,
        f'#if GLSLIFY\n{P}a = require(./a)\n#else\n#include "absent"\n#endif',
        "a()",
        0.2,
    ),
    "packages": (
        {
            "node_modules/p/package.json": '{"main": "index.js", "glslify": "src/p"}',
            "node_modules/p/src/p.frag": module(f"{P}q = require(q)", "q"),
            "node_modules/p/node_modules/q/index.glsl": constant(0.2),
            "node_modules/q/index.glsl": constant(0.9),
            "node_modules/@s/r/package.json": '{"main": "r.glsl"}',
            "node_modules/@s/r/r.glsl": constant(0.4),
            "p.glsl": "not this one",
        },
        f"{P}a = require(p)\n{P}b = require(@s/r)",
        "a() + b()",
        0.6,
    ),
}


@pytest.mark.parametrize("flags", [(), ("--minify",)])
@pytest.mark.parametrize("name", CASES)
def test_a_bundle_draws_what_its_modules_say(project, name, flags):
    files, top, value, expected = CASES[name]
    text = project.bundle(files | {"main.frag": fragment(top, value)}, *flags)
    assert grey(text) == expected
    assert "__" not in text
    assert "glslify" not in text


def test_each_branch_may_require_its_own_module(project):
    top = f"#ifdef B\n{P}a = require(./b)\n#else\n{P}a = require(./a)\n#endif"
    text = project.bundle(TWO | {"main.frag": fragment(top, "a()")})
    assert (grey(text), grey(text, B=1)) == (0.2, 0.4)


def test_a_modules_uniform_keeps_its_name(project):
    files = {"m.glsl": module("uniform float u_time;\nfloat f() { return u_time * 0.4; }")}
    top = f"{P}a = require(./m)\nfloat g(float u_time) {{ return u_time + a(); }}"
    assert grey(project.bundle(files | {"main.frag": fragment(top, "g(0.2)")})) == 0.6


@pytest.mark.parametrize(
    ("override", "expected"), [("GAIN=0.1", 0.2), ("SCALE=2/5", 0.8), ("GAIN=SCALE/3", 0.2)]
)
def test_a_modules_constants_are_set_by_their_own_names(project, override, expected):
    files = TWO | {"main.frag": fragment(BOTH, "a() + b()")}
    assert grey(project.bundle(files, override)) == expected
    listed = project.run("inspect", "main.frag").stdout
    assert "GAIN" in listed
    assert "GAIN_1" not in listed


def test_an_error_points_into_the_module(project):
    line = "float f() { return helper(Box(GAIN)) + nobody; }"
    broken = module(constant(0.4).rpartition("float f()")[0] + f"\n{line}")
    project.write(TWO | {"b.glsl": broken, "main.frag": fragment(BOTH, "a() + b()")})
    error, *_ = project.diagnostics("check", "main.frag")
    assert (error["file"], error["source_line"]) == ("b.glsl", line)
    assert line[error["column"] - 1 : error["end_column"] - 1] == "nobody"
    assert "included from main.frag:5" in error["notes"]


@pytest.mark.parametrize(
    ("files", "pragma", "code", "words"),
    [
        ({}, "a = require(glsl-absent/x)", "missing-chunk", "npm install glsl-absent"),
        (TWO, "a = require(a)", "missing-chunk", 'did you mean "./a"'),
        ({"noise.glsl": ""}, "a = require(./noize)", "missing-chunk", "./noise.glsl"),
        ({"m.glsl": HALF}, "a = require(./m)", "glslify", "exports nothing"),
        ({"m.glsl": module(HALF, "halv")}, "a = require(./m)", "glslify", "did you mean halve"),
        ({"m.glsl": module(f"{P}f = require(./m)")}, "a = require(./m)", "glslify", "cycle"),
        (TWO, "a = require(./a, 3)", "glslify", "NAME = require(PATH)"),
        (TWO, "require(./a)", "glslify", "NAME = require(PATH)"),
        (
            TWO | {"package.json": '{"glslify": {"transform": [["glslify-hex", {}]]}}'},
            "a = require(./a)",
            "glslify",
            "package.json lists glslify-hex",
        ),
    ],
)
def test_faults_are_explained(project, files, pragma, code, words):
    project.write(files | {"main.frag": fragment(P + pragma)})
    (error,) = project.diagnostics("check", "main.frag")
    assert error["code"] == code
    assert words in " ".join([error["message"], *error["notes"]])


def test_a_build_follows_its_modules(project):
    demo = constant(0.2) + "void main() {}\n"
    files = {
        "package.json": '{"glslify": {"transform": ["glslify-import"]}}',
        "lib/package.json": '{"main": "a.frag"}',
        "lib/a.frag": demo,
        "lib/b.glsl": demo.replace("0.2", "0.6"),
        "main.frag": fragment(f"{P}a = require(./lib)", "a()"),
    }
    edits = [(files, 0.2), ({"lib/a.frag": constant(0.4)}, 0.4)]
    for edit, expected in [*edits, ({"lib/package.json": '{"main": "b"}'}, 0.6)]:
        project.write(edit)
        project.run("build", ".", "--depfile", "deps.d")
        assert list(project.files()) == ["main.frag"]
        assert grey(project.read("dist/main.frag")) == expected
    assert "lib/b.glsl" in project.read("deps.d")


@pytest.mark.parametrize("manifest", ["package.json", "src/package.json", "src/lib/package.json"])
def test_a_cached_build_notices_a_new_transform(project, manifest):
    entry = fragment(f"{P}a = require(./lib/a)", "a()")
    project.write({"package.json": "{}", "src/lib/a.glsl": constant(0.2), "src/main.frag": entry})
    project.run("build", "src", "--depfile", "deps.d")
    assert " package.json" in project.read("deps.d")
    project.write({manifest: '{"glslify": {"transform": ["glslify-hex"]}}'})
    assert project.diagnostics("check", "src")[0]["code"] == "glslify"


@pytest.mark.parametrize(
    ("edit", "expected"),
    [
        ({"node_modules/p/package.json": '{"glslify": "b"}'}, "0.4"),
        ({"node_modules/p/package.json": '{"glslify": {"transform": ["x"]}}'}, None),
        ({"src/package.json": '{"glslify": {"transform": ["x"]}}'}, None),
        ({"src/node_modules/p.glsl": constant(0.6)}, "0.6"),
    ],
)
def test_a_session_watches_all_that_finds_a_module(project, edit, expected):
    files = {"node_modules/p/index.glsl": constant(0.2), "node_modules/p/b.glsl": constant(0.4)}
    entry = fragment(f"{P}a = require(p)", "a()")
    project.write(files | {"node_modules/p/package.json": "{}", "src/main.frag": entry})
    project.run("build", "src")
    session = Session(Settings(base=str(project.root)))
    assert session.build().ok
    project.write(edit)
    session.invalidate(session.files.changed())
    report = session.build()
    assert report.ok == bool(expected)
    assert not expected or f"SCALE {expected}" in report.results[0].data.decode()


def _uses_of_packages():
    """For each module of three packages, its name and an expression that calls it as `f`."""
    for path in sorted(need_package("glsl-noise").glob("*/*.glsl")):
        vector = f"vec{path.stem[0]}"
        period = f", {vector}(3.0)" * (path.parent.name == "periodic")
        yield f"glsl-noise/{path.parent.name}/{path.stem}", f"f({vector}(p * 5.0){period}) + 0.5"
    for path in sorted(need_package("glsl-easings").glob("*.glsl")):
        yield f"glsl-easings/{path.stem}", "f(p.x * 1.5)"
    for path in sorted(need_package("glsl-blend").glob("*.glsl")):
        mode = "int(p.x * 25.0) + 1, " * (path.stem == "all")
        yield f"glsl-blend/{path.stem}", f"f({mode}p.xyz, p.wzx, 0.8)"


def test_public_modules_draw_as_with_the_real_glslify():
    need_package("glslify")
    uses = dict(_uses_of_packages())
    assert len(uses) > 60
    # One shader a module, and one in which all are required, so that their names clash.
    groups = [[name] for name in uses] + [list(uses)]
    sources = []
    for names in groups:
        pragmas = "".join(f"{P}f{i} = require({name})\n" for i, name in enumerate(names))
        calls = (re.sub(r"^f", f"f{i}", uses[name]) for i, name in enumerate(names))
        total = " + ".join(f"clamp(vec3({call}), 0.0, 1.0)" for call in calls)
        sources.append(
            f"precision highp float;\n{pragmas}void main() {{\n"
            "vec4 p = vec4(gl_FragCoord.xy, 32.0 - gl_FragCoord.yx) / 32.0;\n"
            f"gl_FragColor = vec4(({total}) / {len(names)}.0, 1.0);\n}}\n"
        )
    script = """
        const { compile } = require("glslify");
        const sources = JSON.parse(require("fs").readFileSync(0, "utf8"));
        console.log(JSON.stringify(sources.map((each) => compile(each, { basedir: "." }))));"""
    real = subprocess.run(
        [need_program("node"), "--input-type=commonjs", "-e", script],
        input=json.dumps(sources),
        cwd=NODE_MODULES.parent,
        capture_output=True,
        text=True,
        check=True,
    )
    ours = compile_all(sources, minify=True)
    for names, wanted, shader in zip(groups, json.loads(real.stdout), ours, strict=True):
        picture = draw(wanted)
        assert picture[..., :3].std() > 0, names
        assert difference(picture, draw(text_of(shader))) <= 1, names
        assert difference(picture, draw(shader.linked.text)) == 0, names
