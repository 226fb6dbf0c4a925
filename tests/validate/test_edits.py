"""After one small edit in a real shader, glslpack and Chromium still give the same verdict."""

import random

import pytest

from support.edits import disagreements, make_edit, real_shaders, sound_shaders
from support.rule_cases import SETTINGS, VALIDATORS

EDITS = 120


@pytest.fixture(scope="module")
def shaders():
    return real_shaders(12)


@pytest.mark.parametrize("validator", VALIDATORS)
@pytest.mark.parametrize("setting", SETTINGS[:4], ids=str)
def test_small_edits(project, browser, shaders, setting, validator):
    sound, choose = sound_shaders(browser, shaders, setting), random.Random(f"{setting}{validator}")
    assert len(sound) >= 12
    edits = [make_edit(choose.choice(sound), choose) for _ in range(EDITS)]
    found, accepted = disagreements(browser, edits, setting, validator)
    assert [str(each) for each in found] == []
    assert EDITS / 20 < accepted < EDITS / 2
