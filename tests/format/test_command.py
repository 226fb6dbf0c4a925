"""`glslpack format`: which files it takes, and what it writes, prints and refuses."""

import os
import subprocess

import pytest

from support.needs import need_program
from support.project import fragment

UNTIDY, TIDY = "float f(){\nreturn 1.;}", "float f() {\n    return 1.; }\n"
ENTRY = "void main() {}\n"


def changed(project, *arguments, status=0):
    """Runs the command, and returns the names of the files that it has changed."""
    before = project.files(".")
    project.run("format", *arguments, status=status)
    return sorted(name for name, data in project.files(".").items() if data != before[name])


def test_a_search_takes_entries_and_chunks_that_are_the_users(project):
    own = ["a.frag", "parts/b.glsl", "parts/c.inc"]
    others = ["node_modules/x/a.glsl", "dist/a.frag", "lib/a.glsl", "lib/LICENSE", "old/a.glsl"]
    project.write(dict.fromkeys([*own, *others, "a.h", "unused.inc", "a.c"], UNTIDY))
    project.write({"a.fs": "module A\nlet f x =\n  x+1\n"})
    project.write({"a.frag": '#include "parts/c.inc"\n#include "a.h"\nvoid main(){}'})
    project.write({"mesh.vert": "# x y z\n1.0  -2.0  3.5\n"})
    assert changed(project, "--exclude", "old") == own
    assert project.read("parts/b.glsl") == TIDY
    assert "Skipped lib: it is a library" in project.run("format").stderr
    assert changed(project, "lib") == ["lib/a.glsl"]


def test_the_configs_entries_bring_their_chunks(project):
    project.write({"glslpack.toml": 'entries = ["src/*.frag"]', "b.glsl": UNTIDY, "c.glsl": UNTIDY})
    project.write({"src/a.frag": '#include "../b.glsl"\n' + ENTRY})
    assert changed(project, "src/a.frag") == []
    assert changed(project) == ["b.glsl"]


def test_named_files_that_are_not_for_it_are_skipped_and_named(project):
    project.write({"shaders/a.frag": fragment(UNTIDY), "README.md": UNTIDY, "old.glsl": UNTIDY})
    project.write({"glslpack.toml": 'exclude = ["old.glsl"]'})
    project.run("build")
    names = ["README.md", "old.glsl", "dist/a.frag"]
    assert changed(project, *names) == []
    said = project.run("format", *names).stderr
    assert [name for name in names if f"Skipped {name}: " not in said] == []


def test_check_and_diff_write_nothing(project):
    project.write({"a.glsl": TIDY + UNTIDY.replace("f(", "g("), "b.glsl": TIDY})
    before = project.state()
    (error,) = project.diagnostics("format", "--check")
    assert (error["code"], error["file"], error["line"]) == ("not-formatted", "a.glsl", 3)
    patch = project.run("format", "--diff", status=1).stdout_bytes
    assert project.state() == before
    subprocess.run([need_program("git"), "apply"], input=patch, check=True)
    assert project.run("format", "--check").stderr == "No change to 2 files\n"


def test_stdin_goes_to_stdout_with_the_folders_indent(project):
    project.write({".editorconfig": "root = true\n[*.glsl]\nindent_style = tab\n"})
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    for text, status, wanted in [(UNTIDY, 0, TIDY.replace("    ", "\t")), ("{", 1, "")]:
        with project.start("format", "-", **pipes) as process:
            assert process.communicate(text.encode())[0] == wanted.encode()
        assert process.returncode == status


def test_a_file_that_cannot_be_formatted_is_named_and_the_others_are_written(project):
    project.write({"a.glsl": "\nvoid f(){", "b.glsl": UNTIDY, "c.glsl": UNTIDY.encode("utf-16")})
    errors = project.diagnostics("format")
    assert [(e["code"], e["file"], e["line"]) for e in errors] == [
        ("cannot-format", "a.glsl", 2),
        ("cannot-format", "c.glsl", 1),
    ]
    assert (project.read("a.glsl"), project.read("b.glsl")) == ("\nvoid f(){", TIDY)


def test_links_and_permissions_stay_and_tidy_files_are_not_touched(project):
    project.write({"real/a.glsl": UNTIDY, "b.glsl": TIDY})
    (project.root / "real/a.glsl").chmod(0o640)
    (project.root / "a.glsl").symlink_to("real/a.glsl")
    stamp = os.stat("b.glsl").st_mtime_ns
    assert project.run("format").stderr == "Formatted 1 of 2 files\n"
    assert (os.path.islink("a.glsl"), os.stat("a.glsl").st_mode & 0o777) == (True, 0o640)
    assert os.stat("b.glsl").st_mtime_ns == stamp


def test_many_files_are_shared_among_processes(project):
    project.write({f"{index}.glsl": UNTIDY for index in range(250)} | {"bad.glsl": "}"})
    with project.start("format", stderr=subprocess.PIPE, text=True) as process:
        assert process.stderr.read().endswith("Formatted 250 of 250 files; 1 other file refused\n")
    assert project.read("249.glsl") == TIDY


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["gone.frag"], "no such file or folder"),
        (["a.js"], "add --strings"),
        ([], "no shaders found"),
        (["-", "a.js"], "takes one shader"),
    ],
)
def test_wrong_usage(project, arguments, said):
    project.write({"a.js": "let a;"})
    assert said in project.run("format", *arguments, status=2).stderr


@pytest.mark.parametrize("locked", ["locked", "a.glsl"])
def test_a_read_only_file_or_folder_does_not_stop_the_others(project, monkeypatch, locked):
    project.write({"locked/a.glsl": UNTIDY, "z.glsl": UNTIDY})
    # Root may write anything, whatever the permissions.
    monkeypatch.setattr(os, "access", lambda path, _: os.path.basename(path) != locked)
    (error,) = project.diagnostics("format")
    assert (error["code"], "read-only" in error["message"]) == ("cannot-format", True)
    assert (project.read("locked/a.glsl"), project.read("z.glsl")) == (UNTIDY, TIDY)
