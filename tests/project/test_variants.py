import pytest

from support.pictures import grey
from support.project import fragment

FOGGY = fragment("#ifdef FOG\n#define V 1.0\n#else\n#define V 0.0\n#endif", "V")


def greys(project):
    return {name: grey(data.decode()) for name, data in project.files().items()}


def test_product_and_entries_that_do_not_know_a_name(sky):
    top = '#include "level.glsl"\nconst int TIMES = 1;'
    local = "float f() { float LEVEL = 0.2; return LEVEL; }"
    sky.write({"shaders/both.frag": fragment(top, "LEVEL * float(TIMES)")})
    sky.write({"shaders/local.frag": fragment(local, "f()")})
    sky.run("build", "--vary", "LEVEL=0.2,0.4", "--vary", "TIMES=1..2")
    assert greys(sky) == {
        "both.LEVEL-0.2.TIMES-1.frag": 0.2,
        "both.LEVEL-0.2.TIMES-2.frag": 0.4,
        "both.LEVEL-0.4.TIMES-1.frag": 0.4,
        "both.LEVEL-0.4.TIMES-2.frag": 0.8,
        "flat.frag": 1.0,
        "local.frag": 0.2,
        "sky.LEVEL-0.2.frag": 0.2,
        "sky.LEVEL-0.4.frag": 0.4,
    }


def test_named_variants(sky):
    config = "[overrides]\nLEVEL = 0.6\n[variants.low]\nLEVEL = 0.2\n[variants.high]\n"
    sky.write({"glslpack.toml": config})
    sky.run("build")
    assert greys(sky) == {"flat.frag": 1.0, "sky.high.frag": 0.6, "sky.low.frag": 0.2}
    sky.run("build", "LEVEL=0")
    assert greys(sky) == {"flat.frag": 1.0, "sky.high.frag": 0.0, "sky.low.frag": 0.0}


def test_variant_that_changes_nothing_in_an_entry(sky):
    sky.write({"glslpack.toml": "[variants.low]\n[variants.high]\nLEVEL = 1\n"})
    sky.run("build")
    assert greys(sky) == {"flat.frag": 1.0, "sky.high.frag": 1.0, "sky.low.frag": 0.25}


@pytest.mark.parametrize("off", ["0", "false", "undefined"])
def test_macro_that_is_only_tested(project, off):
    project.write({"a.frag": FOGGY})
    project.run("build", "--vary", f"FOG={off},1")
    assert greys(project) == {f"a.FOG-{off}.frag": 0.0, "a.FOG-1.frag": 1.0}


def test_name_in_a_chunk_that_only_some_variants_include(project):
    top = '#if FOG\n#include "fog.glsl"\n#else\n#define V 0.0\n#endif'
    chunk = "const float DENSITY = 1.0;\n#define V DENSITY\n"
    project.write({"a.frag": fragment(top, "V"), "fog.glsl": chunk})
    project.run("build", "--vary", "FOG=0,1", "--vary", "DENSITY=0.2,0.4")
    assert list(greys(project).values()) == [0.0, 0.0, 0.2, 0.4]


def test_values_with_commas_and_slashes(project):
    project.write({"a.frag.glsl": fragment("const vec2 AT = vec2(0.0);", "AT.x")})
    project.run("build", "--vary", "AT=vec2(1,0),vec2(1./5.)")
    assert greys(project) == {"a.AT-vec2_1_0.frag.glsl": 1.0, "a.AT-vec2_1._5..frag.glsl": 0.2}


@pytest.mark.parametrize("command", ["build", "check"])
def test_error_names_its_variant(project, command):
    project.write({"a.frag": fragment("const int N = 1;\nuniform float w[N];", "w[1]")})
    [found] = project.diagnostics(command, "--vary", "N=1,2,3")
    assert (found["variant"], found["line"]) == ("N=1", 6)
    assert "in variant N=1\n" in project.run(command, "--vary", "N=1,2", status=1).stderr


def test_each_variant_is_linked_with_a_stage_that_is_built_once(project):
    vertex = (
        "#version 300 es\nout vec2 at;\nvoid main() { gl_Position = vec4(at = vec2(0), 0, 1); }"
    )
    top = "#if N > 2\nin vec3 at;\n#else\nin vec2 at;\n#endif"
    project.write({"a.vert": vertex, "a.frag": fragment(top, "at.x")})
    project.run("build", "--vary", "N=1,2")
    assert list(project.files()) == ["a.N-1.frag", "a.N-2.frag", "a.vert"]
    assert {each["variant"] for each in project.diagnostics("build", "--vary", "N=2,3")} == {"N=3"}


@pytest.mark.parametrize(
    ("specs", "said"),
    [
        (["LEVL=1,2"], "did you mean LEVEL?"),
        (["LEVEL"], "a value is missing"),
        (["LEVEL=1,,2"], "a value is missing"),
        (["LEVEL=0.1..0.5"], "not a range of whole numbers"),
        (["LEVEL=1", "LEVEL=2"], "names LEVEL twice"),
        (["LEVEL=1..999999999"], "limit of 256"),
        (["LEVEL=1..17", "B=1..16"], "272 variants"),
        (["LEVEL=1,true"], "cannot set LEVEL"),
    ],
)
def test_mistakes(sky, specs, said):
    assert said in sky.run("build", *(f"--vary={each}" for each in specs), status=2).stderr


def test_the_common_file_can_be_varied_but_not_written(project):
    image = "void mainImage(out vec4 c, vec2 at) { c = vec4(LEVEL); }\n"
    project.write({"Image.glsl": image, "Common.glsl": "#define LEVEL 0.9\n"})
    assert "2 shaders" in project.run("check", "--vary", "LEVEL=0,0.4").stderr
    (error,) = project.diagnostics("build", ".", "LEVEL=0.4", status=2)
    assert (error["code"], error["file"]) == ("bad-override", "Common.glsl")
