import errno
import os

import pytest

from support.project import fragment

VERTEX = "#version 300 es\nvoid main() { gl_Position = vec4(0.0); }\n"


def test_stage_suffixes_in_any_letter_case(project):
    fragments = ["a.frag", "b.fs", "c.fsh", "d.FRAG", "e.frag.glsl", "f.Fs.GLSL", "深い/雲 1.frag"]
    vertices = ["g.vert", "h.vs", "i.VSH", "j.vert.glsl"]
    others = {
        "k.comp": "layout(local_size_x = 1) in;",
        "l.geom": "layout(points) in; layout(points, max_vertices = 1) out;",
        "m.tesc": "layout(vertices = 3) out;",
        "n.tese": "layout(triangles) in;",
    }
    files = dict.fromkeys(fragments, fragment()) | dict.fromkeys(vertices, VERTEX)
    files |= {name: f"#version 430\n{top}\nvoid main() {{}}\n" for name, top in others.items()}
    project.write({f"shaders/{name}": text for name, text in files.items()})
    project.write({"shaders/notes.txt": "void main() {}"})
    project.run("build")
    assert project.files().keys() == files.keys()


def test_glsl_file_is_an_entry_if_it_has_a_main_and_nothing_includes_it(project):
    project.write(
        {
            "alone.glsl": fragment(),
            "commented.glsl": "// void main() {}\nfloat f() { return 1.0; }\n",
            "body.glsl": fragment(),
            "wrapper.frag": '#include "body.glsl"\n#include "helper.frag"\n',
            "helper.frag": "float g() { return 1.0; }\n",
        }
    )
    project.run("build")
    assert list(project.files()) == ["alone.glsl", "wrapper.frag"]


def test_stage_file_without_main_is_an_error(project):
    project.write({"a.frag": "float f() { return 1.0; }\n"})
    assert "missing-main" in [each["code"] for each in project.diagnostics("build")]


def faults(project, *arguments):
    return [(each["code"], each["file"]) for each in project.diagnostics(*arguments)]


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-be", "utf-32"])
def test_glsl_entry_in_another_encoding_is_an_error_and_an_unused_chunk_is_not(project, encoding):
    project.write({"a.frag": fragment(), "e.glsl": fragment().encode(encoding)})
    project.write({"chunk.glsl": "float f;".encode(encoding), "empty.glsl": ""})
    assert faults(project, "check", ".") == [("not-utf8", "e.glsl")]


@pytest.mark.parametrize("name", ["z.frag", "z.glsl"])
def test_broken_link_is_an_error(project, name):
    project.write({"a.frag": fragment()})
    for link in (name, ".#a.frag"):
        (project.root / link).symlink_to("nowhere")
    assert faults(project, "build", ".") == [("unreadable", name)]


def test_unreadable_folder_is_an_error_where_entries_are_sought(project, monkeypatch):
    def scandir(path):
        # Permissions would not stop root.
        if os.path.basename(str(path)) == "locked":
            raise PermissionError(errno.EACCES, "Permission denied", path)
        return real(path)

    real = os.scandir
    project.write({"s/a.frag": fragment(), "s/locked/b.frag": fragment()})
    project.write({"t/a.frag": fragment('#include "f.glsl"'), "t/f.glsl": "float f;"})
    with monkeypatch.context() as patch:
        patch.setattr(os, "scandir", scandir)
        assert faults(project, "check", "s") == [("unreadable", "s/locked")]
        project.run("check", "s/*.frag", "t/f.glsl")


def test_outputs_packages_and_hidden_folders_are_never_scanned(project):
    broken = ["node_modules/x/a.frag", ".git/a.frag", "out/old.frag", "env/lib/a.frag", ".#a.frag"]
    project.write(dict.fromkeys(broken, "broken") | {"a.frag": fragment(), "env/pyvenv.cfg": ""})
    for _ in range(2):
        project.run("build", ".", "-o", "out")
    project.run("build", ".", "-o", "other")
    assert list(project.files("out")) == ["a.frag", "old.frag"]
    assert list(project.files("other")) == ["a.frag"]


@pytest.mark.parametrize(
    ("path", "outputs"),
    [
        ("src", ["a.frag", "post/b.frag", "post/c.vert"]),
        ("src/post/", ["b.frag", "c.vert"]),
        ("src/post/b.frag", ["b.frag"]),
        ("src/*.frag", ["a.frag"]),
        ("src/**/*.frag", ["a.frag", "post/b.frag"]),
    ],
)
def test_output_names(project, path, outputs):
    project.write(
        {"src/a.frag": fragment(), "src/post/b.frag": fragment(), "src/post/c.vert": VERTEX}
    )
    project.run("build", path)
    assert list(project.files()) == outputs


@pytest.mark.parametrize("named", ["s/a.frag", "s/a.vert", "s/in.glsl"])
def test_check_of_one_file_links_the_pair_that_it_is_part_of(project, named):
    project.write({"s/a.frag": fragment('#include "in.glsl"', "at.x"), "s/in.glsl": "in vec2 at;"})
    project.write({"s/a.vert": VERTEX, "s/b.vert": "void main() { broken }"})
    assert [each["entry"] for each in project.diagnostics("check", named)] == ["s/a.frag"]


def test_wrong_path_has_a_close_match(sky):
    assert "did you mean shaders/sky.frag?" in sky.run("build", "shaders/sky.farg", status=2).stderr


def test_nothing_to_build(project):
    assert "no shaders found" in project.run("build", status=2).stderr
    assert project.state() == {}


def test_a_file_that_only_includes_a_main_is_an_entry(project):
    project.write(
        {
            "common/vertex.glsl": VERTEX.replace("0.0", "oops"),
            "fog/vertex.glsl": '#include "../common/vertex.glsl"\n',
            "ok.frag": fragment(),
        }
    )
    (found,) = project.diagnostics("check", ".")
    assert (found["entry"], found["file"]) == ("fog/vertex.glsl", "common/vertex.glsl")
