"""Real shaders draw the same after optimising. benchmarks/size.py covers every LYGIA entry."""

import pytest

from support.compiling import MODES, compile_all, text_of
from support.corpora import RAYMARCH, gl_transitions, lygia_entries, lygia_entry
from support.pictures import difference, draw, inject

SHARDS = 4


def check(cases, modes, browser):
    """Returns how many of the cases were valid."""
    plain = compile_all([source for source, _ in cases.values()])
    valid = {name: each.bundle.text for name, each in zip(cases, plain, strict=True) if each.ok}
    expected = {name: draw(text, **cases[name][1]) for name, text in valid.items()}
    for mode in modes:
        texts = [text_of(each) for each in compile_all(valid.values(), **MODES[mode])]
        for name, text, log in zip(valid, texts, browser.compile_errors(texts), strict=True):
            assert log is None, (name, mode)
            assert difference(draw(text, **cases[name][1]), expected[name]) <= 1, (name, mode)
    return len(valid)


@pytest.mark.parametrize("shard", range(SHARDS))
def test_gl_transitions(shard, browser):
    cases = {
        name: (source, {**uniforms, "progress": 0.4, "ratio": 1.0})
        for name, (source, uniforms) in list(gl_transitions().items())[shard::SHARDS]
        # Mesa refuses a function of this name, which Chromium accepts.
        if "vec4 texture(" not in source
    }
    assert check(cases, ["frozen"], browser) > 20


@pytest.mark.parametrize("shard", range(SHARDS))
def test_lygia(shard, browser):
    chosen = list(lygia_entries().items())[shard :: 5 * SHARDS]
    assert check({name: (source, {}) for name, source in chosen}, MODES, browser) > 12


@pytest.mark.parametrize(
    ("source", "macros"),
    [
        (
            lygia_entry("lygia/generative/fbm.glsl", "vec4(fbm(st * 3.0))"),
            {"FBM_OCTAVES": "2", "FBM_NOISE_FNC(P)": "snoise(P * 4.0)"},
        ),
        (lygia_entry("lygia/generative/random.glsl", "random4(st)"), {"RANDOM_HIGHER_RANGE": ""}),
        (
            lygia_entry("lygia/color/space/gamma2linear.glsl", "gamma2linear(st.xyxy)"),
            {"TARGET_MOBILE": ""},
        ),
        (
            lygia_entry("lygia/filter/boxBlur.glsl", "boxBlur(u_tex0, st, vec2(0.05), 3)"),
            {"BOXBLUR_2D": "", "SAMPLER_FNC(T, P)": "texture(T, P).gbra"},
        ),
        (RAYMARCH, {"RAYMARCH_MULTISAMPLE": "2", "RAYMARCH_BACKGROUND": "vec3(0.5)"}),
    ],
    ids=["fbm", "random", "gamma", "blur", "raymarch"],
)
def test_lygia_options_injected_after_the_build(source, macros, browser):
    plain = text_of(compile_all([source])[0])
    expected = draw(inject(plain, **macros))
    assert difference(expected, draw(plain)) > 1
    for mode in ("shake", "minify"):
        text = inject(text_of(compile_all([source], **MODES[mode])[0]), **macros)
        assert difference(draw(text), expected) <= 1
        assert browser.compile_errors([text]) == [None]


def test_the_raymarch_scene(browser):
    assert check({"scene": (RAYMARCH, {})}, MODES, browser) == 1
