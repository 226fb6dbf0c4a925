import itertools
import os
import queue
import shutil
import signal
import subprocess
import threading
import time

import pytest

from glslpack.config.settings import Settings
from glslpack.project.session import Session
from support.project import fragment

PATIENCE_SECONDS = 60


class Watch:
    def __init__(self, project, process):
        self.project, self.process, self._lines = project, process, queue.Queue()
        lines = itertools.chain(process.stderr, [None])
        self.reader = threading.Thread(target=lambda: [*map(self._lines.put, lines)], daemon=True)
        self.reader.start()

    def says(self, text):
        deadline = time.monotonic() + PATIENCE_SECONDS
        said = ""
        while text not in said:
            line = self._lines.get(timeout=max(0, deadline - time.monotonic()))
            assert line, f"the watch ended, saying: {said}"
            said += line

    def save(self, name, text):
        """As editors do: to another name first."""
        self.project.write({f"{name}.tmp~": text})
        os.replace(f"{name}.tmp~", name)


@pytest.fixture
def watch(sky):
    with sky.start("build", "--watch", stderr=subprocess.PIPE, text=True) as process:
        watch = Watch(sky, process)
        try:
            watch.says("Watching for changes")
            yield watch
        finally:
            process.kill()
            watch.reader.join(PATIENCE_SECONDS)  # Before its pipe is closed.


def test_edits_errors_and_ctrl_c(sky, watch):
    for level in ("0.5", "0.75"):
        watch.save("shaders/level.glsl", f"const float LEVEL = {level};\n")
        watch.says("s: wrote dist/sky.frag\n")
        assert level in sky.read("dist/sky.frag")
    watch.save("shaders/level.glsl", "const float LEVEL = oops;\n")
    watch.says("shaders/level.glsl:1:21: error")
    assert "0.75" in sky.read("dist/sky.frag")
    sky.write({"shaders/level.glsl": "const float LEVEL = 1.0;\n"})
    watch.says("wrote dist/sky.frag")
    watch.process.send_signal(signal.SIGINT)
    assert watch.process.wait(PATIENCE_SECONDS) == 0


def test_new_missing_and_deleted_files(sky, watch):
    watch.save("shaders/new/a.frag", fragment('#include "lib/deep/x.glsl"', "X"))
    watch.says('cannot find "lib/deep/x.glsl"')
    watch.save("lib/deep/x.glsl", "const float X = 0.5;\n")
    watch.says("wrote dist/new/a.frag")
    watch.save("shaders/new/lib/deep/x.glsl", "const float X = 0.125;\n")
    watch.says("wrote dist/new/a.frag")
    assert "0.125" in sky.read("dist/new/a.frag")
    shutil.rmtree("shaders/new")
    watch.says("removed dist/new/a.frag")


def test_a_new_file_to_which_the_config_gives_a_stage(sky, watch):
    config = 'entries = ["shaders"]\n[files."shaders/*"]\nstage = "frag"'
    watch.save("glslpack.toml", config)
    watch.says("Rebuilt")
    watch.save("shaders/new.pixel", fragment())
    watch.says("wrote dist/new.pixel")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("package.json", '{"dependencies": {"three": "*"}}'),
        ("shaders/b.vert", "void main() { gl_Position = projectionMatrix * vec4(position, 1.0); }"),
    ],
)
def test_the_evidence_for_a_host_is_followed(sky, watch, name, text):
    watch.save("shaders/a.frag", "uniform float k;\nvoid main() { gl_FragColor = vec4(k); }")
    watch.says("[no-precision]")
    watch.save(name, text)
    watch.says("dist/a.frag")
    os.remove(name)
    watch.says("[no-precision]")


def test_sources_that_go_and_come_back(sky, watch):
    shutil.rmtree("shaders")
    watch.says("Build failed")
    watch.save("shaders/back.frag", fragment())
    watch.says("wrote dist/back.frag")
    assert list(sky.files()) == ["back.frag"]


def test_config_is_followed(sky, watch):
    watch.save("glslpack.toml", "outptu = 1")
    watch.says("did you mean output?")
    sky.write({"more/b.frag": fragment()})
    watch.save("glslpack.toml", 'entries = ["more"]\noutput = "out"')
    watch.says("wrote out/b.frag")
    watch.save("more/c.frag", fragment())
    watch.says("wrote out/c.frag")


def test_only_what_a_change_reaches_is_rebuilt_even_after_an_error(sky, compiled):
    session = Session(Settings(cache=False))
    session.build()
    compiled()
    for value, ok in (("oops", False), ("1.0", True)):
        sky.write({"shaders/level.glsl": f"const float LEVEL = {value};\n"})
        session.invalidate(["shaders/level.glsl"])
        assert (session.build().ok, compiled()) == (ok, ["shaders/sky.frag"])


@pytest.mark.parametrize("is_link", [False, True], ids=["folder", "link"])
def test_a_package_that_is_swapped_by_renaming(sky, watch, is_link):
    for name, value in (("pkg", "0.5"), ("next", "0.75")):
        folder = f"store/{name}" if is_link else f"node_modules/{name}"
        sky.write({f"{folder}/src/deep/k.glsl": f"const float LEVEL = {value};\n"})
        if is_link:
            os.makedirs("node_modules", exist_ok=True)
            os.symlink(f"../{folder}", f"node_modules/{name}")
    watch.save("shaders/level.glsl", '#include "pkg/src/deep/k.glsl"\n')
    watch.says("wrote dist/sky.frag")
    os.rename("node_modules/pkg", "node_modules/old")
    os.rename("node_modules/next", "node_modules/pkg")
    watch.says("wrote dist/sky.frag")
    assert "0.75" in sky.read("dist/sky.frag")
    watch.save("node_modules/pkg/src/deep/k.glsl", "const float LEVEL = 0.125;\n")
    watch.says("wrote dist/sky.frag")
    assert "0.125" in sky.read("dist/sky.frag")


def test_the_first_package_that_is_installed(sky, watch):
    watch.save("shaders/level.glsl", '#include "pkg/k.glsl"\n')
    watch.says('cannot find "pkg/k.glsl"')
    watch.save("node_modules/pkg/k.glsl", "const float LEVEL = 0.5;\n")
    watch.says("wrote dist/sky.frag")


def test_a_broken_program_does_not_hold_back_the_others(sky, watch):
    watch.save("shaders/level.glsl", "const float LEVEL = oops;\n")
    watch.says("1 entry was not written")
    watch.save("shaders/flat.frag", fragment(value="0.375"))
    watch.says("wrote dist/flat.frag")
    assert "0.375" in sky.read("dist/flat.frag")
    assert "0.25" in sky.read("dist/sky.frag")
