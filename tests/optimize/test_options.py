"""--shake, --minify, --freeze and --keep, as a user meets them."""

import pytest

from glslpack.optimize import optimizer
from support.compiling import MODES, optimized
from support.pictures import grey
from support.project import HEAD, fragment

OPTIONS = fragment(
    """
    #ifndef LEVEL
    #define LEVEL 0.25
    #endif
    #ifdef FOG
    float fogged(float x) { return 1.0 - x; }
    #else
    #define fogged(x) (x)
    #endif
    """,
    "fogged(LEVEL)",
)


def test_shaking_keeps_what_is_used_as_it_was_written(project):
    chunk = """\
// Tools for levels.

/*! Licence: stays. */
// About the float overload.
float halve(float x) { return x * 0.5; } // Goes with it.

// About the vector overload.
vec2 halve(vec2 x) {
    return x * 0.5; // Inside.
}
struct Unused { float member; };
const int SIZE = 2; float unusedGlobal;
#define UNUSED 1
"""
    files = {
        "tools.glsl": chunk,
        "other.glsl": "// Nothing of this file is used.\n\nfloat other() { return 1.0; }\n",
        "main.frag": fragment(
            '#include "tools.glsl"\n#include "other.glsl"\nuniform float unread[SIZE];',
            "halve(vec2(1.0)).x",
        ),
    }
    assert project.bundle(files, "--shake") == HEAD + (
        "// Tools for levels.\n\n/*! Licence: stays. */\n\n// About the vector overload.\n"
        "vec2 halve(vec2 x) {\n    return x * 0.5; // Inside.\n}\nconst int SIZE = 2;\n"
        "uniform float unread[SIZE];\nvoid main() { color = vec4(halve(vec2(1.0)).x); }\n"
    )


def test_overloads_are_told_apart_in_code_with_open_conditions():
    top = """
    float pick(float x) { return x; }
    float pick(vec2 x) { return x.y; }
    float pick(vec3 x) { return x.z; }
    float level() {
    #ifdef WIDE
        return pick(vec2(0.5));
    #endif
        return pick(0.25);
    }
    """
    text = optimized(fragment(top, "level()"), shake=True)
    assert "vec3" not in text
    assert (grey(text), grey(text, WIDE="")) == (0.25, 0.5)


@pytest.mark.parametrize("mode", ["shake", "minify"])
def test_open_macros_still_work(mode):
    text = optimized(OPTIONS, **MODES[mode])
    assert (grey(text), grey(text, FOG=""), grey(text, FOG="", LEVEL="0.4")) == (0.25, 0.75, 0.6)


def test_freezing_decides_every_condition_but_the_drivers():
    assert "#" not in optimized(OPTIONS, **MODES["frozen"]).partition("\n")[2]
    source = fragment("#ifdef GL_OES_texture_3D\n#define L 0.5\n#else\n#define L 0.7\n#endif", "L")
    assert "#ifdef GL_OES_texture_3D" in optimized(source, **MODES["frozen"])


def test_freezing_alone_only_drops_decided_branches():
    text = optimized(OPTIONS, freeze=True)
    assert "#if" not in text
    assert "#define LEVEL 0.25\n" in text


def test_keep_holds_a_macro_open():
    text = optimized(OPTIONS, **MODES["frozen"], keep=("LEVEL",))
    assert (grey(text, LEVEL="0.4"), "FOG" in text) == (0.4, False)


def test_keep_holds_a_function_that_only_an_injected_macro_calls():
    top = "float other() { return 0.8; }\n#ifndef PICK\n#define PICK 0.2\n#endif"
    text = optimized(fragment(top, "PICK"), minify=True, keep=("other",))
    assert grey(text, PICK="other()") == 0.8


def test_keep_holds_a_settled_macro_and_a_local():
    top = "#define SETTLED 0.50\nfloat f() { float local = SETTLED; return local; }"
    text = optimized(fragment(top, "f()"), **MODES["frozen"], keep=("SETTLED", "local"))
    assert "#define SETTLED 0.50\n" in text
    assert "local=SETTLED" in text


def test_an_override_closes_a_macro(project):
    text = project.bundle({"main.frag": OPTIONS}, "--minify", "LEVEL=0.4", "-U", "FOG")
    assert text.endswith("void main(){color=vec4(.4);}")


def test_the_interface_keeps_its_names():
    top = """
    struct Falloff { float radius; };
    struct Light { vec3 tint; Falloff falloff; };
    struct Private { float secret; };
    uniform Light lights[2];
    layout(std140) uniform Camera { mat4 view; } camera;
    uniform Scene { float exposure; };
    in vec2 unreadInput;
    float level(Private given) { for (;;) return given.secret * lights[0].falloff.radius; }
    """
    text = optimized(fragment(top, "level(Private(exposure))"), **MODES["frozen"])
    kept = "Falloff radius Light tint falloff lights Camera view camera Scene exposure unreadInput"
    assert [name for name in kept.split() if name not in text] == []
    assert "Private" not in text and "secret" not in text


def test_licence_comments_stay_once_and_below_the_version():
    top = "/*! One */\n// Plain.\n/*! One */\n// @license Two\nfloat unused() { return 1.0; }"
    text = optimized(fragment(top), minify=True)
    assert text.startswith("#version 300 es\n/*! One */\n// @license Two\nprecision")


def test_a_shadertoy_shader_keeps_its_entry_point(project):
    source = "float f() { return iTime; }\nvoid mainImage(out vec4 c, in vec2 p) { c = vec4(f()); }"
    text = project.bundle({"main.frag": source}, "--minify")
    assert text.startswith("void mainImage(out vec4 ") and "vec4(iTime)" in text


def test_an_error_in_dead_code_is_reported_at_its_line(project):
    project.write({"main.frag": fragment("\n\nfloat dead() { return missing; }")})
    (error,) = project.diagnostics("build", "main.frag", "--minify")
    assert (error["code"], error["line"]) == ("undeclared", 4)


@pytest.mark.parametrize("fault", [lambda bundle: bundle.with_parts(bundle.parts[:1]), len])
def test_a_fault_of_the_optimiser_is_owned_and_writes_nothing(project, monkeypatch, fault):
    monkeypatch.setattr(optimizer, "minify", lambda bundle, world: fault(bundle))
    project.write({"main.frag": fragment()})
    (error,) = project.diagnostics("build", "main.frag", "--minify")
    assert (error["code"], "glslpack's" in error["message"]) == ("optimizer", True)
    assert not (project.root / "dist").exists()


def test_other_stages_keep_their_effects():
    source = """#version 430
    layout(local_size_x = 8) in;
    layout(std430, binding = 0) buffer Data { uint counter; uint values[]; };
    shared uint total;
    void main() {
        uint before = counter;
        uint ignored = atomicAdd(counter, 1u);
        uint seen = total;
        barrier();
        values[gl_LocalInvocationID.x] = before + seen;
    }"""
    text = optimized(source, stage="comp", minify=True)
    order = [text.index(each) for each in ("=counter", "atomicAdd(", "=total", "barrier()")]
    assert order == sorted(order)


@pytest.mark.parametrize(
    "top",
    [
        "#ifndef T\n#define T Light\n#endif\nstruct Light { vec3 tint; };\nuniform T light;",
        "#ifndef N\n#define N 3\n#endif\n#define FIELDS float tint[N];\n"
        "struct Light { FIELDS };\nuniform Light light;",
        "#ifndef N\n#define N 3\n#endif\nstruct Light { vec3 tint; };\n"
        "#define ALL uniform float more[N]; uniform Light light;\nALL",
    ],
)
def test_the_interface_keeps_its_names_behind_macros(top):
    text = optimized(fragment(top, "light.tint[0]"), minify=True)
    assert "struct Light" in text and "light.tint" in text


@pytest.mark.parametrize("mode", ["shake", "minify"])
def test_no_part_of_a_licence_is_lost(mode):
    top = """
    // @license MIT
    // Copyright holder
    float unused() { /*! Inside */ return 1.0; } /*! After */ float other() { return 1.0; }
    #if 1 /*! Decided */
    #endif
    """
    text = optimized(fragment(top, "float(__LINE__) / 10.0"), **MODES[mode])
    assert all(each in text for each in ("Copyright holder", "Inside", "After", "Decided"))
    assert grey(text) == 0.9


SNIPPET = """#ifndef BLEND_GLSL
#define BLEND_GLSL
#define HALF 0.50
// About blending.
vec4 blend(const in vec4 below, const in vec4 above) { return mix(below, above, HALF); }
#endif
"""


def test_a_snippet_loses_only_comments_and_spaces(project):
    files = {"main.frag": SNIPPET}
    assert project.bundle(files, "--shake", "--no-validate") == SNIPPET
    assert project.bundle(files, "--minify", "--no-validate") == (
        "#ifndef BLEND_GLSL\n#define BLEND_GLSL\n#define HALF 0.50\n"
        "vec4 blend(const in vec4 below,const in vec4 above){return mix(below,above,HALF);}\n"
        "#endif\n"
    )


def test_a_kept_name_keeps_its_own_declaration():
    top = "uniform vec4 first; uniform vec4 second;\nfloat f() { float unread; return first.x; }"
    text = optimized(fragment(top, "f()"), minify=True, keep=("second", "unread"))
    assert "uniform vec4 second;" in text and "float unread;" in text


def test_a_long_chain_of_constants_stays_within_the_limit_on_nesting():
    links = "".join(f"const float C{i + 1} = C{i} * 0.99 + 0.003;\n" for i in range(300))
    source = fragment(f"const float C0 = 0.5;\n{links}", "C300")
    assert grey(optimized(source, minify=True)) == grey(source)


def test_code_close_to_the_limit_on_nesting_is_not_nested_further():
    steps = "x = sin(x) * 0.5 + 0.25;" * 20
    branches = " else ".join(f"if (x > {i}.0) x += {i}.0;" for i in range(122, 0, -1))
    top = f"float f(float x) {{ {branches} else {{ {steps} }} return x; }}"
    source = fragment(top, "f(gl_FragCoord.x)")
    assert grey(optimized(source, minify=True)) == grey(source)


def test_a_keep_that_matches_nothing_is_reported(project):
    project.write({"main.frag": OPTIONS})
    flags = ("--minify", "--keep", "LEVEL", "--keep", "LEVLE")
    (warning,) = project.diagnostics("build", "main.frag", *flags, status=0)
    assert (warning["code"], "LEVLE" in warning["message"]) == ("unknown-keep", True)
