"""Files as people save them, .editorconfig, and text that cannot be formatted."""

import random

import pytest

from glslpack import GlslpackError
from glslpack.format import FormatError, Indent, format_text, indent_for
from glslpack.format.proof import prove
from glslpack.hosts import user_hosts
from glslpack.source.encoding import decode, encode


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (b"", b""),
        (b" \n\n", b""),
        (b"\n\nint a;  \n\n\n\nint b;\t\n\n\n", b"int a;\n\nint b;\n"),
        (b"int a;", b"int a;\n"),
        (b"void f(){\r\na=1; \r\n}", b"void f() {\r\n    a = 1;\r\n}\r\n"),
        (b"void f(){\ra=1;\r}", b"void f() {\r    a = 1;\r}\r"),
        (b"int a=1;\r\nint b;\n/* c \r\n*/\n", b"int a = 1;\r\nint b;\n/* c\r\n*/\n"),
        (b"\xef\xbb\xbf#version 100\nint a=1;\n", b"\xef\xbb\xbf#version 100\nint a = 1;\n"),
        (b"int a=1;// caf\xe9\xa0\n", b"int a = 1; // caf\xe9\xa0\n"),
        (b"int a=1;// \xe2\x80\xa8\xc2\xa0\n", b"int a = 1; // \xe2\x80\xa8\xc2\xa0\n"),
        (b"// \x95\x5c\nvoid f(){\na;\n}\n", b"// \x95\x5c\nvoid f() {\n    a;\n}\n"),
        (b"#define A \\\r\n  1\r\nint a=A;\r\n", b"#define A \\\r\n  1\r\nint a = A;\r\n"),
        (b"// C:\\ \nint a=1;\n", b"// C:\\ \nint a = 1;\n"),
        (b"#define A \\\n\n\n\nint a;\n", b"#define A \\\n\n\nint a;\n"),
        (b"int a; // \\", b"int a; // \\"),
        (b"#define A \\", b"#define A \\"),
    ],
)
def test_saved_files(before, after):
    assert encode(format_text(decode(before))) == after
    assert encode(format_text(decode(after))) == after


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("int a;\nvoid f() {\n    if (a) {\n}\n", 2, "'{' is never closed"),
        ("void f() {\n}\n}\n", 3, "'}' closes nothing"),
        ("void f() {\n    g(1;\n}\n", 2, "'(' is never closed"),
        ("int a = 1);\n", 1, "')' closes nothing"),
        ("int a;\r\n/* open\r\n", 2, "comment is never closed"),
        ("int a;".encode("utf-16").decode("latin-1"), 1, "UTF-16"),
        ("int a;\n<<<<<<< HEAD\nint b;\n=======\n>>>>>>> x\n", 2, "merge conflict"),
        ("(" * 1000 + ")" * 1000, 1, "nested"),
        ("#if A\n" * 1000, 201, "nested"),
    ],
)
def test_refusals(text, line, cause):
    with pytest.raises(FormatError) as raised:
        format_text(text)
    assert raised.value.line == line
    assert cause in raised.value.cause


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("a - -b;\n", "a --b;\n"),
        ("#define F (x)\n", "#define F(x)\n"),
        ("a; // b  c\n", "a; // b c\n"),
        ("a /* b */ c;\n", "a c /* b */;\n"),
        ("// a\\ \nb;\n", "// a\\\nb;\n"),
        ("#define A \\\n\nb;\n", "#define A \\\nb;\n"),
        ("a;\n", "a;\nb;\n"),
    ],
)
def test_the_proof_sees_damage(before, after):
    with pytest.raises(FormatError):
        prove(before, after)


def test_any_text_is_formatted_or_refused():
    words = (
        '{ } ( ) [ ] ; , - ++ . = ? : 1 a if else case do \\ /* */ // " ${ {{ }} #if #else #endif'
    )
    parts, chance = [*words.split(), " ", "\t", "\n", "\n", "\r\n"], random.Random(1)
    for _ in range(2000):
        text = "".join(chance.choices(parts, k=chance.randrange(12)))
        try:
            assert "".join(format_text(text).split()) == "".join(text.split())
        except FormatError as error:
            assert "would change" not in error.cause, text


def test_the_texts_of_a_users_host_stay():
    hosts = user_hosts({"engine": {"searched_texts": ["vec4 tint=vec4(1);"]}})
    text = "void f() {\nvec4 tint=vec4(1);\na=1;\n}\n"
    assert format_text(text, hosts=hosts) == "void f() {\n    vec4 tint=vec4(1);\n    a = 1;\n}\n"


@pytest.mark.parametrize(
    ("settings", "indent"),
    [
        ("", Indent("    ", 4)),
        ("[*]\nindent_size = 2", Indent("  ", 2)),
        ("[*.{frag,vert}]\nindent_style = tab\ntab_width = 8", Indent("\t", 8)),
        ("[*.js]\nindent_size = 2", Indent("    ", 4)),
        ("[*]\nindent_size = unset", Indent("    ", 4)),
        ("[*]\nindent_size = 0", Indent("    ", 4)),
    ],
)
def test_editorconfig(tmp_path, settings, indent):
    (tmp_path / ".editorconfig").write_text(f"root = true\n{settings}\n")
    assert indent_for(str(tmp_path / "shaders" / "a.frag")) == indent


@pytest.mark.parametrize("data", [b"[*]\nnonsense\n", b"# caf\xe9\n"])
def test_a_broken_editorconfig_is_named(tmp_path, data):
    (tmp_path / ".editorconfig").write_bytes(data)
    with pytest.raises(GlslpackError, match="editorconfig"):
        indent_for(str(tmp_path / "a.frag"))


def test_tabs_indent_and_spaces_align():
    text = "void f() {\n  color = mix(a,\n              b);\n}\n"
    after = "void f() {\n\tcolor = mix(a,\n\t            b);\n}\n"
    assert format_text(text, Indent("\t")) == after


@pytest.mark.parametrize(
    "text",
    [
        "int k=3 %% 2;\nfloat a=%5.2f*%(b).3e;\n",
        "float a = {c[0]} * {:.3f} + {b!r};\n",
        "---VERTEX SHADER---\nvoid main() {}\n-- Blur.Fragment\nvoid main() {}\n",
        "uniform float u_time ;\n" + "float a = u_time ;\n" * 9,
    ],
)
def test_what_other_programs_read_stays(text):
    assert format_text(text) == text
