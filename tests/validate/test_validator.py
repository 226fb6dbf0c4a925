"""The glslangValidator wrapper, and where its errors are placed."""

import shutil
import tempfile

import pytest

from glslpack.validate import glslang
from support.needs import need_program
from support.project import fragment


def fake_validator(project, script):
    project.write({"fake": f"#!/bin/sh\n{script}\n", "a.frag": fragment()})
    (project.root / "fake").chmod(0o755)
    return "--validator", project.root / "fake"


@pytest.fixture
def no_validator(project, monkeypatch):
    monkeypatch.setenv("PATH", str(project.root))
    monkeypatch.delenv("GLSLPACK_VALIDATOR", raising=False)
    project.write({"a.frag": fragment().replace("300 es", "330")})


def test_check_needs_glslang_outside_webgl(project, no_validator):
    (found,) = project.diagnostics("check", "a.frag", status=3)
    assert found["code"] == "missing-program"
    assert glslang.install_command() in found["notes"][-1]


@pytest.mark.parametrize("flags", [[], ["--ignore", "not-validated"]])
def test_a_check_that_could_not_validate_names_the_shaders_and_fails(project, flags):
    project.write({"a.frag": "void main() {}", "b.frag": "void main() { nothing(); }"})
    (found,) = project.diagnostics("check", ".", "--host", "three", *flags, status=3)
    assert "note: not validated: a.frag, b.frag" in found["notes"]


def test_build_writes_without_the_validator_and_warns(project, no_validator):
    (found,) = project.diagnostics("build", "a.frag", status=0)
    assert (found["severity"], found["code"]) == ("warning", "not-validated")
    assert "void main" in project.read("dist/a.frag")
    assert project.diagnostics("build", "a.frag", "--no-validate", status=0) == []


def test_a_strict_build_needs_the_validator(project, no_validator):
    project.run("build", "a.frag", "--strict", status=3)
    assert not (project.root / "dist").exists()


def test_the_program_may_be_called_glslang(project, monkeypatch):
    (project.root / "glslang").symlink_to(need_program("glslangValidator"))
    monkeypatch.setenv("PATH", str(project.root))
    project.write({"a.frag": fragment(value="nothing")})
    assert project.diagnostics("check", "a.frag")[0]["code"] == "undeclared"


def test_a_validator_that_hangs_is_stopped(project, monkeypatch):
    monkeypatch.setattr(glslang, "TIMEOUT_SECONDS", 0.2)
    flags = fake_validator(project, f"exec {shutil.which('sleep')} 60")
    (found,) = project.diagnostics("check", "a.frag", *flags)
    assert found["code"] == "validator-failed"


def test_a_program_that_is_no_validator_is_not_a_pass(project):
    flags = fake_validator(project, "echo missing library; exit 127")
    (found,) = project.diagnostics("check", "a.frag", *flags, status=3)
    assert "missing library" in found["message"]


@pytest.mark.parametrize("command", ["check", "build"])
@pytest.mark.parametrize("script", ["true", 'echo "$@"'])
def test_a_program_that_accepts_anything_is_not_a_pass(project, command, script):
    flags = fake_validator(project, script)
    (found,) = project.diagnostics(command, "a.frag", *flags, status=3)
    assert "does not work as glslangValidator" in found["message"]


def test_a_temporary_folder_that_cannot_be_written_is_named(project, monkeypatch):
    project.write({"a.frag": fragment()})
    monkeypatch.setattr(tempfile, "tempdir", str(project.root / "a.frag"))
    (found,) = project.diagnostics("check", "a.frag", status=2)
    assert (found["code"], "TMPDIR" in found["notes"][-1]) == ("cannot-write", True)


# On Windows, abort() exits with 3, and an access violation with a status that ends in 5.
@pytest.mark.parametrize("crash", ["kill -SEGV $$", "exit 3", "exit 5"])
def test_a_crash_costs_only_its_own_shader(project, crash):
    real = need_program("glslangValidator")
    flags = fake_validator(project, f'grep -qs CRASH *.frag && {crash}\nexec {real} "$@"')
    project.write({"b.frag": fragment("// CRASH"), "c.frag": fragment(value="nothing")})
    found = {d["entry"]: d["message"] for d in project.diagnostics("check", ".", *flags)}
    assert found.keys() == {"b.frag", "c.frag"}
    assert "crashed" in found["b.frag"]


def test_a_batch_is_one_process_and_gets_the_bytes_that_are_written(project):
    real, root = need_program("glslangValidator"), project.root
    record = f"echo >> {root}/calls; cat *.frag > {root}/seen"
    script = f'case "$*" in *.frag) {record};; esac\nexec {real} "$@"'
    flags = fake_validator(project, script)
    project.write({"b.frag": fragment("// 雲")})
    project.run("build", "a.frag", "b.frag", *flags)
    assert project.read("calls") == "\n"
    assert project.read("seen") == project.read("dist/a.frag") + project.read("dist/b.frag")


@pytest.fixture
def faulty_chunk(project):
    project.write(
        {
            "s/inner.glsl": "// Inner.\nfloat inner() {\n    return 2.0 * missing;\n}\n",
            "s/outer.glsl": '\n#include "inner.glsl"\n',
            **{f"s/{name}.frag": fragment('#include "outer.glsl"', "inner()") for name in "abc"},
        }
    )


def test_a_fault_in_a_shared_chunk_is_reported_once_at_its_place(project, faulty_chunk):
    assert project.run("check", "s", status=1).stderr == (
        "s/inner.glsl:3:18: error: 'missing' is not declared [undeclared]\n"
        "    3 |     return 2.0 * missing;\n"
        "      |                  ^^^^^^^\n"
        "  included from s/outer.glsl:2\n"
        "  included from s/a.frag:4 (and 2 other entries)\n"
        "  help: declare it, or include the chunk that does\n\n"
        "For more, run: glslpack explain undeclared\n"
        "Checked 3 shaders: 1 error\n"
    )


def test_the_json_shape(project, faulty_chunk):
    (found,) = project.diagnostics("check", "s")
    assert found.pop("notes")[0] == "included from s/outer.glsl:2"
    assert found == {
        "severity": "error",
        "code": "undeclared",
        "message": "'missing' is not declared",
        "entry": "s/a.frag",
        "file": "s/inner.glsl",
        "line": 3,
        "column": 18,
        "source_line": "    return 2.0 * missing;",
        "variant": None,
        "other_entries": ["s/b.frag", "s/c.frag"],
        "end_line": 3,
        "end_column": 25,
        "symbol": "missing",
        "related": [],
        "fix": None,
    }


def test_naming_a_chunk_checks_the_entries_that_include_it(project, faulty_chunk):
    project.write({"s/other.frag": fragment(value="broken"), "s/lone.glsl": "float lone;"})
    (found,) = project.diagnostics("check", "s/inner.glsl")
    assert [found["entry"], *found["other_entries"]] == ["s/a.frag", "s/b.frag", "s/c.frag"]
    assert "no entry includes" in project.run("check", "s/lone.glsl").stderr


def test_check_writes_nothing(project):
    project.write({"a.frag": fragment()})
    project.run("check", "a.frag")
    assert [path.name for path in project.root.iterdir()] == ["a.frag"]


def test_every_variant_is_checked(project):
    project.write({"a.frag": fragment("const int N = 2;\nfloat a[N];")})
    (found,) = project.diagnostics("check", "a.frag", "--vary", "N=1,0,2")
    assert (found["line"], "0" in found["variant"]) == (5, True)


@pytest.mark.parametrize(
    "above",
    ["#line 100", "#line 7 3", '#line 9 "b.glsl"', "#define A 1.0 + \\\n  2.0", "/* two\nlines */"],
)
def test_lines_are_the_files_own(project, above):
    project.write({"a.frag": fragment(above, "missing")})
    (found,) = project.diagnostics("check", "a.frag")
    assert found["line"] == 5 + above.count("\n")


def test_a_quoted_line_name_moves_no_error(project):
    entry = fragment('#include "n.glsl"\n#line 100 "foo.glsl"', "zz")
    project.write({"a.frag": entry, "n.glsl": "#line 50\nfloat n() { return qq; }"})
    found = [(each["file"], each["line"]) for each in project.diagnostics("check", "a.frag")]
    assert found == [("n.glsl", 2), ("a.frag", 6)]


def test_no_column_is_guessed_among_several_candidates(project):
    project.write({"a.frag": fragment("void f(float a) { a = a * a * 2; }")})
    (found,) = project.diagnostics("check", "a.frag", "--target", "gles")
    assert (found["code"], found["line"], found["column"]) == ("type-mismatch", 4, None)


def test_a_tolerated_complaint_does_not_hide_a_missing_brace(project):
    text = "precision highp float;\nuniform float u;\nfloat g = u;\nvoid main() {\n"
    project.write({"a.frag": text})
    assert [each["code"] for each in project.diagnostics("check", "a.frag")] == ["syntax"]


def test_an_undeclared_name_leads_to_the_chunk_or_the_spelling(project):
    project.write(
        {
            "s/noise.glsl": "float noise(float x) { return x; }",
            "s/a.frag": fragment(value="noise(1.0)"),
            "s/b.frag": fragment("float fbm;", "fbn"),
        }
    )
    assert [each["notes"][-1] for each in project.diagnostics("check", "s")] == [
        'help: s/noise.glsl defines it; add #include "noise.glsl"',
        "help: did you mean 'fbm'?",
    ]


def test_a_name_defined_twice_shows_both_places(project):
    function = "float f() { return 1.0; }"
    project.write({"f.glsl": function, "a.frag": fragment(f'#include "f.glsl"\n{function}')})
    (found,) = project.diagnostics("check", "a.frag")
    assert (found["code"], found["file"], found["line"]) == ("redefined", "a.frag", 5)
    assert "note: first defined at f.glsl:1" in found["notes"]


def test_doctor_reports_what_it_finds(project):
    said = project.run("doctor").stdout
    assert "ok       validator  glslang" in said
    assert "ok       OpenGL" in said


def test_doctor_says_what_to_install(project, no_validator):
    assert glslang.install_command() in project.run("doctor").stdout
