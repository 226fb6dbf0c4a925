"""A real window under Xvfb, read from the screen and driven by xdotool."""

import contextlib
import os
import signal
import subprocess

import pytest
from PIL import Image, ImageGrab

from support import sketches
from support.needs import need_program
from support.pictures import read_image
from support.project import fragment
from support.waiting import until

PAINTED = fragment('#include "colour.glsl"\nconst float BLUE = 0.0;', "colour(), BLUE, 1.0")
CHUNK = "vec2 colour() {{ return vec2({}); }}\n"


class Preview:
    """With no window manager, the window is at the top left, and keys go where the pointer is."""

    def __init__(self, process, display, log):
        self.process, self.display, self.log = process, display, log
        until(lambda: "Esc quit" in log.read_text() or process.poll() is not None)
        assert process.poll() is None, log.read_text()
        self.window = until(lambda: self.xdotool("search", "--name", " - glslpack"))
        self.xdotool("windowmove", self.window, 0, 0, "mousemove", 50, 40)

    def xdotool(self, *arguments):
        command = [need_program("xdotool"), *map(str, arguments)]
        env = {**os.environ, "DISPLAY": self.display}
        return subprocess.run(command, env=env, capture_output=True, text=True).stdout.strip()

    def pixel(self, at=(5, 5)):
        return ImageGrab.grab((0, 0, 200, 200), xdisplay=self.display).getpixel(at)

    def shows(self, colour, at=(5, 5)):
        until(lambda: max(abs(a - b) for a, b in zip(self.pixel(at), colour, strict=True)) <= 1)

    def is_titled(self, title):
        until(lambda: self.xdotool("getwindowname", self.window) == f"{title} - glslpack")


@pytest.fixture
def preview(project, display, tmp_path):
    with contextlib.ExitStack() as stack:

        def start(*arguments):
            log = tmp_path / "log"
            env = {
                **os.environ,
                "DISPLAY": display,
                "WAYLAND_DISPLAY": "",
                "XDG_SESSION_TYPE": "x11",
            }
            output = stack.enter_context(log.open("w"))
            process = project.start("preview", "--size=100x80", *arguments, env=env, stderr=output)
            stack.enter_context(process)
            stack.callback(process.kill)
            return Preview(process, display, log)

        yield start


def test_it_reloads_and_keeps_the_last_good_picture(project, preview):
    project.write({"a.frag": PAINTED, "colour.glsl": CHUNK.format("1, 0")})
    window = preview("a.frag", "BLUE=0.2")
    window.shows((255, 0, 51))
    project.write({"colour.glsl": CHUNK.format("0, 1")})
    window.shows((0, 255, 51))

    project.write({"colour.glsl": CHUNK.format("nope")})
    until(lambda: "colour.glsl:1:29: error: 'nope'" in window.log.read_text())
    window.is_titled("a.frag - error")
    assert window.pixel() == (0, 255, 51)

    project.write({"colour.glsl": '#include "new/deep.glsl"\n'})
    until(lambda: "missing-chunk" in window.log.read_text())
    project.write({"new/deep.glsl": CHUNK.format("1, 1")})
    window.shows((255, 255, 51))
    window.is_titled("a.frag")
    window.process.send_signal(signal.SIGINT)
    assert window.process.wait(30) == 0


def test_it_follows_a_string_and_what_that_splices(project, preview):
    project.write(sketches.FILES)
    window = preview("sketch.js#fragSrc")
    window.shows((64, 128, 51))
    project.write({"lib.js": sketches.LIBRARY.replace("0.5", "1.0")})
    window.shows((64, 255, 51))
    project.write({"sketch.js": sketches.SKETCH.replace("fragSrc", "paint")})
    window.is_titled("sketch.js#paint")
    window.xdotool("key", "s")
    until(lambda: "Wrote sketch.paint-1.png" in window.log.read_text())
    window.xdotool("key", "Right")
    window.is_titled("sketch.js#copySrc")


def test_pointer_size_and_clock(project, preview):
    top = "uniform vec2 u_mouse, u_resolution; uniform float u_time;"
    project.write({"a.frag": fragment(top, "u_mouse / u_resolution, u_time / 1000.0, 1.0")})
    window = preview("a.frag", "--time=200")
    window.xdotool("mousemove", 20, 16)
    until(lambda: window.pixel()[:2] == (51, 204) and window.pixel()[2] >= 51)
    window.xdotool("key", "space", "r")
    window.is_titled("a.frag - paused")
    window.shows((51, 204, 0))
    window.xdotool("windowsize", window.window, 200, 160)
    window.xdotool("mousemove", 160, 128)
    window.shows((204, 51, 0), at=(190, 5))

    window.xdotool("key", "s", "space")
    until(lambda: "Wrote a-1.png (time 0.00)" in window.log.read_text())
    assert read_image("a-1.png").shape == (160, 200, 3)
    assert read_image("a-1.png")[0, 0].tolist() == [204, 51, 0]
    window.is_titled("a.frag")
    project.write({"a.frag": fragment(top, "u_time > 0.05, 0, 0, 1")})
    window.shows((255, 0, 0))
    window.xdotool("key", "Escape")
    assert window.process.wait(30) == 0


def test_a_screenshot_of_a_still_picture_is_upright(project, preview):
    project.write({"a.frag": fragment("", "gl_FragCoord.y > 40.0, 0, 1, 1")})
    window = preview("a.frag")
    window.shows((255, 0, 255))
    window.xdotool("key", "s")
    until(lambda: "Wrote a-1.png" in window.log.read_text())
    assert read_image("a-1.png")[[0, -1], 0, 0].tolist() == [255, 0]
    window.shows((255, 0, 255))


def test_it_says_when_a_value_no_longer_applies(project, preview):
    source = fragment("const float GAIN = 0.0; uniform float seed;", "GAIN, seed, 0, 1")
    project.write({"a.frag": source})
    window = preview("a.frag", "GAIN=1", "-useed=1")
    assert "Not applied" not in window.log.read_text()
    project.write({"a.frag": source.replace("GAIN", "LEVEL").replace("seed", "salt")})
    until(lambda: "Not applied: a.frag has no GAIN and no seed" in window.log.read_text())


def test_keys_go_to_the_other_entries(project, preview):
    toy = (
        "void mainImage(out vec4 c, vec2 at) { c = vec4(iMouse.x / 100.0, iMouse.z > 0.0, 1, 0); }"
    )
    project.write(
        {
            "s/a.frag": fragment("const float RED = 1.0;", "RED, 0, 0, 1"),
            "s/b.vert": "void main() { gl_Position = vec4(0); }",
            "s/c.glsl": toy,
            "s/d.frag": fragment("", "nope"),
        }
    )
    window = preview("s/a.frag", "RED=0.2")
    window.shows((51, 0, 0))
    window.xdotool("key", "Right")
    window.is_titled("s/c.glsl")
    window.xdotool("mousedown", 1, "mousemove", 20, 10)
    window.shows((51, 255, 255))
    window.xdotool("mouseup", 1, "mousemove", 80, 10)
    window.shows((51, 0, 255))

    window.xdotool("key", "n")
    window.is_titled("s/d.frag - error")
    window.xdotool("key", "s")
    until(lambda: "Nothing was saved: s/d.frag has errors" in window.log.read_text())
    assert not list(project.root.glob("*.png"))
    project.write({"s/d.frag": fragment("", "0, 1, 0, 1")})
    window.shows((0, 255, 0))
    window.xdotool("key", "Left", "p")
    window.shows((51, 0, 0))


@pytest.mark.parametrize("display_name", ["", "not a display"])
def test_with_no_display_it_points_to_render(project, display_name):
    project.write({"a.frag": fragment()})
    env = {**os.environ, "DISPLAY": display_name, "WAYLAND_DISPLAY": "", "XDG_SESSION_TYPE": "x11"}
    with project.start("preview", "a.frag", env=env, stderr=subprocess.PIPE, text=True) as process:
        message = process.communicate(timeout=60)[1]
    assert process.returncode == 3
    assert "no display" in message
    assert "glslpack render" in message


def test_with_nothing_to_show_no_window_opens(project):
    project.write({"a.frag": fragment("", "nope"), "b.frag": fragment()})
    assert "'nope'" in project.run("preview", "a.frag", status=1).stderr
    assert "no shader has" in project.run("preview", "b.frag", "N=1", status=2).stderr


def test_it_follows_textures_the_config_and_new_entries(project, preview):
    source = fragment("uniform sampler2D t; const float B = 0.0;", "texture(t, vec2(0)).rg, B, 1")
    project.write({"a.frag": source})
    Image.new("RGB", (2, 2), (255, 0, 0)).save("t.png")
    window = preview("a.frag", "--texture=t=t.png")
    window.shows((255, 0, 0))
    Image.new("RGB", (2, 2), (0, 255, 0)).save("t.png")
    window.shows((0, 255, 0))
    project.write({"glslpack.toml": "[overrides]\nB = 1.0\n"})
    window.shows((0, 255, 255))
    project.write({"b.frag": fragment("", "1, 1, 0, 1")})
    window.xdotool("key", "n")
    window.shows((255, 255, 0))


def test_dragging_turns_a_mesh_and_scrolling_zooms(project, preview):
    project.write({"a.frag": fragment("in vec3 vNormal;", "step(0.5, vNormal), 1")})
    window = preview("a.frag", "--camera=0,0")
    window.shows((0, 0, 255), at=(50, 40))
    window.xdotool("mousedown", 1, "mousemove", 10, 40, "mouseup", 1)
    window.shows((255, 0, 0), at=(50, 40))
    assert window.pixel((15, 40)) == (0, 0, 0)
    window.xdotool("click", "--repeat", 9, "--delay", 1, 4)
    window.shows((255, 0, 0), at=(15, 40))


def test_feedback_waits_while_paused_and_restarts_empty(project, preview):
    top = "uniform sampler2D t;\n#define T texture(t, vec2(0))"
    project.write({"a.frag": fragment(top, "T.r + 0.2, 0, 1, 1")})
    window = preview("a.frag", "--texture=t=a.frag")
    window.shows((255, 0, 255))
    window.xdotool("key", "space", "r", "mousemove", 9, 9, "key", "s")
    until(lambda: "Wrote a-1.png" in window.log.read_text())
    assert read_image("a-1.png")[0, 0].tolist() == [51, 0, 255]


def test_feedback_that_seeds_itself_by_the_time_starts_again(project, preview):
    top = "uniform sampler2D last; uniform float u_time;"
    seeded = "u_time < 0.5 ? {} : texture(last, vec2(0.5)).r, u_time > 0.5, 0, 1"
    project.write({"a.frag": fragment(top, seeded.format(1.0))})
    window = preview("a.frag", "--texture=last=a.frag")
    window.shows((255, 255, 0))
    window.xdotool("windowsize", window.window, 200, 160)
    window.shows((255, 255, 0), at=(190, 150))
    project.write({"a.frag": fragment(top, seeded.format(0.2))})
    window.shows((51, 255, 0))
