"""A trigger only saves time: every shader gets the same diagnostics with and without them."""

import functools
from contextlib import nullcontext
from types import SimpleNamespace

import pytest

from glslpack.config.settings import Settings
from glslpack.semantics.checks import shader as checks
from glslpack.syntax import parser
from glslpack.syntax.memos import forget_code
from glslpack.validate import glslang
from glslpack.validate.validator import validate
from support.corpora import gl_transitions, lygia_entries
from support.edits import ported
from support.needs import need_package
from support.project import fragment
from support.rule_cases import (
    SETTINGS,
    Setting,
    compile_texts,
    find_glslang,
    read_cases,
    read_differences,
    shader,
)

EVERY_ITEM = SimpleNamespace(items=lambda unit, items: items)


def remember_glslang(monkeypatch):
    """Has glslang run once for a batch. It knows nothing of triggers, so it would say the same."""
    real = glslang.Run

    @functools.cache
    def messages(program, *inputs, **options):
        with real(program, list(inputs), **options) as running:
            return running.messages()

    def start(program, inputs, **options):
        return nullcontext(SimpleNamespace(messages=lambda: messages(program, *inputs, **options)))

    monkeypatch.setattr(glslang, "Run", start)


def compare(monkeypatch, sources, stage, target, folder="."):
    """Links once and validates twice. Asserts equal diagnostics, and returns their codes."""
    named = [(f"case{index}.{stage}", text) for index, text in enumerate(sources)]
    linked = [each for each in compile_texts(named, target, None, folder) if each.can_be_validated]
    units, resolver = [each.compiled for each in linked], Settings(paths=()).new_resolver()
    program = find_glslang()
    remember_glslang(monkeypatch)
    triggered = validate(units, program, resolver, None)
    monkeypatch.setattr(checks, "triggers_for", lambda profile: EVERY_ITEM)
    untriggered = validate(units, program, resolver, None)
    for each, first, second in zip(linked, triggered, untriggered, strict=True):
        assert first.diagnostics == second.diagnostics, each.job.text
    return {diagnostic.code for found in triggered for diagnostic in found.diagnostics}


@pytest.mark.parametrize("setting", SETTINGS, ids=str)
def test_rule_cases(project, monkeypatch, setting):
    cases = [*read_cases(), *read_differences()]
    sources = [shader(case, setting.version, setting.stage) for case in cases]
    assert len(compare(monkeypatch, sources, setting.stage, setting.target)) > 20


@pytest.mark.parametrize("stage", ["frag", "vert"])
@pytest.mark.parametrize(("version", "code"), [(300, "mediump-float-hash"), (100, "loop-form")])
def test_libraries(monkeypatch, stage, version, code):
    """All of LYGIA and gl-transitions, at the precision that makes the warnings fire."""
    texts = [*lygia_entries().values(), *(source for source, _ in gl_transitions().values())]
    sources = [
        ported(text, Setting("webgl2", version, stage)).replace("highp", "mediump")
        for text in texts
    ]
    folder = need_package("lygia").parents[1]
    assert code in compare(monkeypatch, sources, stage, "webgl2", folder)


@pytest.mark.parametrize(("version", "target"), [("330", "gl"), ("310 es", "gles")])
def test_other_targets(project, monkeypatch, version, target):
    cases = [case for case in read_cases() if "@" in case and "#" not in case]
    sources = [shader(case).replace("300 es", version) for case in cases]
    assert "recursion" in compare(monkeypatch, sources, "frag", target)


def test_beside_glslang_ordinary_code_is_not_parsed(project, monkeypatch):
    top = """
        layout(std140) uniform Light { vec3 tint; } light; uniform float weights[4];
        float sum(vec2 p) { float s = 0.; for (int i = 0; i < 4; i++) s += weights[i]; return s; }
        float pick(float a, float b) { return a > b ? a + b : -b; }
    """
    forget_code()
    monkeypatch.setattr(parser, "parse_tokens", lambda tokens: pytest.fail(" ".join(tokens)))
    (found,) = compile_texts([("a.frag", fragment(top, "pick(sum(light.tint.xy), 1.)"))])
    assert found.diagnostics == ()


ARGUMENTS = (
    "p", "p.x", "p.yx", "p.xxy", "-p", "(p)", "2. * p", "1.", "k", "vec2(1)", "vec3(p, 1)",
    "vec3(p, 1).xy", "(vec3(p, 1) + 1.).xy", "vec3(p, 1)[0]", "float(k) * p", "length(p)",
    "p.x > 0. ? p : p", "mat2(1) * p", "vec2(1).x / 2.", "(p.x, p)",
)  # fmt: skip


@pytest.mark.parametrize(("version", "target"), [(100, "webgl1"), (300, "webgl2")])
def test_calls_of_a_functions_own_name(project, monkeypatch, version, target):
    types = ("float", "vec2", "vec3")
    overloads = {t: f"float f({t} a, vec2 b) {{ return 1.; }}" for t in types}
    cases = [
        " ".join(text for other, text in overloads.items() if other != own)
        + f" uniform float k; float f({own} a, vec2 {name}) {{"
        + f" {{ {local} return f({given}, vec2(1)); }} }} @"
        for own in types
        for name, local in (("p", ""), ("p", "vec3 p;"), ("q", "vec2 p;"))
        for given in (*ARGUMENTS, "a", "a * 2.")
    ]
    # In ES 1.00, this is no constructor.
    cases.append("vec2 uint(float a) { return vec2(a); } float f(vec2 p) { return f(uint(1.)); } @")
    sources = [shader(case, version) for case in cases]
    assert "recursion" in compare(monkeypatch, sources, "frag", target)


@pytest.mark.parametrize(
    "top",
    [
        "float f(vec3 p) { return p.z; } float f(vec2 p) { return f(vec3(p, 1.)); }",
        "float f(float p) { return p; } vec2 f(vec2 p) { return vec2(f(p.x), f(2. * p.y)); }",
        "const highp uint MASK = 0x7fu; float to2s(float a) { return a; }",
        "precision highp sampler3D; uniform bool receiveShadow;",
    ],
)
def test_nor_are_overloads_and_the_prefixes_of_hosts(project, monkeypatch, top):
    forget_code()
    monkeypatch.setattr(parser, "parse_tokens", lambda tokens: pytest.fail(" ".join(tokens)))
    (found,) = compile_texts([("a.frag", fragment(top))])
    assert found.diagnostics == ()
