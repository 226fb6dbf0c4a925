import pytest

from support.pictures import grey
from support.project import fragment

CONFIG = """\
entries = ["src"]
output = "public/glsl"
include = ["lib"]
emit = ["glsl", "manifest"]

[overrides]
LEVEL = 0.5

[overrides."src/phone/**"]
LEVEL = 1
"""


@pytest.fixture
def configured(project):
    entry = fragment('#include "level.glsl"', "LEVEL")
    project.write(
        {
            "glslpack.toml": CONFIG,
            "lib/level.glsl": "const float LEVEL = 0.25;\n",
            "src/a.frag": entry,
            "src/flat.frag": fragment(),
            "src/phone/deep/b.frag": entry,
        }
    )
    return project


def levels(project, folder="public/glsl"):
    return [grey(project.read(f"{folder}/{name}.frag")) for name in ("a", "phone/deep/b")]


def test_bare_build(configured):
    configured.run("build")
    assert levels(configured) == [0.5, 1.0]


def test_found_upward_with_the_same_result(configured, monkeypatch):
    configured.run("build", "--emit", "glsl,js,html,manifest")
    configured.write({"src/pyproject.toml": "not glslpack's, and not even TOML"})
    monkeypatch.chdir("src/phone")
    configured.run("build", "--emit", "glsl,js,html,manifest", "--check")


def test_pyproject(configured):
    (configured.root / "glslpack.toml").unlink()
    own = CONFIG.replace("[overrides", "[tool.glslpack.overrides")
    configured.write({"pyproject.toml": f'[project]\nname = "x"\n\n[tool.glslpack]\n{own}'})
    configured.run("build")
    assert levels(configured) == [0.5, 1.0]


def test_saved_on_windows(configured):
    text = CONFIG.replace('"public/glsl"', r"'public\glsl'").replace("\n", "\r\n")
    configured.write({"glslpack.toml": "\ufeff# 設定\r\n" + text})
    configured.run("build")
    assert levels(configured) == [0.5, 1.0]


def test_config_flag(configured):
    configured.write({"ci/release.toml": 'entries = ["../src/flat.frag"]\n'})
    configured.run("build", "--config", "ci/release.toml")
    assert list(configured.files("ci/dist")) == ["flat.frag"]
    assert "cannot read" in configured.run("build", "--config", "none.toml", status=2).stderr


def test_flags_win(configured):
    configured.run("build", "LEVEL=0", "-o", "out", "--emit", "glsl")
    assert levels(configured, "out") == [0.0, 0.0]
    assert "manifest.json" not in configured.files("out")


def test_flags_turn_switches_off(project):
    project.write({"glslpack.toml": "minify = true", "a.frag": fragment("// A comment.")})
    project.run("build")
    assert "A comment" not in project.read("dist/a.frag")
    project.run("build", "--no-minify")
    assert "A comment" in project.read("dist/a.frag")


def test_override_that_is_meant_for_other_entries(configured):
    configured.run("check", "src/flat.frag")
    configured.run("render", "src/flat.frag", "-o", "flat.png", "--size", "8x8")


def test_bundle_does_not_get_the_overrides_again(configured):
    configured.run("build")
    configured.run("build", "public/glsl/phone/deep/b.frag", "-o", "again")
    assert grey(configured.read("again/b.frag")) == 1.0


def test_values_of_each_type(project):
    top = """
        const vec3 TINT = vec3(1.0);
        const bool ON = false;
        const int STEPS = 1;
        const float GAIN = 1.0;
    """
    config = '[overrides]\nTINT = [1, 0.5, 0]\nON = true\nSTEPS = 2\nGAIN = "1.0 / 5.0"\n'
    value = "ON ? TINT.g * float(STEPS) * GAIN : 0.0"
    assert grey(project.bundle({"main.frag": fragment(top, value), "glslpack.toml": config})) == 0.2


@pytest.mark.parametrize("test", ["#ifdef FOG", "#if defined(FOG)", "#if FOG"])
@pytest.mark.parametrize(("value", "expected"), [("true", 1.0), ("false", 0.0)])
def test_booleans_switch_macros(project, test, value, expected):
    source = fragment(f"{test}\n#define V 1.0\n#else\n#define V 0.0\n#endif", "V")
    files = {"main.frag": source, "glslpack.toml": f"overrides.FOG = {value}"}
    assert grey(project.bundle(files)) == expected


@pytest.mark.parametrize(
    ("text", "line", "said"),
    [
        ("minfy = true", 2, "did you mean minify?"),
        ('outDir = "x"', 2, "did you mean output?"),
        ("[varients.low]", 2, "did you mean variants?"),
        ("colour = 1", 2, "the keys are aliases, cache, emit"),
        ('minify = "yes"', 2, "minify must be true or false"),
        ('entries = "shaders"', 2, 'write entries = ["shaders"]'),
        ("entries = [1]", 2, "must be a list of strings"),
        ("emit = []", 2, "emit is empty"),
        ('emit = ["manifets"]', 2, "did you mean manifest?"),
        ('target = "WebGL2"', 2, "did you mean webgl2?"),
        ('include = ["nowhere"]', 2, "no such folder: nowhere"),
        ('output = "a\\u0000"', 2, "null character"),
        ("version = 2\nnovelty = 1", 2, "upgrade glslpack"),
        ("output = dist", 2, "not valid TOML"),
        ("[overrides]\nLEVEL = 2024-01-01", 3, "LEVEL must be a number"),
        ('[overrides]\nLEVEL = "1; discard"', 3, "cannot set LEVEL"),
        ("[overrides]\nLEVL = 1", None, "did you mean LEVEL?"),
        ("[overrides.sky.frag]\nLEVEL = 1", 2, "quote a glob"),
        ('[overrides."sky.frag"]\nLEVEL = 1', None, "matches no entry"),
        ("[variants]\nLEVEL = 1", 3, "must be a table"),
        ('[variants."../x"]\nLEVEL = 1', 2, "cannot be the name of a variant"),
        ("[variants.low]\nLEVL = 1", None, "did you mean LEVEL?"),
    ],
)
def test_mistakes(sky, text, line, said):
    sky.write({"glslpack.toml": f"# Settings\n{text}\n"})
    [found] = sky.diagnostics("build", status=2)
    assert (found["file"], found["line"]) == ("glslpack.toml", line)
    assert said in " ".join([found["message"], *found["notes"]])


def test_a_setting_below_a_table_is_pointed_out(project):
    project.write({"glslpack.toml": "[overrides]\nminify = true\n"})
    (error,) = project.diagnostics("build", status=2)
    assert (error["line"], error["notes"]) == (2, ["help: move it above the first [table]"])
