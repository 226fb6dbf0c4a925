"""The config's `exclude`, `[files."GLOB"]`, `[hosts.NAME]` and `[aliases]`, and `glslpack init`."""

import pytest

from glslpack.config.loading import load_settings
from glslpack.diagnostics import GlslpackError
from support.project import fragment

BROKEN = fragment(value="oops")


def test_exclude_leaves_out_entries_but_not_chunks_or_named_files(project):
    project.write(
        {
            "glslpack.toml": 'exclude = ["old"]\n[files."old/*"]\ntarget = "webgl2"\n',
            "a.frag": fragment('#include "old/level.glsl"', "LEVEL"),
            "old/level.glsl": "const float LEVEL = 0.5;\n",
            "old/b.frag": BROKEN,
            "c.wip.frag": BROKEN,
        }
    )
    project.run("build", "--exclude", "*.wip.frag")
    assert list(project.files()) == ["a.frag"]
    assert [each["file"] for each in project.diagnostics("check")] == ["c.wip.frag"]
    assert [each["file"] for each in project.diagnostics("check", "old/b.frag")] == ["old/b.frag"]


def test_stage_and_target_of_a_file_yield_to_flags(project):
    text = "#version 300 es\nin vec2 a;\nout vec2 b;\nvoid main() { b = a; }\n"
    project.write({"step.glsl": text})
    project.run("check", status=1)
    project.run("check", "--stage", "vert")
    project.write({"glslpack.toml": '[files."step.glsl"]\nstage = "vert"\ntarget = "webgl1"\n'})
    project.run("check", status=1)
    project.run("check", "--target", "webgl2")
    project.run("check", "--target", "webgl2", "--stage", "frag", status=1)


@pytest.mark.parametrize("flags", [[], ["--minify"]])
def test_what_the_project_injects_is_seen_and_never_written(project, flags):
    config = """
        [files."**"]
        declare = "uniform highp float gain;"
        defines = { STEPS = 3, FOG = true }
        [files."a.frag"]
        declare = "uniform highp float bias;"
        defines = { FOG = false }
    """
    source = fragment("#ifdef FOG\n#error fog\n#endif", "gain * float(STEPS) + bias")
    project.write({"glslpack.toml": config, "a.frag": source})
    project.run("build", *flags)
    bundle = project.read("dist/a.frag")
    assert all(kept in bundle for kept in ("float(STEPS)", "gain", "bias", "#ifdef FOG"))
    assert "uniform" not in bundle
    assert "#define" not in bundle


def test_the_users_own_host(project):
    config = """
        [hosts.engine]
        extends = "shadertoy"
        macros = { LEVEL = "0.5" }
        [files."fx"]
        host = "engine"
    """
    source = "void mainImage(out vec4 c, vec2 at) { c = vec4(LEVEL * iTime); }\n"
    project.write({"glslpack.toml": config, "fx/a.glsl": source, "b.glsl": source})
    assert [each["file"] for each in project.diagnostics("check")] == ["b.glsl"]
    project.run("build", "--host", "engine")
    assert project.read("dist/b.glsl") == source
    assert "engine" in project.run("check", "--host", "engin", status=2).stderr


@pytest.mark.parametrize(
    ("config", "line", "said"),
    [
        ('[files."a.frag"]\nstage = "frag"\n[files."*"]\nstage = "pixel"', 4, "cannot be 'pixel'"),
        ('[files."a.frag"]\nminify = true', 2, "move it above"),
        ('[files."a.frag"]\ndefine = { A = 1 }', 2, "did you mean defines?"),
        ('[files."a.frag"]\ndefines = { "1A" = 1 }', 2, "not a name"),
        ('[files."a.frag"]\nhost = "thre"', 2, "did you mean three?"),
        ('[files.a.frag]\nstage = "frag"', 1, "with the quotes"),
        ('[files."b.frag"]\nstage = "frag"', None, "matches no entry"),
        ('[aliases]\n"@lib" = "nowhere"', 2, "no such folder"),
        ("[aliases]\nlib = 1", 2, "must be a path"),
        ('exclude = "old"', 1, 'write exclude = ["old"]'),
        ("\n[hosts.mine]\nprefx = ''", 3, "prefx"),
    ],
)
def test_mistakes(project, config, line, said):
    project.write({"glslpack.toml": config, "a.frag": fragment()})
    (found,) = project.diagnostics("check", status=2)
    assert (found["code"], found["line"]) == ("bad-config", line)
    assert said in " ".join([found["message"], *found["notes"]])


def test_a_glob_in_a_project_of_nothing_but_chunks(project):
    config = '[files."*.glsl"]\ntarget = "webgl2"'
    project.write({"glslpack.toml": config, "a.glsl": "float one() { return 1.0; }\n"})
    (found,) = project.diagnostics("check", status=2)
    assert found["message"] == 'files."*.glsl" matches no entry'


ALIASED = {
    "src/fx/a.frag": fragment('#include "@/lib/one"\n#include :system:two.glsl', "ONE + TWO"),
    "src/lib/one.glsl": "const float ONE = 0.1;\n",
    "engine/two.glsl": "const float TWO = 0.2;\n",
}


def test_aliases(project):
    project.write(ALIASED)
    assert "under [aliases]" in project.run("check", status=1).stderr
    project.write({"glslpack.toml": '[aliases]\n"@" = "src"\n":system:" = "engine"\n'})
    project.run("check")
    project.write(
        {
            "node_modules/@scope/x/y.glsl": "\n",
            "b.frag": fragment('#include "@scope/x/y"\n#include "@/lib/onee"'),
        }
    )
    (found,) = project.diagnostics("check")
    assert 'did you mean "@/lib/one.glsl"?' in " ".join(found["notes"])


def test_a_table_lies_over_the_file(project):
    project.write({"glslpack.toml": 'minify = true\n[aliases]\n"@" = "."\n'})
    table = {"strict": True, "aliases": {"vue": "vue/dist/vue.js"}}
    settings = load_settings(str(project.root), (), {}, table)
    assert (settings.options.minify, settings.options.strict) == (True, True)
    assert settings.aliases.keys() == {"@", "vue"}
    with pytest.raises(GlslpackError) as raised:
        load_settings(str(project.root), (), {}, {"minify": "yes"})
    assert raised.value.diagnostics[0].file is None


def test_init_finds_entries_and_aliases(project):
    project.write(ALIASED)
    assert "Next: glslpack build" in project.run("init").stderr
    project.run("build")
    assert list(project.files()) == ["a.frag"]


def test_init_drafts_the_lines_for_what_is_not_declared(project):
    project.write({'my "fx"/a.frag': fragment(value="float(STEPS)")})
    assert "errors in 1 shader" in project.run("init").stderr
    head, _, stub = project.read("glslpack.toml").partition("# [files")
    project.write({"glslpack.toml": f"{head}[files{stub.replace('# ', '')}"})
    project.run("check")


@pytest.mark.parametrize(
    "config", [{"glslpack.toml": "not toml"}, {"pyproject.toml": "[tool.glslpack]\n"}]
)
def test_init_never_replaces_a_config(project, config):
    project.write(config)
    before = project.state()
    assert "already holds" in project.run("init", status=2).stderr
    assert project.state() == before


def test_init_in_an_empty_folder(project):
    project.run("init")
    project.write({"shaders/a.frag": fragment()})
    project.run("build")
    assert list(project.files()) == ["a.frag"]


def test_an_include_may_start_with_a_folder_above_the_file(project):
    shader = fragment("#include programs/lib/one.glsl", "ONE")
    project.write(
        {"res/programs/lib/one.glsl": "#define ONE 1\n", "res/programs/fx/a.frag": shader}
    )
    project.run("build")
    assert "#define ONE 1" in project.read("dist/res/programs/fx/a.frag")


def test_the_users_host_brings_its_entry_points_and_stage_macros(project):
    config = """
        host = "engine"
        [hosts.engine]
        version = "330"
        entry_points = ["run"]
        suffix = "void main() { run(); }"
        stages = { vert.stage_macro = "VS", frag.stage_macro = "PS" }
    """
    source = """#ifdef VS
        out vec2 uv; void run() { uv = vec2(0.0); gl_Position = vec4(0.0); }
        #endif
        #ifdef PS
        in vec3 uv; out vec4 color; void run() { color = uv.xyzz; }
        #endif
    """
    project.write({"glslpack.toml": config, "a.glsl": source})
    assert [(each["code"], each["line"]) for each in project.diagnostics("check")] == [("link", 5)]
