"""--mangle: which names change, and that the program still links and draws the same."""

import json
import subprocess

import pytest

import glslpack
from support.mangling import MANGLE, changed, in_chromium, in_mesa, names_of
from support.needs import need_package, need_program
from support.pictures import inject, read_image

VERTEX = """#version 300 es
in vec2 aCorner;
uniform float uSwell;
out vec2 vSpot;
out float vSpare;
{top}
void main() {{
    vSpot = aCorner * uSwell;
    vSpare = sin(uSwell);
    {body}
    gl_Position = vec4(aCorner, 0.0, 1.0);
}}
"""
FRAGMENT = """#version 300 es
precision highp float;
uniform float uSwell, uDepth;
in vec2 vSpot;
out vec4 outColor;
{top}
void main() {{ outColor = vec4(fract(vSpot), uSwell * uDepth, fract({value})); }}
"""
PLAIN = {"aCorner", "uSwell", "uDepth", "vSpot"}


def vertex(top="", body=""):
    return VERTEX.format(top=top, body=body)


def fragment(top="", value="0.5"):
    return FRAGMENT.format(top=top, value=value)


SEA = {"sea.vert": vertex(), "sea.frag": fragment()}


def texts(project, *files, folder="."):
    return {file.rpartition(".")[2]: project.read(f"{folder}/{file}") for file in files}


def assert_same(project, *files, **macros):
    """The bundles in dist/ draw what those in plain/ do."""
    files = files or tuple(SEA)
    before, after = (
        {stage: inject(text, **macros) for stage, text in texts(project, *files, folder=f).items()}
        for f in ("plain", "dist")
    )
    expected = in_mesa(before)
    assert len(set(expected)) > 4
    assert in_mesa(after, names_of(project, *files)) == expected


def mangled(project, files, *flags):
    project.write(SEA | files)
    project.run("build", "-o", "plain", *flags)
    project.run("build", *MANGLE, *flags)
    return names_of(project)


def test_a_program_is_renamed_alike_and_loses_its_unread_varying(project, browser):
    names = mangled(project, {}, "--verify", "--strict")
    assert changed(names) == PLAIN and names["outColor"] == "outColor" and "vSpare" not in names
    built = texts(project, *SEA, folder="dist")
    assert not any(word in "".join(built.values()) for word in (*PLAIN, "vSpare", "sin"))
    assert_same(project)
    values = {"uSwell": 0.75, "uDepth": 0.5}
    expected = in_chromium(browser, texts(project, *SEA), **values)
    assert in_chromium(browser, built, names, **values) == expected


LIGHTS = "struct Light { float power; vec3 tint; float x; };"
CASES = {
    "structs": (
        f"{LIGHTS} uniform Light sun, lamps[2]; uniform float weights[3];",
        "sun.power + sun.x + lamps[1].tint.y * lamps[0].power + weights[2]",
        "sun sun.power sun.x lamps lamps[1].tint weights weights[0]",
        "",
    ),
    "blocks": (
        "uniform Weather { float wind; }; uniform Tide { float level; } tide;",
        "wind + tide.level",
        "Weather wind Tide Tide.level",
        "",
    ),
    "a swizzle": ("uniform float rgb;", "vec3(rgb).rgb.x", "", "rgb"),
    "a built-in member": ("uniform float far;", "far * gl_DepthRange.far", "", "far"),
    "a method": ("uniform float length;", "length * float(float[](1.).length())", "", "length"),
    "a layout's key": (
        "uniform float std140; layout(std140) uniform Sky { float haze; };",
        "std140 + haze",
        "haze",
        "std140",
    ),
    "a member and a local": (
        "uniform float gain; struct Amp { float gain; };"
        "float twice(float gain) { return Amp(gain).gain * 2.; }",
        "twice(gain * .3)",
        "gain",
        "",
    ),
    "a macro's body": ("uniform float gain;\n#define LOUD (gain * 3.)", "LOUD", "gain", ""),
    "a macro that declares": ("#define U(n) uniform float n;\nU(gain)", "gain", "gain", ""),
    "a tested name": ("#ifndef gain\nuniform float gain;\n#endif", "gain", "", "gain"),
    "a continued name": ("uniform float ga\\\nin;", "gain", "gain", ""),
    "__LINE__": ("uniform float gain;\n#ifdef A\nint n = __LINE__;\n#endif", "gain", "gain", ""),
    "a host's feed": ("uniform float u_time;", "u_time", "", "u_time"),
    "a host's struct": (
        "struct Lamp { float power; }; uniform Lamp u_light;",
        "u_light.power",
        "",
        "u_light.power",
    ),
}


@pytest.mark.parametrize(("top", "value", "renamed", "kept"), CASES.values(), ids=list(CASES))
def test_kinds_of_name(project, top, value, renamed, kept):
    names = mangled(project, {"sea.frag": fragment(top, value)})
    assert changed(names) >= PLAIN.union(renamed.split())
    assert all(names[name] == name for name in kept.split())
    assert_same(project)


def test_branches_that_the_host_turns_on(project):
    fog = "#ifdef FOG\nuniform highp float uFog;\n{} float vFog;\n#endif"
    value = "0.5\n#ifdef FOG\n+ vFog * uFog\n#endif\n"
    files = {
        "sea.vert": vertex(fog.format("out"), "\n#ifdef FOG\nvFog = uFog;\n#endif"),
        "sea.frag": fragment(fog.format("in"), value),
    }
    assert changed(mangled(project, files)) == PLAIN | {"uFog", "vFog"}
    assert_same(project)
    assert_same(project, FOG=1)


def test_every_variant_links_with_the_one_vertex_shader(project):
    chunk = "in float vSpare; uniform float uFoam;\n#define FOAM vSpare * uFoam\n"
    top = '#define Q 0\n#if Q\n#include "foam.glsl"\n#else\n#define FOAM 0.5\n#endif'
    names = mangled(
        project, {"sea.frag": fragment(top, "FOAM"), "foam.glsl": chunk}, "--vary=Q=0,1"
    )
    assert changed(names) == PLAIN | {"vSpare", "uFoam"}
    assert_same(project, "sea.vert", "sea.Q-0.frag")
    assert_same(project, "sea.vert", "sea.Q-1.frag")


def test_pasted_names_stay(project):
    version = {name: text.replace("300 es", "330") for name, text in SEA.items()}
    top = "#define U(n) u##n"
    files = version | {"sea.frag": fragment(top, "U(Depth)").replace("300 es", "330")}
    assert changed(mangled(project, files)) == set()
    assert_same(project)


def test_a_fragment_shader_without_a_partner_keeps_its_inputs_everywhere(project):
    names = mangled(project, {"foam.frag": fragment("in float vSpare;", "vSpare")})
    assert changed(names) == PLAIN - {"vSpot"}
    assert_same(project, "sea.vert", "foam.frag")
    assert_same(project)


def test_a_vertex_shader_without_a_partner_keeps_its_outputs(project):
    project.write({"move.vert": vertex()})
    project.run("build", *MANGLE)
    names = names_of(project)
    assert changed(names) == {"aCorner", "uSwell"} and "vSpare" in names


def test_the_stages_of_two_programs_can_be_crossed(project):
    other = {
        "sky.vert": vertex("uniform float uLift;", "vSpare += uLift;"),
        "sky.frag": fragment("in float vSpare;", "vSpare"),
    }
    assert changed(mangled(project, other)) == PLAIN | {"vSpare", "uLift"}
    assert_same(project, "sea.vert", "sky.frag")
    assert_same(project, "sky.vert", "sea.frag")


def test_many_names_stay_apart(project):
    uniforms = [f"uValue{number}" for number in range(200)]
    files = {"sea.frag": fragment(f"uniform float {', '.join(uniforms)};", "+".join(uniforms))}
    names = mangled(project, files)
    assert len(set(names.values())) == len(names) and changed(names) == PLAIN.union(uniforms)
    assert_same(project)


@pytest.mark.parametrize(
    ("name", "code", "kept"),
    [
        ("app.js", 'gl.getUniformLocation(p, "uDepth");', {"uDepth"}),
        ("app.js", "const uniforms = { uDepth: 1 }; other.names.uSwell;", {"uDepth"}),
        ("app.js", "at(names.uDepth, names['uSwell'], `${names.aCorner}`);", set()),
        ("app.js", 'import { names as n } from "./sea.frag.js"; at(n.uDepth);', set()),
        ("app.js", "at(`uSw${rest}`);", {"uSwell"}),
        ("app.js", 'gl.transformFeedbackVaryings(p, ["vSpare"], 0);', {"vSpare"}),
        ("app.js", 'import text from "./sea.vert?raw";', {"aCorner", "uSwell", "vSpot", "vSpare"}),
        ("main.c", 'glGetUniformLocation(p, "uDepth"); f(SEA_FRAG_NAME_uSwell);', {"uDepth"}),
        ("app.py", 'program["uDepth"] = bundles["sea.frag"]["names"]["uSwell"]', {"uDepth"}),
        ("app.js", "const names = material.uniforms; \nnames.uDepth.value = 1;", {"uDepth"}),
        ("app.js", "const names = { ...vertexNames, ...seaNames }; at(names.uDepth);", set()),
        ("app.js", 'const kind = "uSw"; at(`${kind}ell`);', {"uSwell"}),
        ("main.cpp", 'at("uDepth");'.encode("utf-16"), {"uDepth"}),
        ("vendor/engine.min.js", 'at("uDepth")', {"uDepth"}),
        (".vitepress/theme.js", 'at("uDepth")', {"uDepth"}),
        ("assets/sea.yaml", "uDepth: 2", {"uDepth"}),
        ("snippet.glsl", "color *= uDepth;", {"uDepth"}),
        ("glslpack.toml", 'keep = ["uDepth", "vSpare"]', {"uDepth", "vSpare"}),
        ("glslpack.toml", '[files."*.frag"]\ndefines = { FAR = "uDepth" }', {"uDepth"}),
        ("glslpack.toml", 'host = "e"\n[hosts.e]\nowned_names.own = ["uD*"]', {"uDepth"}),
    ],
)
def test_what_other_code_spells_stays(project, name, code, kept):
    names = mangled(project, {name: code})
    assert {old for old in names if old not in changed(names)} == kept | {"outColor"}
    assert_same(project)


@pytest.mark.parametrize(
    "code", ['std::string("uLayer") + std::to_string(i)', 'name << "uLayer" << i', '"uLayer" .. i']
)
def test_a_name_that_code_numbers_stays(project, code):
    files = {"sea.frag": fragment("uniform float uLayer0, uOther0;", "uLayer0 * uOther0")}
    names = changed(mangled(project, files | {"main.cpp": code}))
    assert "uOther0" in names and "uLayer0" not in names


def test_code_in_the_output_folder_and_behind_a_link_is_read(project, tmp_path_factory):
    (outside := tmp_path_factory.mktemp("engine")).joinpath("sea.c").write_text('at("uSwell");')
    (project.root / "engine").symlink_to(outside)
    (project.root / "loop").symlink_to(project.root)
    project.write(SEA | {"public/app.js": 'at("uDepth");'})
    for _ in range(2):
        project.run("build", *SEA, "-o", "public", *MANGLE[:-1], "glsl,manifest,c,js")
        assert changed(names_of(project, folder="public")) == PLAIN - {"uSwell", "uDepth"}


@pytest.mark.parametrize("sign", [".git/HEAD", "CMakeLists.txt"])
@pytest.mark.parametrize("folder", ["build", "shaders"])
def test_the_code_is_found_from_any_working_folder(project, monkeypatch, sign, folder):
    shaders = {f"shaders/{name}": text for name, text in SEA.items()}
    project.write(shaders | {sign: "", "src/main.c": 'at("uDepth");', "build/log": ""})
    monkeypatch.chdir(project.root / folder)
    project.run("build", "../shaders", "-o", "../out", *MANGLE)
    assert changed(names_of(project, folder="out")) == PLAIN - {"uDepth"}


def test_an_imported_module_is_read_in_any_folder(project):
    code = {"app.js": 'import "./build/a.js"; import "./made/b";', ".gitignore": "made/"}
    names = mangled(project, code | {"build/a.js": '"uDepth"', "made/b.ts": '"uSwell"'})
    assert changed(names) == PLAIN - {"uDepth", "uSwell"}


def test_the_build_says_which_names_changed(project):
    project.write(SEA | {"app.js": 'at("uDepth");'})
    said = project.run("build", *MANGLE).stderr
    assert "Mangled 3 names: aCorner, uSwell, vSpot\n" in said
    assert "may know: outColor, uDepth\n" in said


def test_a_chunk_that_is_also_built_as_a_snippet_keeps_its_names(project):
    files = {"foam.glsl": "uniform float uFoam;\n", "sea.frag": fragment('#include "foam.glsl"')}
    names = mangled(project, files, *SEA, "foam.glsl", "--no-validate")
    assert changed(names) == PLAIN and "uFoam" in project.read("dist/foam.glsl")


def test_a_partner_in_a_string_still_links(project):
    project.write({"sea.frag": fragment(), "app.js": _PAIRED.replace("VERTEX", vertex())})
    project.run("build", "sea.frag", "app.js", *MANGLE)
    assert changed(names := names_of(project)) == set()
    built = {"vert": vertex(), "frag": project.read("dist/sea.frag")}
    assert in_mesa(built, names) == in_mesa({"vert": vertex(), "frag": fragment()})


_PAIRED = """
import fragment from "./sea.frag";
new Program(gl, { vertex: `VERTEX`, fragment });
"""


def test_a_shared_vertex_shader_that_the_code_pairs(project):
    code = """
        import vertex from "./quad.vert"; import a from "./a.frag"; import b from "./b.frag";
        new Program(gl, { vertex, fragment: a }); new Program(gl, { vertex, fragment: b });
    """
    files = {"quad.vert": vertex(), "a.frag": fragment(), "app.js": code}
    project.write(files | {"b.frag": fragment("in float vSpare;", "vSpare")})
    project.run("build", "-o", "plain")
    project.run("build", *MANGLE)
    assert changed(names_of(project)) == PLAIN | {"vSpare"}
    assert_same(project, "quad.vert", "a.frag")
    assert_same(project, "quad.vert", "b.frag")


@pytest.mark.parametrize("arguments", [["sea.frag"], ["--exclude", "sea.vert"]])
def test_a_stage_that_is_built_alone_fits_its_partners_source(project, arguments):
    project.write(SEA)
    project.run("build", *arguments, *MANGLE)
    assert changed(names := names_of(project)) == {"uDepth"}
    built = {"vert": vertex(), "frag": project.read("dist/sea.frag")}
    assert in_mesa(built, {"aCorner": "aCorner"} | names) == in_mesa(texts(project, *SEA))


def test_stages_that_are_built_one_after_the_other_agree(project):
    project.write(SEA)
    project.run("build", "-o", "plain")
    for name in (*SEA, *SEA):
        project.run("build", name, *MANGLE)
    assert_same(project)


def test_a_partial_build_keeps_the_folders_names(project):
    mangled(project, {})
    whole = project.files()
    project.run("build", "sea.frag", *MANGLE)
    assert project.files() == whole
    project.write({"sea.frag": fragment("uniform float uAdded;", "uAdded")})
    project.run("build", "-o", "plain")
    project.run("build", "sea.frag", *MANGLE)
    assert changed(names_of(project)) == PLAIN | {"uAdded"}
    assert_same(project)


@pytest.mark.parametrize(
    ("edit", "flags", "symbol"),
    [
        ({"sea.frag": fragment("in float vSpare;", "vSpare")}, MANGLE, "vSpare"),
        ({}, (*MANGLE, "--keep", "vSpot"), "vSpot"),
        ({}, (), "uSwell"),
    ],
)
def test_a_partial_build_that_would_disagree_is_refused(project, edit, flags, symbol):
    mangled(project, {})
    project.write(edit)
    before = project.files()
    said = project.run("build", "sea.frag", *flags, status=2).stderr
    assert f"dist/sea.vert about '{symbol}'" in said and "build sea.vert too" in said
    assert project.files() == before
    project.run("build", *flags)
    assert (project.root / "dist/.glslpack-names.json").exists() == bool(flags)


def test_a_program_that_fails_is_not_left_in_disagreement(project):
    mangled(project, {"sky.vert": vertex(), "sky.frag": fragment()})
    project.write({"sky.frag": fragment('#include "missing.glsl"')})
    before = project.files()
    codes = [fault["code"] for fault in project.diagnostics("build", "-k", *MANGLE, status=2)]
    assert codes == ["missing-chunk", "usage"] and project.files() == before


def test_the_cache_gives_what_a_fresh_build_does(project):
    mangled(project, {})
    project.write({"app.js": 'set("uSwell");'})
    project.run("build", *MANGLE, "--depfile", "shaders.d")
    assert changed(names_of(project)) == PLAIN - {"uSwell"}
    assert "app.js" in project.read("shaders.d")
    project.run("build", *MANGLE, "--no-cache", "-o", "dist2")
    assert project.files("dist2") == project.files()
    project.run("build", *MANGLE, "--check")


def test_a_watch_follows_the_code_and_the_other_stage(project):
    project.write(SEA | {"app.js": ""})
    with project.start("build", "--watch", *MANGLE, stderr=subprocess.PIPE, text=True) as watch:
        try:
            assert any("Watching" in line for line in watch.stderr)
            project.write({"app.js": 'set("uSwell");'})
            assert any("wrote" in line for line in watch.stderr)
            assert changed(names_of(project)) == PLAIN - {"uSwell"}
            project.write({"sea.frag": fragment("in float vSpare;", "vSpare")})
            assert any("wrote" in line for line in watch.stderr)
        finally:
            watch.kill()
    project.run("build", "-o", "plain")
    assert_same(project)


def desktop(text, version="410"):
    return text.replace("300 es", version)


def test_geometry_stage_and_blocks_between_stages(project):
    geometry = """#version 410
        layout(triangles) in; layout(triangle_strip, max_vertices = 3) out;
        in vec2 vSpot[]; in float vSpare[]; out Surface { vec2 place; } surface;
        void main() {
            for (int i = 0; i < 3; i++) {
                surface.place = vSpot[i]; gl_Position = gl_in[i].gl_Position; EmitVertex();
            }
        }"""
    frag = fragment().replace("in vec2 vSpot;", "in Surface { vec2 place; } seen;")
    frag = desktop(frag.replace("vSpot", "seen.place"))
    files = {"sea.vert": desktop(vertex()), "sea.geom": geometry, "sea.frag": frag}
    assert changed(mangled(project, files)) >= PLAIN | {"Surface", "place"}
    assert "sin" not in project.read("dist/sea.vert")
    assert_same(project, *files)


def test_tessellation_stages(project):
    control = """#version 410
        layout(vertices = 3) out; in vec2 vSpot[]; out vec2 cSpot[]; patch out float cLevel;
        void main() {
            cSpot[gl_InvocationID] = vSpot[gl_InvocationID]; cLevel = 0.5;
            gl_out[gl_InvocationID].gl_Position = gl_in[gl_InvocationID].gl_Position;
            gl_TessLevelOuter = float[](1., 1., 1., 1.); gl_TessLevelInner = float[](1., 1.);
        }"""
    evaluation = """#version 410
        layout(triangles) in; in vec2 cSpot[]; patch in float cLevel; out vec2 eSpot;
        void main() {
            eSpot = mat3x2(cSpot[0], cSpot[1], cSpot[2]) * gl_TessCoord * cLevel;
            gl_Position = mat3x4(gl_in[0].gl_Position, gl_in[1].gl_Position, gl_in[2].gl_Position)
                * gl_TessCoord;
        }"""
    files = {"sea.vert": desktop(vertex()), "sea.tesc": control, "sea.tese": evaluation}
    files["sea.frag"] = desktop(fragment().replace("vSpot", "eSpot"))
    assert changed(mangled(project, files)) >= PLAIN | {"cSpot", "cLevel", "eSpot"}
    assert_same(project, *files)


def test_varyings_that_are_matched_by_location_are_not_dropped(project):
    vert = vertex().replace("out vec2", "layout(location = 0) out vec2")
    vert = vert.replace("out float", "layout(location = 1) out float")
    frag = fragment("layout(location = 1) in float vOther;", "vOther")
    frag = frag.replace("in vec2", "layout(location = 0) in vec2")
    assert "vSpare" in mangled(project, {"sea.vert": desktop(vert), "sea.frag": desktop(frag)})
    assert_same(project)


def test_spirv_keeps_every_location(project):
    need_program("glslangValidator")
    vert = """#version 450
        layout(location = 0) in vec2 aCorner; layout(push_constant) uniform Push { float lift; };
        layout(location = 0) out float vSpare; layout(location = 1) out vec2 vSpot;
        void main() { vSpare = lift; vSpot = aCorner; gl_Position = vec4(aCorner, 0, 1); }"""
    frag = """#version 450
        layout(location = 1) in vec2 vPlace; layout(location = 0) out vec4 outColor;
        void main() { outColor = vPlace.xyxy; }"""
    project.write({"sea.vert": vert, "sea.frag": frag})
    project.run("build", *MANGLE, "--emit", "spv")
    assert changed(names_of(project)) >= {"aCorner", "lift", "vSpare"}
    assert b"aCorner" not in project.files()["sea.vert.spv"]


def test_a_one_file_program(project):
    first, second = (text.partition("\n")[2] for text in SEA.values())
    text = f"#version 300 es\n#ifdef VERTEX\n{first}#else\n{second}#endif\n"
    project.write({"sea.glsl": text})
    project.run("build", *MANGLE)
    assert changed(names := names_of(project)) >= PLAIN
    before, after = (
        {"vert": inject(source, VERTEX=1), "frag": source}
        for source in (text, project.read("dist/sea.glsl"))
    )
    assert in_mesa(after, names) == in_mesa(before)


def test_three_keeps_what_it_declares_and_feeds(project):
    (project.root / "node_modules").mkdir()
    (project.root / "node_modules/three").symlink_to(need_package("three"))
    vert = """varying float vFogDepth; varying vec2 vPlace; uniform float uLift;
        void main() {
            vFogDepth = uLift; vPlace = uv;
            gl_Position = projectionMatrix * modelViewMatrix * vec4(position, 1.0);
        }"""
    frag = """#include <fog_pars_fragment>
        struct DirectionalLight { vec3 direction; }; uniform DirectionalLight directionalLights[1];
        varying vec2 vPlace;
        void main() {
            gl_FragColor = vec4(vPlace, directionalLights[0].direction.xy);
            #include <fog_fragment>
        }"""
    project.write({"sea.vert": vert, "sea.frag": frag})
    project.run("build", *MANGLE)
    assert changed(names := names_of(project)) == {"vPlace", "uLift"}
    assert {"vFogDepth", "directionalLights[0].direction"} <= names.keys()


@pytest.mark.parametrize("host", ["glslviewer", "retroarch"])
def test_hosts_whose_users_name_the_uniforms(project, host):
    assert changed(mangled(project, {}, "--host", host)) == set()


def test_c_rust_and_typescript_get_the_names(project):
    project.write(SEA)
    flags = ("--minify", "--mangle", "--emit", "manifest,js,c,rust")
    project.run("build", *flags)
    rust, short = project.read("dist/shaders.rs"), names_of(project)["uSwell"]
    assert f'pub const SEA_VERT_NAME_uSwell: &str = "{short}";' in rust
    project.run("build", "sea.frag", *flags)
    assert project.read("dist/shaders.rs") == rust
    project.write(
        {
            "main.c": '#include <stdio.h>\n#include "dist/sea.frag.h"\n'
            "int main(void) { return puts(SEA_FRAG_NAME_uSwell) < !sea_frag[0]; }\n",
            "package.json": '{"type": "module"}',
            "main.ts": 'import { names } from "./dist/sea.frag.js";\nconsole.log(names.uSwell);\n'
            "// @ts-expect-error\nnames.uSwel;\n",
        }
    )
    tsc = [need_program("node"), need_package("typescript") / "bin" / "tsc"]
    subprocess.run([*tsc, "--strict", "--module", "nodenext", "main.ts"], check=True)
    subprocess.run([need_program("cc"), "-Wall", "-Werror", "main.c", "-o", "main"], check=True)
    for command in (["./main"], [need_program("node"), "main.js"]):
        assert subprocess.check_output(command, text=True).strip() == short


def test_a_new_name_maps_to_the_old_one_in_the_source(project):
    project.write(SEA)
    flags = ("--minify", "--source-map")
    project.run("build", *flags, "--mangle", "--keep", "vSpare")
    project.run("build", *flags, "-o", "plain")
    maps = (json.loads(project.read(f"{f}/sea.frag.map"))["mappings"] for f in ("dist", "plain"))
    # Past its first digit, a segment tells the place in the source.
    first, second = ([part[1:] for part in text.replace(";", ",").split(",")] for text in maps)
    assert first == second and len(first) > 30


def test_no_mangle_writes_a_map_that_changes_nothing(project):
    project.write(SEA | {"glslpack.toml": 'minify = true\nmangle = true\nemit = ["manifest"]'})
    for flags, renamed in ([], PLAIN), (["--no-mangle"], set()), (["--no-minify"], set()):
        project.run("build", *flags)
        assert changed(names := names_of(project)) == renamed and names.keys() >= PLAIN


def test_mangle_needs_minify(project):
    project.write(SEA)
    assert "add --minify" in project.run("build", "--mangle", status=2).stderr
    project.run("build", "--mangle", "--watch", status=2)
    project.write({"glslpack.toml": "mangle = true"})
    assert "add --minify" in project.run("build", status=2).stderr
    with pytest.raises(glslpack.GlslpackError, match="minify"):
        glslpack.bundle("sea.frag", mangle=True)


def test_commands_that_draw_keep_the_sources_names(project):
    lone = "precision highp float; uniform float uGlow; void main() { gl_FragColor = vec4(uGlow); }"
    project.write(SEA | {"glow.frag": lone, "glslpack.toml": "minify = true\nmangle = true"})
    project.run("render", "sea.frag", "-o", "a.png", "-u", "uSwell=1", "-u", "uDepth=0.2")
    assert read_image(project.root / "a.png", "RGBA")[0, 0, 2] == 51
    assert "uDepth" in project.run("inspect", "sea.frag").stdout
    project.run("check")
    project.run("snapshot", "--update", "--size", "8x8")
    project.run("build", "--emit", "html")
    assert "vec4(uGlow)" in project.read("dist/index.html")


def test_the_api(project):
    project.write(SEA)
    vert = glslpack.bundle("sea.vert", minify=True, mangle=True)
    frag = glslpack.bundle_text(fragment(), minify=True, mangle=True)
    assert changed(vert.names) == {"aCorner"} and changed(frag.names) == set()
    frag = glslpack.bundle("sea.frag", minify=True, mangle=True)
    assert changed(frag.names) == {"uDepth"}
    stages = {"vert": vert.text, "frag": frag.text}
    assert in_mesa(stages, {**vert.names, **frag.names}) == in_mesa(texts(project, *SEA))
