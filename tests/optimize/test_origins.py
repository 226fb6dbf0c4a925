"""Each token of an optimised bundle maps back to its place in the user's files."""

import pytest

from glslpack.options import Job, Options
from glslpack.pipeline import compile_jobs
from glslpack.source.resolver import IncludeResolver
from glslpack.syntax.tokens import TOKEN, blank_comments, is_name
from support.compiling import MODES, compile_all, text_of
from support.needs import need_program
from support.programs import program

CHUNK = """\
/*! licence */
#define HALF(x) ((x) * 0.5)
float unused() { return 1.0; } float wave(float phase) {
    return sin(phase) /* why */ + HALF(u_gain);
}
"""
ENTRY = """\
#version 300 es
precision highp float;
uniform float u_time, u_gain;
layout(location = 0) out vec4 color;
#include "wave.glsl"
float fog(in float depth) {
#if defined(USE_FOG)
    depth = exp( \\
        -depth * 2.50);
#endif
    return depth;
}
void main() {
    float height = wave(u_time);
    color = vec4(fog(height), cos(u_time), 0.0, 1.0);
}
"""


def mapped(bundle):
    """Each token of the output, with the text that it maps to and where that starts."""
    sources = {source.name: source for source in bundle.sources}
    found = []
    for offset, span in bundle.mappings():
        source = sources[span.file]
        start = source.line_index.offset(span.line, span.column)
        end = source.line_index.offset(span.end_line, span.end_column)
        token = TOKEN.match(bundle.text, offset)[0]
        found.append((token, source.text[start:end], f"{span.file}:{span.line}:{span.column}"))
    return found


@pytest.fixture
def build(tmp_path):
    def build(**options):
        (tmp_path / "wave.glsl").write_text(CHUNK)
        (tmp_path / "main.frag").write_text(ENTRY)
        job = Job("main.frag", str(tmp_path / "main.frag"), "", Options(**options))
        validator = need_program("glslangValidator")
        (shader,) = compile_jobs([job], IncludeResolver(str(tmp_path)), validator)
        assert shader.ok, shader.diagnostics
        return shader.bundle

    return build


def place(found):
    return [(token, text, where.rpartition("/")[2]) for token, text, where in found]


@pytest.mark.parametrize("options", [{}, {"shake": True}], ids=["plain", "shake"])
def test_unminified_tokens_map_to_themselves(build, options):
    found = place(mapped(build(**options)))
    assert all(token == text for token, text, _ in found)
    assert ("wave", "wave", "wave.glsl:3:38") in found


def test_inlined_code_maps_to_the_file_that_it_was_written_in(build):
    bundle = build(minify=True)
    found = place(mapped(bundle))
    assert "sin(u_time)" in bundle.text.partition("main")[2]
    at = found.index(("sin", "sin", "wave.glsl:4:12"))
    assert found[at + 2] == ("u_time", "u_time", "main.frag:14:25")
    assert ("cos", "cos", "main.frag:15:31") in found


def test_a_macros_argument_maps_to_itself_and_its_body_to_the_call(build):
    found = place(mapped(build(minify=True)))
    assert ("u_gain", "u_gain", "wave.glsl:4:40") in found
    assert (".5", "HALF(u_gain)", "wave.glsl:4:35") in found


def test_a_function_with_open_macros_maps_to_its_source(build):
    found = place(mapped(build(minify=True)))
    assert ("2.5", "2.50", "main.frag:9:18") in found
    assert ("ifdef", "#if defined(USE_FOG)", "main.frag:7:1") in found
    depths = [(token, where) for token, text, where in found if text == "depth" and is_name(token)]
    assert len({token for token, _ in depths}) == 1
    assert [where[10:] for _, where in depths] == ["6:20", "8:5", "9:10", "11:12"]


def test_locate_sees_through_minifying(build):
    bundle = build(minify=True)
    (main,) = bundle.unit.definers["main"]
    start = main.declaration.text.index("sin")
    inclusion, span = bundle.locate(main, (start, start + 3))
    assert inclusion.source.name.endswith("wave.glsl")
    assert span[1:] == (4, 12, 4, 15)


def test_a_number_that_gets_a_macro_maps_to_a_use():
    uses = "".join(f"o.x+=sin(o.y*.1234567+{n}.);" for n in range(9))
    source = f"#version 300 es\nprecision highp float;out vec4 o;void main(){{{uses}}}"
    found = mapped(compile_all([source], minify=True)[0].bundle)
    assert {text for token, text, _ in found if token in ("define", ".1234567")} == {".1234567"}


@pytest.mark.parametrize("mode", MODES)
def test_every_token_of_generated_programs_has_an_origin(mode):
    fragments = [each.flat for each in map(program, range(12)) if each.stage == "frag"]
    assert len(fragments) >= 6
    for shader in compile_all(fragments, **MODES[mode]):
        found = mapped(shader.bundle)
        assert [token for token, _, _ in found] == TOKEN.findall(blank_comments(text_of(shader)))
        assert all(text and text == text.strip() for _, text, _ in found)
        for token, text, _ in found:
            # What a macro's body brings maps to the macro's call.
            if token.startswith(("u_", "gl_")):
                assert text == token or (is_name(text) and text[0].isupper())
