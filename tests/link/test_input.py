"""Files as people save them, and files that are too much."""

import pytest

from support.project import fragment

CHUNK = "// 雲の濃さ\nfloat level() { return 0.5; }\n"
ENTRY = fragment('#include "雲.glsl"', "level()")


@pytest.mark.parametrize(
    "save",
    [
        lambda text: "\ufeff" + text,
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: text.rstrip("\n"),
    ],
    ids=["bom", "crlf", "cr", "no final newline"],
)
def test_the_result_is_that_of_the_clean_file(project, save):
    clean = project.bundle({"雲.glsl": CHUNK, "main.frag": ENTRY})
    assert project.bundle({"雲.glsl": save(CHUNK), "main.frag": save(ENTRY)}) == clean
    assert "// 雲の濃さ\n" in clean


@pytest.mark.parametrize("above", ["\n\n", "// Licence\n", "/* Licence\n */ ", "  "])
def test_the_version_moves_to_line_one(project, above):
    text = project.bundle({"main.frag": above + fragment()})
    assert text.startswith("#version 300 es\n")
    assert above.strip() in text


@pytest.mark.parametrize(("comment", "encoding"), [("// 表", "shift_jis"), ("// café", "latin-1")])
def test_a_comment_in_a_legacy_encoding_builds_with_a_warning(project, comment, encoding):
    chunk = f"{comment}\nfloat level() {{ return 0.5; }}\n".encode(encoding)
    project.write({"雲.glsl": chunk, "main.frag": ENTRY})
    (warning,) = project.diagnostics("build", "main.frag", status=0)
    assert (warning["code"], warning["file"]) == ("legacy-encoding", "雲.glsl")


@pytest.mark.parametrize(
    "data", [CHUNK.encode("utf-16"), b"\x89PNG\r\n\x1a\n\0", b"float caf\xe9;"]
)
def test_a_file_that_is_not_utf8_text_is_an_error(project, data):
    project.write({"雲.glsl": data, "main.frag": ENTRY})
    (error,) = project.diagnostics("build", "main.frag")
    assert (error["code"], error["file"]) == ("not-utf8", "雲.glsl")


def chain(levels, text):
    files = {f"{i}.glsl": text.format(next=f'#include "{i + 1}.glsl"') for i in range(levels)}
    return files | {f"{levels}.glsl": ""}


@pytest.mark.parametrize(
    ("chunks", "top"),
    [
        (chain(30, "{next}\n{next}\n"), 'void f() {\n#include "0.glsl"\n}'),
        (chain(30, "{next}\n{next}\n// " + "x" * 9999), 'void f() {\n#include "0.glsl"\n}'),
        (chain(200, "{next}\n"), '#include "0.glsl"'),
        ({"0.glsl": " " * (5 * 2**20)}, '#include "0.glsl"'),
        ({}, "".join(f"#define M{i} M{i + 1} M{i + 1}\n" for i in range(40)) + "M0"),
        ({}, "".join(f"#define M{i} M{i + 1}+M{i + 1}\n" for i in range(40)) + "#if M0\n#endif"),
        ({}, "#define F(x) x\nfloat deep = " + "F(" * 2000 + "1.0" + ")" * 2000 + ";"),
    ],
    ids=["doubling", "large bundle", "deep", "large file", "macros", "condition", "nested calls"],
)
def test_limits(project, chunks, top):
    project.write(chunks | {"main.frag": fragment(top)})
    assert [each["code"] for each in project.diagnostics("build", "main.frag")] == ["limit"]


@pytest.mark.parametrize("flags", [[], ["--minify"], ["--minify", "--no-validate"]])
@pytest.mark.parametrize(
    "value",
    ["(" * 5000 + "1.0" + ")" * 5000, "- " * 5000 + "1.0", "sin(" * 5000 + "1.0" + ")" * 5000],
    ids=["parentheses", "signs", "calls"],
)
def test_deep_nesting_gives_a_bundle_or_an_error_at_its_line(project, value, flags):
    project.write({"main.frag": fragment("", value)})
    process = project.start("build", "main.frag", *flags, stderr=-1, stdout=-1, text=True)
    messages = process.communicate(timeout=120)[1]
    assert process.returncode == 0 or (process.returncode, "main.frag:5" in messages) == (1, True)
    assert "Traceback" not in messages
