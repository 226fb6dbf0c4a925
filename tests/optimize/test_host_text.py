"""Optimising keeps what hosts read from a shader's text."""

import re

import pytest

from glslpack import bundle_text
from support.compiling import MODES, compile_all, optimized, text_of
from support.pictures import difference, draw, grey, inject
from support.project import HEAD, fragment

ISF_HEADER = '/*{ "INPUTS": [{ "NAME": "picture", "TYPE": "image" }] }*/\n'
every_mode = pytest.mark.parametrize("options", MODES.values(), ids=MODES)


def test_uniforms_keep_their_order():
    top = """
        uniform float first;
        uniform vec2 second;
        uniform float third;
        uniform Block { float fourth; };
        uniform float fifth;
        const float SCALE = 0.1234567;
        uniform float sixth;
    """
    text = optimized(fragment(top, "SCALE * first, SCALE * third, SCALE, SCALE"), minify=True)
    names = re.findall("first|second|third|fourth|fifth|sixth", text.partition("main")[0])
    assert names == ["first", "second", "third", "fourth", "fifth", "sixth"]
    assert "fifth,sixth;" in text


def test_a_uniform_that_is_found_by_its_text_ends_its_declaration():
    top = "uniform float gain;\nuniform float u_time;\nuniform float u_delta;\nuniform float bias;"
    text = optimized(fragment(top), minify=True)
    assert "uniform float gain,u_time;uniform float u_delta;uniform float bias;" in text


@every_mode
@pytest.mark.parametrize(
    "line",
    [
        "uniform sampler2D u_doubleBuffer0; // 0.5",
        "uniform sampler2D moon;   // data/moon.jpg",
        '#pragma parameter GAIN "a // b   c" 0.50 0.0 1.0',
    ],
)
def test_a_line_that_a_host_reads_stays_whole(line, options):
    top = f"uniform sampler2D before;\n{line}\nuniform sampler2D after; // 16x16 cells"
    (shader,) = compile_all([fragment(top, "0.5")], **options)
    assert f"{line}\n" in text_of(shader)
    assert ("cells" in shader.bundle.text) == ("minify" not in options)
    assert grey(shader.bundle.text) == 0.5
    assert list(shader.bundle.mappings())


@every_mode
def test_the_conditions_that_make_passes_stay(options):
    top = "#if defined( BUFFER_1 )\nfloat unused;\n#endif\n#if !defined(BACKGROUND)\n#endif"
    text = optimized(fragment(top), host="glslviewer", **options)
    assert "\n#if defined( BUFFER_1 )\n" in text
    assert "\n#if !defined(BACKGROUND)\n" in text


@pytest.mark.parametrize(
    "code",
    [
        "void main() { vec2 at = vec2(TIME, 0.5); gl_FragColor = IMG_PIXEL(picture, at); }",
        "vec4 tap(vec2 at) { return IMG_NORM_PIXEL(picture, at); }\n"
        "void main() { gl_FragColor = tap(vec2(TIME, 0.5)); }",
        "#define AT vec2(TIME, 0.5)\nvoid main() { gl_FragColor = IMG_PIXEL(picture, AT); }",
        "#define TAP(at) IMG_PIXEL(picture, at)\n"
        "void main() { gl_FragColor = TAP(vec2(TIME, 0.5)); }",
    ],
)
def test_a_call_that_a_host_cuts_up_keeps_its_arguments(code):
    text = optimized(ISF_HEADER + code, host="isf", minify=True, freeze=True)
    assert re.search(r"PIXEL\(picture,\w+\)", text)


@every_mode
@pytest.mark.parametrize("version", ["100", "120"])
def test_a_host_may_compile_another_version(version, options):
    source = """#version 130
        #ifdef GL_ES
        precision highp float;
        #define LEVEL 0.25
        #elif __VERSION__ < 130
        #define LEVEL 0.5
        #else
        #define LEVEL 1.0
        #endif
        void main() { gl_FragColor = vec4(LEVEL); }
    """
    text = optimized(source, host="retroarch", **options).replace("130", version, 1)
    assert grey(text) == {"100": 0.25, "120": 0.5}[version]


def test_a_loop_stays_fit_for_webgl_1_where_the_version_may_change(browser):
    code = """
        const float STEPS = 12.345678;
        void main() {
            for (float i = 0.0; i < STEPS; i++) gl_FragColor += vec4(i, STEPS, STEPS * i, STEPS);
        }
    """
    text = optimized(ISF_HEADER + code, host="isf", minify=True)
    assert browser.compile_errors(["precision highp float;\n" + text], api="webgl") == [None]


def test_no_short_name_is_a_macro_of_another_stage(project):
    names = [f"value{index}" for index in range(60)]
    steps = "".join(f"float {n} = sin(xy.x * {i}.5);\n" for i, n in enumerate(names))
    total = " + ".join(f"{name} * {name}" for name in names)
    head = "#version 300 es\nin vec2 xy;\nout vec4 shade;\n"
    body = f"{steps}shade = vec4({total}) / 60.0;\ngl_Position = vec4(xy, 0, 1);"
    vertex = f"{head}void main() {{\n{body}\n}}\n"
    project.write({"a.vert": vertex, "a.frag": fragment("#ifdef n\n#endif")})
    project.run("build", "--minify")
    # N stands for a macro of a stage that is built apart.
    drawn = draw(inject(project.read("dist/a.vert"), n="1", N="1"))
    assert difference(drawn, draw(vertex)) <= 1


@pytest.mark.parametrize("mode", ["shake", "minify"])
def test_a_host_may_replace_the_value_on_a_line(mode):
    source = """#version 330
        #define COUNT 0
        uniform float gain;
        out vec4 color;
        void main() {
        #if COUNT > 0
            color = vec4(COUNT) / 4.0;
        #endif
        }
    """
    text = optimized(source, host="moderngl-window", **MODES[mode])
    assert grey(text.replace("#define COUNT 0", "#define COUNT 2")) == 0.5
    assert re.search(r"(?m)^ *out vec4 color;", text)


@pytest.mark.parametrize("name", ["main", "snippet"])
def test_the_loop_below_an_old_pragma_stays_as_written(name):
    loop = "#pragma unroll_loop\nfor ( int i = 0; i < 2; i ++ ) { total += parts[ i ]; }"
    body = f"float total = 0.0;\n{loop}\ngl_FragColor = vec4(total);"
    source = f"precision highp float;\nuniform float parts[2];\nvoid {name}() {{\n{body}\n}}\n"
    assert loop in bundle_text(source, minify=True, validate=False).text


def test_a_switch_does_not_come_to_look_like_a_function():
    body = "if (n > 1) { color.x = 1.0; } else { switch (n) { case 0: color.y = 1.0; } }"
    text = optimized(f"{HEAD}uniform int n;\nvoid main() {{ {body} }}", minify=True)
    assert re.findall(r"\w+\s+(\w+)\([\w\s,]*\)\s*{", text) == ["main"]
