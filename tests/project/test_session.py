"""The Session, as an editor or a bundler uses it."""

import gc
import threading
import weakref

import pytest

from glslpack.config.loading import load_settings
from glslpack.diagnostics import GlslpackError
from glslpack.project.session import Session
from support.project import fragment


def open_session(project, **flags):
    return Session(lambda: load_settings(str(project.root), (), flags))


def names(jobs):
    return sorted(job.name for job in jobs)


def texts(session):
    return {shader.job.name: shader.bundle.text for shader in session.compile(validate=False)[0]}


def test_results_do_not_depend_on_the_working_folder(sky, tmp_path_factory, monkeypatch):
    config = 'include = ["lib"]\nemit = ["glsl", "manifest"]\n[overrides."shaders/s*"]\nLEVEL = 1\n'
    sky.write(
        {
            "glslpack.toml": config,
            "lib/far.glsl": "const float FAR = 1.0;\n",
            "shaders/bad.frag": fragment('#include "far.glsl"\n#include "gone.glsl"'),
            "shaders/worse.frag": fragment("", "LEVEL"),
        }
    )

    def outcome(session):
        report = session.build()
        return [(each.job, each.data) for each in report.results], report.diagnostics

    expected, early = outcome(open_session(sky, cache=False)), open_session(sky)
    assert {each.file for each in expected[1]} == {"shaders/bad.frag", "shaders/worse.frag"}
    monkeypatch.chdir(elsewhere := tmp_path_factory.mktemp("elsewhere"))
    assert outcome(early) == outcome(open_session(sky)) == expected
    early.set_overlay("shaders/bad.frag", fragment())
    early.set_overlay("shaders/worse.frag", fragment())
    early.write(early.build(), depfile="all.d")
    assert "manifest.json" in sky.files()
    assert "dist/sky.frag: \\\n  shaders/sky.frag" in sky.read("all.d")
    assert list(elsewhere.iterdir()) == []


def test_a_file_is_read_again_only_when_the_session_is_told(sky):
    session = open_session(sky)
    before, flat = texts(session), session.resolver.read(str(sky.root / "shaders/flat.frag"))
    sky.write({"shaders/level.glsl": "const float LEVEL = 0.75;\n"})
    assert texts(session) == before
    session.invalidate(["shaders/level.glsl"])
    assert "0.75" in texts(session)["shaders/sky.frag"]
    assert session.resolver.read(flat.path) is flat


@pytest.mark.parametrize("name", ["shaders/level.glsl", "shaders/sky.frag"])
def test_an_overlay_hides_the_file_until_it_is_dropped(sky, compiled, name):
    session = open_session(sky)
    session.write(session.build())
    compiled()
    session.set_overlay(name, "\ufeff" + sky.read(name).replace("\n", "\r\n") + "float x = oops;")
    assert [each.file for each in session.build().diagnostics] == [name]
    assert compiled() == ["shaders/sky.frag"]
    session.drop_overlay(name)
    assert (session.build().ok, compiled()) == (True, [])


def test_files_that_exist_only_as_overlays(sky):
    session = open_session(sky)
    session.set_overlay("shaders/new.frag", fragment('#include "new.glsl"', "NEW"))
    assert [each.code for each in session.compile()[1]] == ["missing-chunk"]
    session.set_overlay("shaders/new.glsl", "const float NEW = 1.0;")
    assert session.compile()[1] == []
    assert "shaders/new.frag" in names(session.jobs())
    session.drop_overlay("shaders/new.frag")
    assert names(session.jobs()) == ["shaders/flat.frag", "shaders/sky.frag"]


def test_a_folder_stands_for_the_files_in_it(sky):
    sky.write({"shaders/a/one.frag": fragment("", "0.1")})
    session = open_session(sky)
    assert "0.1" in texts(session)["shaders/a/one.frag"]
    (sky.root / "shaders/a").rename(sky.root / "shaders/b")
    sky.write({"shaders/a/one.frag": fragment("", "0.2")})
    session.invalidate(["shaders/a", "shaders/b"])
    assert "0.2" in texts(session)["shaders/a/one.frag"]
    assert "0.1" in texts(session)["shaders/b/one.frag"]


def test_a_broken_config_is_an_error_until_it_is_mended(sky):
    session = open_session(sky)
    sky.write({"glslpack.toml": "minfy = true\n"})
    session.invalidate(["glslpack.toml"])
    assert [each.code for each in session.build().diagnostics] == ["bad-config"]
    with pytest.raises(GlslpackError, match="minfy"):
        session.jobs()
    sky.write({"glslpack.toml": "minify = true\n"})
    session.invalidate(["glslpack.toml"])
    assert [job.options.minify for job in session.jobs()] == [True, True]


def test_replaced_text_is_not_kept(sky):
    session, path = open_session(sky), str(sky.root / "shaders/level.glsl")
    sources = []
    for value in range(5):
        session.set_overlay(path, f"const float LEVEL = {value}.0;\n")
        assert session.compile(validate=False)[1] == []
        sources.append(weakref.ref(session.resolver.read(path)))
    gc.collect()
    assert [each() is not None for each in sources] == [False] * 4 + [True]


def test_cached_warnings_equal_fresh_ones(sky, compiled):
    sky.write({"shaders/level.glsl": '#include "level.glsl"\nconst float LEVEL = 0.25;\n'})
    session = open_session(sky)
    session.write(fresh := session.build())
    compiled()
    assert fresh.diagnostics
    assert (open_session(sky).build().diagnostics, compiled()) == (fresh.diagnostics, [])


def test_watching_covers_extra_files_and_stops_when_asked(sky):
    sky.write({"art/wood.png": b"old"})
    session, stop = open_session(sky), threading.Event()
    deadline = threading.Timer(30, stop.set)
    deadline.start()
    try:
        changes = session.watch(lambda: ["art/wood.png"], stop)
        assert next(changes) == set()
        sky.write({"art/wood.png": b"newer"})
        assert next(changes) == {str(sky.root / "art/wood.png")}
        stop.set()
        assert list(changes) == []
    finally:
        deadline.cancel()
