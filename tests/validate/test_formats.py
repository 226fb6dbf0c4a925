"""What CI systems and terminals are given."""

import json
import os
import pty
import subprocess
import sys
from urllib.parse import unquote

import pytest

from glslpack.application.search import FOREIGN_FOLDERS
from glslpack.source.code_files import MARKUP_SUFFIXES, SCRIPT_SUFFIXES
from support.needs import REPOSITORY, need_program
from support.project import fragment

AWKWARD = "a, b: 100% 雲.glsl"


@pytest.fixture
def faulty(project, monkeypatch):
    monkeypatch.delenv("GITHUB_WORKSPACE", raising=False)
    chunk = "\nfloat f(float a) { return a % 2.0; }\n"
    project.write({f"s/{AWKWARD}": chunk, "s/a.frag": fragment(f'#include "{AWKWARD}"')})


def test_github_annotates_the_chunks_line(project, faulty):
    assert project.run("check", "s", "--format", "github", status=1).stdout == (
        "::error file=s/a%2C b%3A 100%25 雲.glsl,line=2,col=29,endColumn=29,"
        "title=glslpack [type-mismatch]::cannot apply '%25' to float and float"
        "%0Aincluded from s/a.frag:4%0Ahelp: it takes only integers; for floats write mod(a, b)\n"
    )


def test_a_file_name_cannot_start_a_workflow_command(project):
    project.write({"s/a\n::warning::x.frag": fragment(value="missing")})
    output = project.run("check", "s", "--format", "github", status=1).output
    assert [line[:7] for line in output.splitlines() if line.startswith("::")] == ["::error"]


def test_paths_start_at_the_workspace(project, faulty):
    workspace = {"GITHUB_WORKSPACE": str(project.root.parent)}
    output = project.run("check", "s", "--format", "github", status=1, env=workspace).stdout
    assert output.startswith("::error file=project/s/a")


def sarif(project, *arguments, status):
    log = json.loads(project.run(*arguments, "--format", "sarif", status=status).stdout)
    assert log["version"] == "2.1.0"
    (run,) = log["runs"]
    assert run["tool"]["driver"]["name"] == "glslpack"
    rules = {rule["id"] for rule in run["tool"]["driver"]["rules"]}
    assert {result["ruleId"] for result in run["results"]} == rules
    return run["results"]


def test_sarif_places_a_result(project, faulty):
    (result,) = sarif(project, "check", "s", status=1)
    assert (result["ruleId"], result["level"]) == ("type-mismatch", "error")
    place = result["locations"][0]["physicalLocation"]
    assert place["region"] == {"startLine": 2, "startColumn": 29, "endColumn": 30}
    uri = place["artifactLocation"]["uri"]
    assert uri.isascii() and not set(uri) & set(" :")
    assert unquote(uri) == f"s/{AWKWARD}"


def test_sarif_is_printed_whatever_happens(project):
    project.write({"a.frag": fragment()})
    assert sarif(project, "build", "a.frag", status=0) == []
    (result,) = sarif(project, "check", "nowhere", status=2)
    assert result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == "."


@pytest.mark.parametrize(("flags", "status"), [(["NOPE=1"], 2), (["--host", "three"], 3)])
def test_a_sarif_result_without_a_place_is_put_at_a_shader(project, flags, status):
    project.write({"a.frag": "void main() {}"})
    (result,) = sarif(project, "check", "a.frag", *flags, status=status)
    assert result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == "a.frag"


@pytest.mark.parametrize(("no_color", "is_coloured"), [("", True), ("1", False)])
def test_colour_on_a_terminal(project, faulty, no_color, is_coloured):
    ours, theirs = pty.openpty()
    with project.start("check", "s", stderr=theirs, env=os.environ | {"NO_COLOR": no_color}):
        os.close(theirs)
        first = os.read(ours, 4096)
    os.close(ours)
    assert first.startswith(b"\x1b[") == is_coloured


def test_a_pipe_gets_no_escapes_even_from_the_source(project):
    project.write({"a.frag": fragment("float a = missing; // \x1b[2J\x07")})
    said = project.run("check", "a.frag", status=1).stderr
    assert "missing; //" in said
    assert not set(said) & set("\x1b\x07")


@pytest.fixture
def run_hook(project, tmp_path):
    """Runs the shipped hook by pre-commit; only the installing of glslpack is left out."""
    hooks = (REPOSITORY / ".pre-commit-hooks.yaml").read_text()
    indented = hooks.replace("language: python", "language: system").replace("\n", "\n    ")
    project.write({".pre-commit-config.yaml": f"repos:\n- repo: local\n  hooks:\n    {indented}"})
    env = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    env["PATH"] = os.pathsep.join([os.path.dirname(sys.executable), env["PATH"]])
    env["PRE_COMMIT_HOME"] = str(tmp_path / "pre-commit")
    subprocess.run([need_program("git"), "init", "-q"], check=True, env=env)
    command = [sys.executable, "-m", "pre_commit", "run"]
    return lambda *files, hook="glslpack-check": subprocess.run(
        [*command, hook, "--files", *files], env=env, capture_output=True, text=True
    )


def test_the_pre_commit_hook_checks_a_changed_chunk(faulty, run_hook):
    done = run_hook(f"s/{AWKWARD}")
    assert done.returncode == 1
    assert "included from s/a.frag:4" in done.stdout


def test_the_pre_commit_hook_formats_shader_files(project, run_hook):
    project.write(dict.fromkeys(["a.frag", "b.rgen", "c.js"], "void main(){}"))
    run_hook("a.frag", "b.rgen", "c.js", hook="glslpack-format")
    texts = [project.read(name) for name in ("a.frag", "b.rgen", "c.js")]
    assert texts == ["void main() {}\n", "void main() {}\n", "void main(){}"]


def test_the_pre_commit_hook_checks_the_strings_of_the_projects_own_code(project, run_hook):
    shader = "precision highp float; void main() { gl_FragColor = oops; }"
    codes = {".py": f'a = "#version 100\\n{shader}"'}
    codes |= dict.fromkeys(SCRIPT_SUFFIXES, f"const a = `{shader}`;")
    codes |= dict.fromkeys(MARKUP_SUFFIXES, f"<script>const a = `{shader}`;</script>")
    own = {f"src/own{suffix}": code for suffix, code in codes.items()}
    foreign = [*(f"src/{folder}/a.js" for folder in FOREIGN_FOLDERS), "a.min.js", "a.d.ts"]
    project.write({**own, **dict.fromkeys(foreign, codes[".js"]), "plain.js": "let a;"})
    done = run_hook(*foreign, "plain.js")
    assert (done.returncode, "Passed" in done.stdout) == (0, True), done.stdout
    done = run_hook(*own)
    assert done.returncode == 1
    assert [name for name in own if f"{name}:1:" not in done.stdout] == []


@pytest.mark.parametrize("command", ["build", "check"])
@pytest.mark.parametrize("wrong", [["--nope"], ["--target", "nope"], ["-D"]])
def test_a_bad_flag_is_reported_in_the_format_asked_for(project, command, wrong):
    (found,) = json.loads(project.run(command, "--format", "json", *wrong, status=2).stdout)[
        "diagnostics"
    ]
    assert (found["code"], wrong[0] in found["message"]) == ("usage", True)
    log = json.loads(project.run(command, "--format=sarif", *wrong, status=2).stdout)
    assert log["runs"][0]["results"][0]["ruleId"] == "usage"
    assert "Error:" in project.run(command, *wrong, status=2).stderr
