"""The drawing engines work without the command line, and print nothing."""

import contextlib

import numpy as np
import pytest

from glslpack.commands.probe import probe
from glslpack.commands.render import Destination, render
from glslpack.commands.scenes import Inputs
from glslpack.config.settings import Settings
from glslpack.diagnostics import GlslpackError
from glslpack.project.session import Session
from support.pictures import read_image
from support.project import fragment

INPUTS = Inputs((4, 4), 0.0, None, {}, {})
POINTS = np.array([[1, 2], [3, 4]], np.float32)


class Recorder:
    def __init__(self):
        self.lines = []

    def message(self, text):
        self.lines.append(text)

    def diagnostics(self, diagnostics):
        self.lines += diagnostics

    def progress(self, items, total):
        return contextlib.nullcontext(items)


@pytest.fixture
def session(project, monkeypatch, tmp_path_factory):
    """Makes a session for the project, from another working folder."""
    monkeypatch.chdir(tmp_path_factory.mktemp("elsewhere"))
    return lambda *paths: Session(Settings(paths=paths, base=str(project.root)))


def test_render_draws_unsaved_text_and_reports_what_it_wrote(project, session, capfd):
    project.write({"a.frag": fragment("", "1, 0, 0, 1")})
    edited, reporter = session("a.frag"), Recorder()
    edited.set_overlay("a.frag", fragment("", "0, 1, 0, 1"))
    render(edited, INPUTS, (), Destination(""), reporter)
    assert read_image("a.png")[0, 0].tolist() == [0, 255, 0]
    assert reporter.lines == ["Wrote a.png (4x4)"]
    assert capfd.readouterr() == ("", "")


def test_probe_reads_the_chunks_that_others_need(project, session):
    project.write(
        {
            "f.glsl": "float f(vec2 p) { return g(p) + 1.0; }",
            "g defines it; h.glsl": "float g(vec2 p) { return h(p) * 2.0; }",
            "h.glsl": "float h(vec2 p) { return p.x; }",
        }
    )
    reporter = Recorder()
    assert probe(session("f.glsl"), INPUTS, "f(p)", POINTS, reporter).values.tolist() == [[3, 7]]
    assert len(reporter.lines) == 2


def test_probe_names_the_chunk_that_the_expression_needs(project, session):
    project.write({"f.glsl": "float f() { return 1.0; }", "g.glsl": "float g() { return 2.0; }"})
    with pytest.raises(GlslpackError) as raised:
        probe(session("f.glsl"), INPUTS, "f() + g()", POINTS, Recorder())
    (found,) = raised.value.diagnostics
    assert (found.symbol, found.column, found.fix) == ("g", 7, None)
    assert found.help == "g.glsl defines it; name it before the expression"
