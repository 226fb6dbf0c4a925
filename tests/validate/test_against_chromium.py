"""glslpack and a real browser must give the same verdict, in both directions."""

import pytest

from support.edits import ported, real_shaders
from support.needs import REPOSITORY
from support.rule_cases import (
    SETTINGS,
    VALIDATORS,
    compile_sources,
    compile_texts,
    pair,
    read_cases,
    read_differences,
    read_pairs,
    shader,
    stated_code,
)


def disagreements(cases, verdicts, logs):
    assert any(logs) and not all(logs)
    return {
        case: log or "Chromium accepts it"
        for case, is_ok, log in zip(cases, verdicts, logs, strict=True)
        if is_ok == bool(log)
    }


def compare_sources(browser, names, sources, setting):
    """Where either validator differs from Chromium, by validator and name."""
    logs = browser.compile_errors(sources, setting.stage, setting.api)
    found = {}
    for validator in VALIDATORS:
        verdicts = [each.ok for each in compile_sources(sources, setting, validator)]
        found |= disagreements([(validator, name) for name in names], verdicts, logs)
    return found


def compare(browser, cases, setting):
    sources = [shader(case, setting.version, setting.stage) for case in cases]
    return compare_sources(browser, [case[:200] for case in cases], sources, setting)


@pytest.mark.parametrize("setting", SETTINGS, ids=str)
def test_rule_cases(project, browser, setting):
    cases = read_cases()
    sources = [shader(case, setting.version, setting.stage) for case in cases]
    logs = browser.compile_errors(sources, setting.stage, setting.api)
    expected = {
        case: log and (stated_code(cases[case], setting) or log)
        for case, log in zip(cases, logs, strict=True)
    }
    for validator in VALIDATORS:
        shaders = compile_sources(sources, setting, validator)
        codes = (next((d.code for d in each.diagnostics if d.is_error), None) for each in shaders)
        assert dict(zip(cases, codes, strict=True)) == expected, validator


@pytest.mark.parametrize("setting", SETTINGS[::2], ids=str)
def test_libraries(project, browser, setting):
    """A sample. benchmarks/browser_agreement.py compares all of both libraries."""
    sources = [ported(text, setting) for text in real_shaders(60, seed=str(setting))]
    assert compare_sources(browser, range(len(sources)), sources, setting) == {}


@pytest.fixture(scope="module")
def differences(browser):
    """The known differences that show in some setting."""
    found = (compare(browser, read_differences(), setting) for setting in SETTINGS)
    return {case for each in found for _, case in each}


@pytest.mark.xfail(strict=True, raises=AssertionError, reason="a known difference from Chromium")
@pytest.mark.parametrize("case", read_differences())
def test_known_differences(differences, case):
    """When one of these passes, move its line to cases/."""
    assert case not in differences


@pytest.mark.parametrize("setting", SETTINGS[:3:2], ids=str)
def test_numbers_inside_an_include_guard(project, browser, setting):
    numbers = "1. 1.f 1f 1e2F 1.lf 1.hf 1u 1l 1ul 1s 0x1f 0x1l 99999999999".split()
    cases = [f"¶#ifndef GUARD¶x = float({number});¶#endif" for number in numbers]
    assert compare(browser, cases, setting) == {}


def test_a_quoted_line_name_is_refused_in_the_source_and_not_in_the_bundle(project, browser):
    source = shader('#line 5 "name"¶ @ x = 1.;')
    (compiled,) = compile_texts([("a.frag", source)])
    logs = browser.compile_errors([source, compiled.bundle.text])
    assert (compiled.ok, bool(logs[0]), logs[1]) == (True, True, None)


def test_a_local_that_is_named_after_a_function_is_no_call(project, browser):
    hiding = (f"float f{i + 1}() {{ float f{i} = 2.; return f{i}; }}" for i in range(300))
    case = f"float f0() {{ return 1.; }} {''.join(hiding)} @ x = f300();"
    assert compare(browser, [case, chain(300)], SETTINGS[0]) == {}


def chain(length):
    calls = "".join(f"void f{i + 1}() {{ f{i}(); }}" for i in range(length))
    return f"void f0() {{}} {calls} @ f{length}();"


@pytest.mark.parametrize("setting", SETTINGS[::2], ids=str)
def test_each_limit_at_its_edge(project, browser, setting):
    edges = [
        (253, lambda n: "x = " + "+".join("u" * n) + ";"),
        (400, lambda n: "x = " + "+".join("u" * n) + ";"),
        (252, lambda n: "x = " + "sin(" * n + "u" + ")" * n + ";"),
        (252, lambda n: "{" * n + "x = u;" + "}" * n),
        (126, lambda n: "if (n == 0) x = u; else " * n + "x = 1.;"),
        (255, lambda n: "void f(" + ",".join(f"float a{i}" for i in range(n)) + ") {} @"),
        (254, chain),
        (256, lambda n: f"float {'a' * n};"),
        (1024, lambda n: f"float {'a' * n};"),
        (256, lambda n: f"#define {'a' * n}¶ @"),
        (1820, lambda n: f"mat3 a[{n}];"),
    ]
    cases = [make(limit + extra) for limit, make in edges for extra in (0, 1)]
    assert compare(browser, cases, setting) == {}


@pytest.mark.parametrize("validator", VALIDATORS)
@pytest.mark.parametrize("setting", SETTINGS[::2], ids=str)
def test_pairs(project, browser, setting, validator):
    cases = read_pairs()
    pairs = [pair(case, setting.version) for case in cases]
    named = [
        (f"pair{index}.{stage}", text)
        for index, texts in enumerate(pairs)
        for stage, text in zip(("vert", "frag"), texts, strict=True)
    ]
    shaders = compile_texts(named, setting.target, validator)
    verdicts = [a.ok and b.ok for a, b in zip(shaders[::2], shaders[1::2], strict=True)]
    assert disagreements(cases, verdicts, browser.link_errors(pairs, setting.api)) == {}


@pytest.mark.parametrize("flags", [[], ["--minify"]], ids=["plain", "minified"])
def test_the_bundles_of_shaders_compile_and_get_no_warning(project, browser, flags):
    shaders = REPOSITORY / "shaders"
    assert project.diagnostics("build", shaders, "-o", "out", "--strict", *flags, status=0) == []
    bundles = [path.read_text("utf-8") for path in (project.root / "out").glob("*.frag")]
    assert browser.compile_errors(bundles) == [None] * len(list(shaders.glob("*.frag")))
