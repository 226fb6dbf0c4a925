"""Hints are data: the symbol, the related places, and a fix that mends the shader."""

import pytest

from support.project import fragment


def text_at(project, span):
    line = (project.root / span["file"]).read_text("utf-8").split("\n")[span["line"] - 1]
    return line[span["column"] - 1 : span["end_column"] - 1]


@pytest.mark.parametrize(
    ("chunk", "use"),
    [
        ("// wave\n#define A 1.\nfloat wave() { return A; }", "return wave();"),
        ("const float a = 1.,\n  wave = 2.;", "return wave;"),
        ("#define wave 2.", "return wave;"),
        ("struct wave { float a; };", "wave w; return w.a;"),
    ],
)
def test_the_fix_includes_the_chunk_that_defines_a_name(project, chunk, use):
    entry = fragment(f"// Says what f is.\nfloat f() {{\n  {use}\n}}")
    project.write({"a.frag": entry, "lib/w.glsl": chunk})
    (found,) = project.diagnostics("check", "a.frag")
    (related,) = found["related"]
    assert (found["code"], found["symbol"]) == ("undeclared", "wave")
    assert (related["label"], related["file"]) == ("defined", "lib/w.glsl")
    assert text_at(project, related) == text_at(project, found) == "wave"
    lines, fix = entry.splitlines(keepends=True), found["fix"]
    assert lines[fix["span"]["line"] - 1] == "// Says what f is.\n"
    lines.insert(fix["span"]["line"] - 1, fix["text"])
    project.write({"a.frag": "".join(lines)})
    project.run("check", "a.frag")


@pytest.mark.parametrize(
    ("code", "label", "line"),
    [
        ("float k;\nfloat k;", "first defined", 3),
        ("float f() { return k; }\nfloat k;", "defined later", 4),
    ],
)
def test_the_other_place_is_related(project, code, label, line):
    project.write({"a.frag": f"#version 300 es\nprecision highp float;\n{code}\nvoid main() {{}}"})
    (found,) = project.diagnostics("check", "a.frag")
    (related,) = found["related"]
    assert (found["symbol"], related["label"], related["line"]) == ("k", label, line)
    assert text_at(project, related) == "k"


def test_a_member_of_the_same_name_is_not_marked(project):
    project.write({"a.frag": fragment("float f(vec2 v) { return v.x + x; }")})
    (found,) = project.diagnostics("check", "a.frag")
    assert found["source_line"][found["column"] - 3 :] == "+ x; }"
