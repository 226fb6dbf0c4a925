"""Formatting a range of lines, edits, and GLSL in strings."""

import pytest

from glslpack.format import TextEdit, format_edits, format_text

TEXT = "\ufeffvoid f(){\r\na=1;\r\n\r\n\r\nb = 2;\r\n}"


def test_a_range_is_indented_by_what_is_above_it():
    assert format_edits(TEXT, lines=range(2, 3)) == [TextEdit(12, 14, "    a = ")]


def test_a_sought_text_may_span_lines():
    text = "void f(){\na=1;\n\n\nb=2;\nc=3;\n}\n"
    wanted = "void f() {\na=1;\n\n\nb=2;\n    c = 3;\n}\n"
    assert format_text(text, sought=["1;\n\n\nb="]) == wanted


def test_edits_are_small_and_give_the_formatted_text():
    edits, text = format_edits(TEXT), TEXT
    for start, end, new in reversed(edits):
        text = text[:start] + new + text[end:]
    assert text == format_text(TEXT)
    assert edits[0] == TextEdit(9, 9, " ")
    assert format_edits(text) == []
    assert format_edits(TEXT, lines=[4]) == [TextEdit(20, 22, "")]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("a=1;", "a=1;"),
        ("\n  void f(){\n  a=1;\n\n\n  }\n ", "\n  void f() {\n      a = 1;\n\n  }\n "),
        ("\n\t\tvoid f(){\n\t\ta=1;\n\t\t}\n\t", "\n\t\tvoid f() {\n\t\t\ta = 1;\n\t\t}\n\t"),
        ("#version 300 es\n  int a=1;\n", "#version 300 es\n  int a = 1;\n"),
        ("\n#ifdef A\n  int a=1;\n#endif\n", "\n#ifdef A\n  int a = 1;\n#endif\n"),
        ("void f(){\n   a=1;\n  } ", "void f(){\n      a = 1;\n  } "),
        ("\n  {\n  #if A\n  a;\n  #endif\n  }\n", "\n  {\n  #if A\n      a;\n  #endif\n  }\n"),
        ("void f(){\n   a=1; }", "void f(){\n   a = 1; }"),
        ("g(a,\n         b);\n", "g(a,\n         b);\n"),
        ("\\\n  void f(){\n  a=1;\n  }\n", "\\\n  void f(){\n      a = 1;\n  }\n"),
        ("\n  a=${f({\n\n\n x:1 })};\n  b=1;\n", "\n  a = ${f({\n\n\n x:1 })};\n  b = 1;\n"),
    ],
)
def test_strings(before, after):
    assert format_text(before, is_string=True) == after
    assert format_text(after, is_string=True) == after
