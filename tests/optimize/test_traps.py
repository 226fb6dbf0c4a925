"""Each case of traps.txt draws the same after optimising, in Mesa and in Chromium."""

import functools
import re
from pathlib import Path

import pytest

from support.compiling import MODES, compile_all, text_of
from support.pictures import difference, draw, inject
from support.project import HEAD
from support.webgl import draw_in_browser


def read_traps():
    traps = {}
    for section in Path(__file__).with_name("traps.txt").read_text("utf-8").split("\n=== ")[1:]:
        name, _, text = section.partition("\n")
        injections = [
            dict(word.partition("=")[::2] for word in line.split())
            for line in re.findall(r"^inject:(.*)", text, re.MULTILINE)
        ]
        source = re.sub(r"^inject:.*\n", "", text, flags=re.MULTILINE)
        if not source.startswith("#version"):
            source = f"{HEAD}uniform float u_time;\nuniform sampler2D u_tex;\n{source}"
        traps[name] = source, injections
    return traps


TRAPS = read_traps()


@functools.cache
def built(mode):
    shaders = compile_all([source for source, _ in TRAPS.values()], **MODES[mode])
    return dict(zip(TRAPS, shaders, strict=True))


@pytest.mark.parametrize("name", TRAPS)
def test_draws_the_same(name):
    source, injections = TRAPS[name]
    usual = draw(source)
    assert usual.any()
    for mode in MODES:
        assert difference(draw(text_of(built(mode)[name])), usual) <= 1, mode
    for macros in injections:
        expected = draw(inject(source, **macros))
        assert difference(expected, usual) > 1, f"{macros} must show, or the case proves nothing"
        for mode in ("shake", "minify"):
            text = inject(text_of(built(mode)[name]), **macros)
            assert difference(draw(text), expected) <= 1, (mode, macros)


@pytest.mark.parametrize("name", [name for name in TRAPS if not name.startswith("desktop")])
def test_draws_the_same_in_chromium(name, browser):
    texts = [TRAPS[name][0], *(text_of(built(mode)[name]) for mode in ("minify", "frozen"))]
    expected, *pictures = draw_in_browser(browser, texts, 32, u_time=1.0)
    assert max(difference(each, expected) for each in pictures) <= 1
