"""A shader that goes through glslpack's own API is still checked in its program."""

import pytest

from support.needs import need_program
from support.strings import checked

VERTEX = (
    "#version 330\nin vec2 a; out vec2 v;\nvoid main() { v = a; gl_Position = vec4(a, 0, 1); }\n"
)
FRAGMENT = (
    '#version 330\n#include "tint.glsl"\nin TYPE v; out vec4 color;\n'
    "void main() { color = TINT * v.x * STEPS; }\n"
)


def app(call):
    return (
        f'import glslpack\nfrom glslpack import bundle\nA = """{VERTEX}"""\n{call}\n'
        "ctx.program(vertex_shader=A, fragment_shader=made.text)\n"
    )


@pytest.mark.parametrize(("type", "codes"), [("vec2", []), ("vec3", ["link"])])
@pytest.mark.parametrize("is_file", [False, True])
def test_it_is_linked_with_its_partner(project, is_file, type, codes):
    need_program("glslangValidator")
    text = FRAGMENT.replace("TYPE", type).replace("void", "const int STEPS = 1;\nvoid")
    call = 'bundle("b.frag"' if is_file else f'glslpack.bundle_text("""{text}"""'
    project.write({"b.frag": text} if is_file else {})
    project.write({"tint.glsl": "const vec4 TINT = vec4(1);\n"})
    project.write({"app.py": app(f'made = {call}, {{"STEPS": 2}})')})
    report = checked(project)
    assert [error.split()[1] for error in report["errors"]] == codes
    assert "not_linked" not in report


@pytest.mark.parametrize(
    ("folder", "arguments"), [("", '{"STEPS": 2}'), ("lib/", '{"STEPS": 2}, include_dirs=["lib"]')]
)
def test_what_the_call_may_supply_is_no_error(project, folder, arguments):
    need_program("glslangValidator")
    call = f'made = glslpack.bundle_text("""{FRAGMENT.replace("TYPE", "vec2")}""", {arguments})'
    project.write({"app.py": app(call), f"{folder}tint.glsl": "const vec4 TINT = vec4(1);\n"})
    assert checked(project)["errors"] == []
