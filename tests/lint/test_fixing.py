"""`check --fix`."""

import pytest

from support.lints import fragment
from support.pictures import draw
from support.project import HEAD

FIXED = {
    "x = smoothstep(1., 0., x);": "x = 1.0 - smoothstep(0., 1., x);",
    "x = 2. / smoothstep( .9,.1, x ) * u;": "x = 2. / (1.0 - smoothstep( .1,.9, x )) * u;",
    "x = smoothstep(1., 0., smoothstep(.6, .2, x));": (
        "x = 1.0 - smoothstep(0., 1., 1.0 - smoothstep(.2, .6, x));"
    ),
    "x =¶#ifdef LOUD¶2. *¶#endif¶smoothstep(1., 0., x);": (
        "x =¶#ifdef LOUD¶2. *¶#endif¶(1.0 - smoothstep(0., 1., x));"
    ),
    "x = float(1 / 2);": "x = float(1.0 / 2.0);",
    "vec2 a, b; a += uv; b = b - a; x = b.x;": (
        "vec2 a = vec2(0.0), b = vec2(0.0); a += uv; b = b - a; x = b.x;"
    ),
    "for (int i; i < 4; i++) x += 1.;": "for (int i = 0; i < 4; i++) x += 1.;",
    "for (int i; i++ < 4;) x += 1.;": "for (int i = 0; i++ < 4;) x += 1.;",
}
NEED_A_CHOICE = [
    "const float EDGE = .1; x = smoothstep(.5, EDGE, x);",
    "#define EDGE .1¶@ x = smoothstep(.5, EDGE, x);",
    "x = clamp(x, 1., 0.) + smoothstep(1., 1., x);",
    "float gain; gain *= u; x = gain;",
    "float a; if (u > 0.) a = 1.; a += 1.; x = a;",
    "x == 1.;",
    "x = smoothstep(1., 0., x); // glslpack-ignore",
]


@pytest.mark.parametrize("case", FIXED)
def test_certain_fixes_are_made(project, case):
    project.write({"a.frag": fragment(case)})
    assert project.diagnostics("check", "--fix", "--strict", status=0) == []
    assert project.read("a.frag") == fragment(FIXED[case])


def test_the_others_are_left(project):
    project.write({f"{index}.frag": fragment(case) for index, case in enumerate(NEED_A_CHOICE)})
    project.write({"typo.frag": fragment("x = imag;"), "rmp2.glsl": ""})
    project.write({"chunk.frag": fragment('#include "rmp3.glsl"¶@')})
    before = project.state()
    project.run("check", "--fix", status=1)
    assert project.state() == before


def test_a_mirrored_ramp_draws_what_the_reversed_one_did(project):
    main = "void main() { color = vec4(2. * smoothstep(12., 3., gl_FragCoord.x) - .5); }\n"
    project.write({"a.frag": HEAD + main})
    project.run("check", "--fix")
    before, after = (draw(text) for text in (HEAD + main, project.read("a.frag")))
    assert "1.0 - smoothstep(3., 12." in project.read("a.frag")
    assert abs(before - after).max() <= 1 < before.max() - before.min()


def test_errors_are_mended_until_the_lints_can_run(project):
    main = "void main() {\n  float x = 1\n  color = vec4(smoothstep(1., 0., noise(x)) * 2);\n}\n"
    project.write({"a.frag": HEAD + main, "noise.glsl": "float noise(float x) { return x; }\n"})
    said = project.run("check", "--fix").stderr
    assert said.count("Fixed a.frag:") == 5 and "no problems" in said
    assert project.read("a.frag") == HEAD + '#include "noise.glsl"\n' + main.replace(
        "= 1\n", "= 1.0;\n"
    ).replace("smoothstep(1., 0., noise(x)) * 2", "(1.0 - smoothstep(0., 1., noise(x))) * 2.0")


def test_a_file_stays_as_it_was_saved(project):
    def saved(case):
        return b"\xef\xbb\xbf" + fragment(case).replace("\n", "\r\n").encode() + b"// caf\xe9"

    case = next(iter(FIXED))
    project.write({"real.glsl": saved(case)})
    (project.root / "real.glsl").chmod(0o640)
    (project.root / "a.frag").symlink_to("real.glsl")
    project.run("check", "a.frag", "--fix")
    assert (project.root / "a.frag").is_symlink()
    assert (project.root / "real.glsl").read_bytes() == saved(FIXED[case])
    assert (project.root / "real.glsl").stat().st_mode & 0o777 == 0o640


@pytest.mark.parametrize("folder", ["node_modules/lib", "lib"])
def test_chunks_and_strings_are_fixed_once_and_packages_never(project, folder):
    ramp = "float ramp(float x) { return smoothstep(1., 0., x); }\n"
    entry = fragment('#include "ramp.glsl"¶@ x = ramp(x);')
    broken = "float half_of(float x) { return x / 2; }\n"
    files = {"a.frag": entry, "b.frag": entry, "ramp.glsl": ramp, "lone.glsl": ramp}
    files |= {"a.py": f'fragment_shader = """{fragment(ramp + "@")}"""\n'}
    files |= {"c.frag": fragment('#include "lib/half.glsl"¶@', "webgl2")}
    project.write(files | {f"{folder}/half.glsl": broken, f"{folder}/LICENSE": ""})
    assert [d["code"] for d in project.diagnostics("check", "--fix")] == ["type-mismatch"]
    assert project.read(f"{folder}/half.glsl") == broken
    for name, text in files.items():
        assert project.read(name) == text.replace("smoothstep(1., 0.", "1.0 - smoothstep(0., 1.")


def test_a_fix_that_would_change_another_program_is_not_made(project):
    project.write(
        {
            "half.glsl": "NUMBER half_of(NUMBER x) { return x / 2; }\n",
            "a.frag": fragment('#define NUMBER float¶#include "half.glsl"¶@', "webgl2"),
            "b.frag": fragment('#define NUMBER int¶#include "half.glsl"¶@', "webgl2"),
        }
    )
    before = project.state()
    project.run("check", "a.frag", "--fix", status=1)
    assert project.state() == before


def test_stdin_cannot_be_fixed(project):
    assert "--fix cannot change stdin" in project.run("check", "-", "--fix", status=2).stderr
