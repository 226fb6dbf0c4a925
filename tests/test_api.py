"""The Python API."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import moderngl
import pytest

import glslpack
from support.pictures import grey
from support.project import fragment

CHUNK = '// Use: #include "level.glsl"\nconst float LEVEL = 0.5;\nconst vec2 PAIR = vec2(0.0);\n'
ENTRY = fragment('#include "level.glsl"\nuniform vec2 u_mouse;', "LEVEL + PAIR.y")


def test_a_file_with_overrides(project):
    project.write({"src/level.glsl": CHUNK, "src/main.frag": ENTRY})
    built = glslpack.bundle(project.root / "src/main.frag", {"LEVEL": 0, "PAIR": (0, 0.4)})
    assert (grey(built.text), built.stage, built.diagnostics) == (0.4, "frag", ())
    assert [(each.name, each.type) for each in built.interface.uniforms] == [("u_mouse", "vec2")]
    assert built.sources == tuple(
        str(project.root / "src" / n) for n in ("main.frag", "level.glsl")
    )
    assert sorted(path.name for path in project.root.iterdir()) == ["src"]


def test_text_goes_straight_to_moderngl(project):
    project.write({"lib/level.glsl": CHUNK})
    vertex = glslpack.bundle_text("attribute vec4 at; void main() { gl_Position = at; }")
    source = (
        'precision highp float;\n#include "level.glsl"\nvoid main() { gl_FragColor = vec4(LEVEL); }'
    )
    frag = glslpack.bundle_text(source, folder="lib")
    assert (vertex.stage, frag.sources) == ("vert", (str(project.root / "lib/level.glsl"),))
    with moderngl.create_standalone_context(backend="egl") as gl:
        assert "at" in gl.program(vertex_shader=vertex.text, fragment_shader=frag.text)


def test_a_shadertoy_shader_comes_with_what_the_site_supplies():
    built = glslpack.bundle_text(
        "void mainImage(out vec4 c, vec2 p) { c = vec4(0.2); }", minify=True
    )
    assert grey(built.text) == 0.2
    assert "iTime" in [each.name for each in built.interface.uniforms]


def test_errors_are_raised_with_their_places(project):
    project.write({"lib/level.glsl": "\nfloat f() { return missing; }"})
    with pytest.raises(glslpack.GlslpackError, match=r"lib/level.glsl:2:20: 'missing'") as raised:
        glslpack.bundle_text(fragment('#include "level.glsl"'), include_dirs=["lib"])
    assert raised.value.diagnostics[0].code == "undeclared"


@pytest.mark.parametrize(
    ("call", "code"),
    [
        (lambda: glslpack.bundle("absent.frag"), "unreadable"),
        (lambda: glslpack.bundle_text(fragment(), {"NOBODY": 1}), "unknown-override"),
        (lambda: glslpack.bundle_text(fragment("const int N = 1;"), {"N": 0.5}), "bad-override"),
        (lambda: glslpack.bundle_text(fragment(), stage="fragment"), "usage"),
        (lambda: glslpack.bundle_text(fragment(), target="metal"), "usage"),
        (lambda: glslpack.bundle_text(fragment(), include_dirs=["absent"]), "usage"),
    ],
)
def test_bad_arguments(project, call, code):
    with pytest.raises(glslpack.GlslpackError) as raised:
        call()
    assert [each.code for each in raised.value.diagnostics] == [code]


def test_threads_share_chunks_and_the_validator(project):
    project.write({"level.glsl": CHUNK, "main.frag": ENTRY})

    def build(number):
        return glslpack.bundle("main.frag", {"LEVEL": number / 8}, minify=number % 2 == 0).text

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(build, range(8))) == list(map(build, range(8)))


def test_threads_do_not_disturb_one_another():
    source = fragment("const int N = 0;", "N")

    def build(number):
        return glslpack.bundle_text(source, {"N": number}, minify=True, validate=False).text

    with ThreadPoolExecutor(4) as pool:
        assert all(f"vec4({n})" in text for n, text in enumerate(pool.map(build, range(20))))


def test_the_recursion_limit_is_left_as_it_was(project):
    script = f"""if True:
        import sys
        from concurrent.futures import ThreadPoolExecutor
        sys.setrecursionlimit(321)
        import glslpack
        def build(depth):
            source = {fragment("uniform float u;", "VALUE")!r}
            value = "(u + " * depth + "u" + ")" * depth
            return glslpack.bundle_text(source.replace("VALUE", value), minify=True).interface
        with ThreadPoolExecutor(4) as pool:
            assert all(each.uniforms for each in pool.map(build, range(60, 66)))
        print(sys.getrecursionlimit())
    """
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.stderr, done.stdout) == ("", "321\n")


def test_a_name_to_keep_that_matches_nothing_is_reported(project):
    project.write({"level.glsl": CHUNK})
    built = glslpack.bundle_text(ENTRY, minify=True, keep=["LEVEL", "u_mouse", "LEVLE"])
    assert [(each.code, each.symbol) for each in built.diagnostics] == [("unknown-keep", "LEVLE")]
