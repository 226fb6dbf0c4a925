"""For a long run, set GLSLPACK_PROGRAMS to the number of programs to generate."""

import os

import pytest

from support.fuzzing import wrong_seeds

COUNT = int(os.environ.get("GLSLPACK_PROGRAMS", "40"))


@pytest.mark.parametrize("first", range(0, COUNT, 20))
def test_generated_programs_draw_the_same_in_mesa_and_chromium(first, browser, tmp_path):
    assert list(wrong_seeds(range(first, first + 20), browser, tmp_path)) == []
