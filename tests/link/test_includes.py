"""Finding and pasting chunks."""

import os

import pytest

from support.pictures import grey
from support.project import HEAD, fragment

HALF = "float level() { return 0.5; }\n"


def uses(include):
    return fragment(include, "level()")


@pytest.mark.parametrize(
    "include",
    [
        '#include "my lib/level.glsl"',
        "#include <my lib/level.glsl>",
        "#include 'my lib/level.glsl';",
        "#include my lib/level",
        "#include my lib/level.glsl;",
        '#include "/my lib/level"',
        '#include "my lib\\level.glsl"',
        '#pragma include "./my lib/level.glsl"',
        '  #  include"my lib//level.glsl" // why',
        '/* note */ #include \\\n "my lib/level.glsl"',
    ],
)
def test_spellings(project, include):
    assert grey(project.bundle({"my lib/level.glsl": HALF, "main.frag": uses(include)})) == 0.5


@pytest.mark.parametrize(
    ("include", "nearest"),
    [
        ('#include "level.glsl"', ["src/", "first/", "second/"]),
        ("#include <level.glsl>", ["first/", "second/", "src/"]),
        ("#pragma include <level>; // why", ["first/", "second/", "src/"]),
    ],
)
def test_the_order_of_look_up(project, include, nearest):
    places = [*nearest, "", "node_modules/"]
    project.write({f"{each}level.glsl": f"// in '{each}'\n{HALF}" for each in places})
    project.write({"src/main.frag": uses(include)})
    for place in places:
        project.run("build", "src", "-o", "out", "-I", "first", "-I", "second")
        assert f"// in '{place}'" in project.read("out/main.frag")
        os.remove(f"{place}level.glsl")


def test_directives_in_comments_are_comments_and_comments_survive(project):
    top = '// #include "a.glsl"\n/*\n#include "b.glsl"\n*/\n// continued \\\n#include "c.glsl"'
    assert project.bundle({"main.frag": fragment(top)}) == fragment(top)


def test_a_chunk_takes_effect_once_by_its_real_path(project):
    project.write({"lib/level.glsl": HALF, "lib/other.glsl": '#include "../lib/level.glsl"\n'})
    os.symlink("lib/level.glsl", "alias.glsl")
    top = '#include "lib/level.glsl"\n#include "lib/other.glsl"\n#include "alias.glsl"'
    assert project.bundle({"main.frag": uses(top)}).count("return 0.5") == 1


@pytest.mark.parametrize(("once", "expected"), [("", 0.4), ("#pragma once\n", 0.2)])
def test_an_include_in_a_body_is_pasted_every_time(project, once, expected):
    top = 'float level() {\nfloat x = 0.0;\n#include "add.glsl"\n#include "add.glsl"\nreturn x; }'
    assert (
        grey(project.bundle({"add.glsl": once + "x += 0.2;", "main.frag": uses(top)})) == expected
    )


def test_a_define_above_an_include_configures_it(project):
    chunk = "#ifndef L\n#define L 0.5\n#endif\nfloat level() { return L; }"
    files = {"a.glsl": chunk, "main.frag": uses('#define L 0.2\n#include "a.glsl"')}
    assert grey(project.bundle(files)) == 0.2


def test_an_include_under_a_false_condition_is_not_read(project):
    top = '#define MODE 1\n#if MODE == 2 || __VERSION__ < 300\n#include "absent.glsl"\n#endif'
    assert grey(project.bundle({"main.frag": fragment(top)})) == 1.0


def test_a_chunk_first_included_under_an_open_condition_takes_effect_once_either_way(project):
    top = """
    #ifdef A
    #include "uses.glsl"
    #endif
    #ifdef B
    #include "level.glsl"
    #endif
    #include "uses.glsl"
    """
    files = {
        "level.glsl": HALF,
        "uses.glsl": '#include "level.glsl"\nfloat less() { return level() * 0.4; }',
        "main.frag": fragment(top, "less()"),
    }
    text = project.bundle(files)
    for macros in ({}, {"A": ""}, {"B": ""}, {"A": "", "B": ""}):
        assert grey(text, **macros) == 0.2


def test_a_cycle_is_skipped_with_a_warning_that_shows_it(project):
    project.write(
        {
            "a.glsl": '#include "b.glsl"\n' + HALF,
            "b.glsl": '#include "a.glsl"\n',
            "main.frag": uses('#include "a.glsl"'),
        }
    )
    (warning,) = project.diagnostics("build", "main.frag", status=0)
    assert warning["message"] == "include cycle: a.glsl -> b.glsl -> a.glsl"
    assert (warning["severity"], warning["file"], warning["line"]) == ("warning", "b.glsl", 1)


def test_lines_that_only_other_tools_need_are_dropped(project):
    source = uses('#include "a.glsl"').replace(
        "precision", "#extension GL_GOOGLE_include_directive : require\nprecision"
    )
    text = project.bundle({"a.glsl": "#version 300 es\n#pragma once\n" + HALF, "main.frag": source})
    assert text == uses(HALF)


@pytest.mark.parametrize(
    ("chunk", "code", "words"),
    [
        ("#version 100\n", "version", "#version 100"),
        ("#pragma glslify: transform(glslify-hex)\n", "glslify", "not supported"),
        ("#ifdef A\n", "preprocessor", "no #endif"),
        ("#endif\n", "preprocessor", "no #if"),
        ("#include\n", "preprocessor", "malformed"),
        ("/* never closed\n", "syntax", "never closed"),
    ],
)
def test_faults_of_a_chunk(project, chunk, code, words):
    project.write({"a.glsl": "\n" + chunk, "main.frag": fragment('#include "a.glsl"')})
    (error,) = project.diagnostics("check", "main.frag")
    assert (error["code"], error["file"], error["line"]) == (code, "a.glsl", 2)
    assert words in error["message"]
    assert "included from main.frag:4" in error["notes"]


@pytest.mark.parametrize(
    ("target", "help"),
    [("lib/noize.glsl", 'did you mean "lib/noise.glsl"?'), ("Lib/Noise.glsl", "Letter case")],
)
def test_a_missing_chunk(project, target, help):
    project.write({"lib/noise.glsl": HALF, "src/main.frag": uses(f'#include "{target}"')})
    (error,) = project.diagnostics("check", "src")
    assert (error["code"], error["line"], error["column"]) == ("missing-chunk", 4, 11)
    assert "note: searched src/, ./" in error["notes"][0]
    assert help in error["notes"][-1]


@pytest.mark.parametrize("way", ["relative", "absolute", "link"])
def test_an_include_cannot_leave_the_project_without_dash_i(project, way):
    project.write({"../outside/secret.glsl": HALF})
    outside = project.root.parent / "outside" / "secret.glsl"
    os.symlink(outside, "link.glsl")
    target = {"relative": "../outside/secret.glsl", "absolute": outside, "link": "link.glsl"}[way]
    project.write({"main.frag": uses(f'#include "{target}"')})
    (error,) = project.diagnostics("check", "main.frag")
    assert (error["code"], "-I ../outside" in error["notes"][-1]) == ("outside-project", True)
    project.run("check", "main.frag", "-I", "../outside")


def test_extensions_move_ahead_of_code_under_their_own_conditions(project, browser):
    chunk = """\
#ifndef FLAT
#define WANTS_SLOPES
#endif
#ifdef WANTS_SLOPES
#extension GL_OES_standard_derivatives : enable
float level() { return 0.5 * dFdx(gl_FragCoord.x); }
#else
float level() { return 0.25; }
#endif
"""
    source = (
        'precision highp float;\n#include "a.glsl"\nvoid main() { gl_FragColor = vec4(level()); }'
    )
    text = project.bundle({"a.glsl": chunk, "main.frag": source}, "--target", "webgl1")
    assert text.index("#extension") < text.index("precision")
    assert (grey(text), grey(text, FLAT="")) == (0.5, 0.25)


def test_line_keeps_its_value_in_an_entry_without_includes(project):
    source = "// Above the version.\n\n" + fragment("#ifdef ON\n#endif", "float(__LINE__) / 10.0")
    text = project.bundle({"main.frag": source}, "-D", "ON")
    assert text.startswith("#version 300 es\n")
    assert grey(text) == 0.8


def test_equal_inputs_give_equal_bytes_wherever_they_lie(project):
    files = {"a.glsl": HALF, "main.frag": uses('#include "a.glsl"')}
    project.write({f"deep/er/{name}": text for name, text in files.items()})
    project.run("build", "deep/er", "-o", "other")
    assert (
        project.bundle(files)
        == project.read("other/main.frag")
        == HEAD + HALF + uses("")[len(HEAD) + 1 :]
    )


def test_a_hoisted_condition_allows_the_host_to_repeat_a_definition(project, browser):
    chunk = "#if D\n#extension GL_OES_standard_derivatives : enable\n#endif\n"
    source = 'precision highp float;\n#define D 1\n#include "a.glsl"\nvoid main() {}'
    text = project.bundle({"a.glsl": chunk, "main.frag": source}, "--target", "webgl1")
    assert browser.compile_errors(["#define D 1\n" + text], api="webgl") == [None]


def test_a_quoted_line_loses_its_name(project):
    text = project.bundle({"main.frag": fragment('#line 7 "a.glsl"', "float(__LINE__) / 10.0")})
    assert ('"' in text, grey(text)) == (False, 0.7)


def test_the_stage_of_a_glsl_entry_is_told_from_its_chunks_too(project):
    files = {"place.glsl": "void place() { gl_Position = vec4(0.0); }"}
    project.write(files | {"toon.glsl": '#include "place.glsl"\nvoid main() { place(); }'})
    assert project.diagnostics("check", ".", status=0) == []


def test_a_chunks_compatibility_profile_is_not_dropped_in_silence(project):
    main = '#version 330\n#include "a.glsl"\nvoid main() {}\n'
    project.write({"a.glsl": "#version 330 compatibility\n", "main.frag": main})
    (error,) = project.diagnostics("build", "main.frag")
    assert (error["code"], error["file"]) == ("version", "a.glsl")
