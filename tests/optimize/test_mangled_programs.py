"""The generated programs under --mangle. For a long run, set GLSLPACK_PROGRAMS."""

import os

import pytest

from support.mangling import MANGLE, changed, in_chromium, in_mesa, names_of
from support.pictures import both_stages, inject
from support.programs import INJECTIONS, program
from support.project import Project

COUNT = int(os.environ.get("GLSLPACK_PROGRAMS", "20"))


def with_spare_varying(stages, is_old):
    """The stages, with a varying that the vertex shader writes and nothing reads."""
    words = {"vert": "varying" if is_old else "out", "frag": "varying" if is_old else "in"}
    main = {"vert": "void main() { v_spare = u_step;", "frag": "void main() {"}
    step = "uniform highp float u_step; "
    return {
        stage: text.replace(
            "void main() {",
            f"{step * (step[-8:-1] not in text)}{words[stage]} highp float v_spare; {main[stage]}",
        )
        for stage, text in stages.items()
    }


@pytest.mark.parametrize("first", range(0, COUNT, 20))
def test_mangled_programs_draw_the_same_in_mesa_and_chromium(first, browser, tmp_path, monkeypatch):
    renamed = 0
    for seed in range(first, first + 20):
        # In one project, a name that stays in one program would stay in all.
        each, project = program(seed), Project(tmp_path / str(seed))
        plain = dict(zip(("vert", "frag"), both_stages(each.flat), strict=True))
        plain = with_spare_varying(plain, is_old=plain["vert"].startswith(("#version 100", "pre")))
        project.write({f"main.{stage}": text for stage, text in plain.items()})
        monkeypatch.chdir(project.root)
        project.run("build", *MANGLE, *["--freeze"] * (is_frozen := seed % 2))
        built, names = {s: project.read(f"dist/main.{s}") for s in plain}, names_of(project)
        renamed += "u_step" in changed(names)
        for macros in INJECTIONS if each.is_open and not is_frozen else [{}]:
            before, after = ({s: inject(t[s], **macros) for s in t} for t in (plain, built))
            given = {"corner": "xy", "u_step": 3.0}
            # A macro that the application defines has to use the new names.
            if "u_step" not in str(macros):
                assert in_mesa(after, names, **given) == in_mesa(before, **given), (seed, macros)
        if each.is_es:
            pictures = (in_chromium(browser, *t, **given) for t in [(plain,), (built, names)])
            assert next(pictures) == next(pictures), seed
    assert renamed > 10
