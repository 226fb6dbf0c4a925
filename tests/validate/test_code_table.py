"""docs/diagnostics.md has an entry for exactly the codes that the source can report."""

import re

import pytest

from glslpack.diagnostics import (
    LINT_CODES,
    OPTIONAL_LINTS,
    WARNING_CODES,
    Code,
    Diagnostic,
    exit_status,
)
from glslpack.manual import diagnostic_entries
from support.needs import need_program

GAPS = ["skipped", "checked-in-part", "not-checked", "not-linked"]
ENTRIES = [(code, text) for code, text in diagnostic_entries().items() if code not in GAPS]
EXAMPLES = [
    (code, example)
    for code, text in ENTRIES
    for example in re.findall(r"```glsl\n(.*?)```", text, re.DOTALL)
]

UNIFORMS = "precision highp float; uniform float t; uniform sampler2D image;"
HEADS = {
    "100": f"{UNIFORMS} varying vec2 uv;\n#define color gl_FragColor\n",
    "300 es": f"#version 300 es\n{UNIFORMS} in vec2 uv; out vec4 color;\n",
    "330": f"#version 330\n{UNIFORMS} in vec2 uv; out vec4 color;\n",
}
GLOBAL_CODE = re.compile(r"#|(uniform|out|layout)\b|\w+ \w+\(")


def whole_shader(code, example):
    """The example, with the declarations and the `main` that the manual leaves out."""
    if "#version" in re.sub("//.*", "", example):
        return example
    is_es100 = example.startswith(("// ES 1.00", "varying"))
    head = HEADS["330" if code in LINT_CODES else "100" if is_es100 else "300 es"]
    if " main()" in example:
        return head + example
    top, body = (example, "") if GLOBAL_CODE.match(example) else ("", example)
    return f"{head}{top}void main() {{ color = vec4(uv, t, 1.0);\n{body}}}\n"


def reported_codes(project, code, example, status):
    project.write({"a.frag": whole_shader(code, example)})
    select = ("--select", code) if code in OPTIONAL_LINTS else ()
    return {
        found["code"] for found in project.diagnostics("check", "a.frag", *select, status=status)
    }


def test_each_code_and_each_kind_of_gap_has_an_entry():
    assert sorted(diagnostic_entries()) == sorted([*Code, *GAPS])


def test_each_entry_starts_with_its_severity_and_any_unusual_exit_status():
    for code, text in ENTRIES:
        severity = "warning" if code in WARNING_CODES else "error"
        status = exit_status([Diagnostic(severity, code, "")])
        remark = f", with exit status {status}" if status > 1 else ""
        remark += f", with `--select {code}`" if code in OPTIONAL_LINTS else ""
        assert text.startswith(f"{severity.title()}{remark}. "), code


def test_no_entry_has_a_table_which_a_terminal_would_not_lay_out():
    assert [code for code, text in ENTRIES if "\n|" in text] == []


def test_each_lint_has_a_wrong_and_a_right_example():
    assert [code for code, example in EXAMPLES if "// Right" in example] == list(LINT_CODES)


@pytest.mark.parametrize(("code", "example"), EXAMPLES, ids=[code for code, _ in EXAMPLES])
def test_an_example_gives_its_code_and_no_other(project, code, example):
    if code in LINT_CODES:
        need_program("glslangValidator")
    wrong, _, right = example.removeprefix("// Wrong\n").partition("// Right\n")
    assert reported_codes(project, code, wrong, int(code not in WARNING_CODES)) == {code}
    if right:
        assert reported_codes(project, code, right, 0) == set()
