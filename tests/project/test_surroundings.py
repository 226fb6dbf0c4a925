"""What a loader adds: its settings, and the one error for many shaders that lack it."""

import tomllib

import pytest

from support.pictures import read_image
from support.project import fragment
from support.strings import checked

VERTEX = "in vec3 p;\nout vec2 uv;\nvoid main() { uv = p.xy; gl_Position = vec4(p, 1.0); }\n"
FRAGMENT = "in vec2 uv;\nout vec4 color;\nvoid main() { color = vec4(uv, 0.0, 1.0); }\n"
PAIRS = {
    **dict.fromkeys(("a/sky.vert", "a/wall.vert"), VERTEX),
    **dict.fromkeys(("a/sky.frag", "a/wall.frag"), FRAGMENT),
}
NATIVE = {"CMakeLists.txt": "project(game C)\n"}
WEB = {"package.json": "{}"}
BARE = "void main() { gl_FragColor = vec4(vec2(0.5), 0.0, 1.0); vec2 p = vec2(0.0); }\n"


def three(text):
    return {f"a/{name}.frag": text for name in "xyz"}


def offered(error):
    """The config lines in an error's help."""
    notes = error["notes"]
    start = next(index for index, note in enumerate(notes) if note.startswith("help: "))
    return "\n".join(notes[start + 1 :])


@pytest.mark.parametrize(
    ("files", "lines"),
    [
        (PAIRS | NATIVE, '[files.a]\nloader_version = "330 core"'),
        (PAIRS | WEB, '[files.a]\nloader_version = "300 es"\ndeclare = "precision highp float;"'),
        (
            three(BARE) | WEB | {"a/x.vert": "void main() { gl_Position = vec4(0.0); }"},
            '[files.a]\ndeclare = "precision highp float;"',
        ),
        (
            {f"a/{name}_gl.frag": BARE.replace("p =", "p = 2 *") for name in "xyz"}
            | {"a/x_es.frag": "precision highp float;\n" + BARE, "CMakeLists.txt": "if(IOS)"},
            '[files."a/*_gl.frag"]\nloader_version = "120"',
        ),
        (
            three(fragment("const vec3 a[TAPS] = vec3[](vec3(1));", "tint.zyx * a[0], 1.0")),
            '[files.a]\ndefines = { TAPS = 1 }\ndeclare = "uniform highp vec3 tint;"',
        ),
        (
            three(fragment("#ifndef MODE\n#error say which\n#endif")),
            "[files.a]\ndefines = { MODE = 1 }",
        ),
        (
            three(fragment('#include "/lib/k.inc"', "K")) | {"res/lib/k.inc": "#define K 1.0\n"},
            'aliases = { "/" = "res" }',
        ),
        (
            three(fragment("#include <lib/k.glsl>", "K")) | {"res/lib/k.glsl": "#define K 1.0\n"},
            'include = ["res"]',
        ),
        (
            three("void main() { color = vec4(noise(time)); }\n")
            | {
                "lib/head.glsl": "#version 330 core\nout vec4 color;\nuniform float time;\n"
                "float noise(float x) { return x * 2; }\n"
            },
            '[files.a]\nprepend = "lib/head.glsl"',
        ),
    ],
)
def test_one_error_offers_lines_that_mend_all(project, files, lines):
    project.write(files)
    (error,) = project.diagnostics("check", ".")
    assert error["code"] == "surroundings" and error["fix"] is None
    assert tomllib.loads(offered(error)) == tomllib.loads(lines)
    project.write({"glslpack.toml": offered(error)})
    assert project.diagnostics("check", ".", status=0) == []


def test_the_lines_spare_a_shader_that_they_would_break(project):
    old = "precision highp float;\n" + BARE
    project.write(PAIRS | WEB | {"a/old.fs": old, "pyproject.toml": "[tool.glslpack]\n"})
    (error,) = project.diagnostics("check", ".")
    project.write({"pyproject.toml": offered(error)})
    assert project.diagnostics("check", ".", status=0) == []


@pytest.mark.parametrize("signs", [NATIVE, WEB])
@pytest.mark.parametrize("fault", ["slip = 1.0;", "vec3 slip = vec2(1.0);"])
def test_a_fault_in_every_shader_is_still_reported(project, signs, fault):
    project.write(signs | {n: text.replace("{", "{ " + fault) for n, text in PAIRS.items()})
    shared, *own = project.diagnostics("check", ".")
    assert {(error["file"], error["line"]) for error in own} == {(name, 3) for name in PAIRS}
    assert shared["code"] == "surroundings" and "slip" not in offered(shared)


@pytest.mark.parametrize(
    "files",
    [
        {"a/x.frag": BARE, "a/y.frag": fragment(), "a/z.frag": fragment(value="slip")},
        three("precision highp float;\nvoid main() { float x = 1; gl_FragColor = vec4(x); }"),
        three("precision highp float;\nvoid main() { gl_FragColor = vec4(1.0) }"),
        three(fragment("void f() { slip = 1.0; }")),
        three(fragment(value="noise(time)")),
        three("#version 330\nout vec4 c; uniform float time;\nvoid main() { c = vec4(tiem); }"),
        three(FRAGMENT.replace("1.0", "1.0, 1"))
        | {"glslpack.toml": 'host = "own"\n[hosts.own]\nversion = "330"'},
        three(fragment('#include "k.glsl"')) | {"a/k.glsl": "float f() { return slip; }"},
        three(fragment(value="K"))
        | {"a/k.glsl": "#define K 1.0\n", "a/w.frag": fragment('#include "k.glsl"', "K")},
    ],
)
def test_slips_keep_their_own_errors(project, files):
    project.write(files)
    assert "surroundings" not in {error["code"] for error in project.diagnostics("check", ".")}


def test_build_gives_the_error_and_goes_on_with_the_rest(project):
    project.write(PAIRS | NATIVE | {"b/own.frag": fragment()})
    (error,) = project.diagnostics("build", ".", "-k")
    assert len(error["related"]) == 3
    assert list(project.files()) == ["b/own.frag"]


def test_the_version_is_checked_and_drawn_with_but_not_written(project):
    text = "out vec4 color;\nvoid main() { color = vec4(__VERSION__ == 330, 0, 0, 1); }\n"
    assert project.bundle({"main.frag": text}, "--loader-version", "330 core") == text
    project.write({"glslpack.toml": 'loader_version = "330"', "own.frag": fragment()})
    project.run("check", "main.frag", "own.frag")
    project.run("render", "main.frag", "-o", "a.png", "--size", "4x4")
    assert read_image(project.root / "a.png")[0, 0].tolist() == [255, 0, 0]
    project.write({"glslpack.toml": '[files."main.frag"]\nloader_version = "110"'})
    project.run("check", "main.frag", status=1)
    project.run("check", "main.frag", "--loader-version", "150")


@pytest.mark.parametrize(
    ("config", "words"),
    [
        ('loader_version = "#version 330"', "must be a GLSL version"),
        ('version = "300 es"', "the key is loader_version"),
        ('[files."a"]\nversion = 330', "the key is loader_version"),
        ('[files."a"]\nprepend = "lost.glsl"', "no such file"),
    ],
)
def test_bad_settings_are_explained(project, config, words):
    project.write(PAIRS | {"glslpack.toml": config})
    assert words in project.run("check", status=2).stderr


def test_a_changed_header_is_seen_through_the_cache(project):
    config = '[files."main.frag"]\nprepend = "head.glsl"'
    project.write({"glslpack.toml": config, "head.glsl": "#define K 1.0\n"})
    assert "#define" not in project.bundle({"main.frag": fragment(value="K")})
    project.write({"head.glsl": "#define L 1.0\n"})
    project.run("check", "main.frag", status=1)


def test_init_writes_the_version(project):
    project.write(PAIRS | NATIVE)
    assert "Next: glslpack build" in project.run("init").stderr
    assert 'loader_version = "330 core"' in project.read("glslpack.toml")
    project.run("build")


def test_init_writes_the_folders_that_chunks_need_once(project):
    for name in "ab":
        project.write({f"shaders/{name}.frag": fragment(f'#include "x{name}.glsl"')})
        project.write({f"one/x{name}.glsl": '#include "z.glsl"\n'})
    project.write({"two/z.glsl": "const float Z = 1.0;\n"})
    project.run("init")
    assert tomllib.loads(project.read("glslpack.toml"))["include"] == ["one", "two"]
    project.run("check")


@pytest.mark.parametrize(("host", "severity"), [("raw", "warning"), ("ghostty", "error")])
def test_desktop_drivers_take_a_stray_semicolon(project, host, severity):
    main = (
        "void main() {};"
        if host == "raw"
        else "void mainImage(out vec4 c, vec2 p) { c = vec4(1); };"
    )
    project.write({"a.frag": "#version 330\n" * (host == "raw") + main})
    report = checked(project, "a.frag", "--host", host)
    assert [said["severity"] for said in report["diagnostics"]] == [severity]


def test_the_one_error_names_every_entry(project):
    project.write(three(fragment("", "tint")))
    (error,) = project.diagnostics("check", ".")
    assert [error["entry"], *error["other_entries"]] == ["a/x.frag", "a/y.frag", "a/z.frag"]


def test_a_name_that_few_of_many_failing_shaders_lack_is_no_shared_cause(project):
    others = {f"a/{n}.frag": fragment("", f"own{n}") for n in range(10)}
    project.write(three(fragment("", "tint")) | others)
    assert [error["code"] for error in project.diagnostics("check", ".")] == ["undeclared"] * 13
