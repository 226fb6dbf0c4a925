import base64
import io
import json
import re
import signal
import subprocess
import time
import urllib.error
import urllib.request

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

PATIENCE = 60
expect.set_options(timeout=PATIENCE * 1000)

_OPENER = urllib.request.build_opener(urllib.request.ProxyHandler({}))
_CANVAS = """() => {
    const canvas = document.querySelector("canvas");
    return canvas && !canvas.hidden ? canvas.toDataURL() : null;
}"""


def _question(entry, changes, **more):
    listed = [dict(zip(("name", "type", "value"), each, strict=True)) for each in changes]
    return json.dumps({"entry": entry, "changes": listed, **more}).encode()


class Server:
    """A real `glslpack serve` on a free port."""

    def __init__(self, project, arguments):
        self.process = project.start(
            "serve", "--port", 0, *arguments, stderr=subprocess.PIPE, text=True
        )
        greeting = self.process.stderr.readline()
        found = re.search(r"http://127\.0\.0\.1:(\d+)/", greeting)
        assert found, greeting
        self.url, self.port = found[0], int(found[1])

    def request(self, path="", body=None, **headers):
        """The status and the body."""
        try:
            response = _OPENER.open(
                urllib.request.Request(self.url + path, body, headers), timeout=PATIENCE
            )
        except urllib.error.HTTPError as refusal:
            response = refusal
        with response:
            return response.status, response.read()

    def view(self, entry, *changes):
        """Each change is a name, a type and a value."""
        status, body = self.request("shader", _question(entry, changes))
        assert status == 200
        return json.loads(body)

    def state(self):
        with _OPENER.open(self.url + "events", timeout=PATIENCE) as events:
            return json.loads(events.readline().removeprefix(b"data: "))

    def save(self, entry, *changes, to="source", agreed=None):
        """Asks as the page does. Returns the status and the answer."""
        headers = {"Origin": self.url.rstrip("/"), "X-Key": self.state()["key"]}
        status, body = self.request(
            "save", _question(entry, changes, to=to, agreed=agreed), **headers
        )
        return status, json.loads(body)

    def stop(self):
        """As with Ctrl+C. Returns the rest of what it printed."""
        self.process.send_signal(signal.SIGINT)
        return self.process.communicate(timeout=PATIENCE)[1]


class Tab:
    """A page in a browser. It starts paused, because the browser asks for reduced motion."""

    def __init__(self, page):
        self.page = page
        self.overlay = page.locator("#overlay")
        self.command = page.locator("#command")

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def input(self, name, type):
        return self.page.locator(f'.control[data-name="{name}"] input[type={type}]')

    def enter(self, name, text, type="number"):
        self.input(name, type).first.fill(text)
        self.input(name, type).first.press("Enter")

    def pixels(self):
        if not (url := self.page.evaluate(_CANVAS)):
            return None
        png = io.BytesIO(base64.b64decode(url.partition(",")[2]))
        return np.asarray(Image.open(png).convert("RGBA")).astype(int)

    def wait_for(self, is_right):
        deadline = time.monotonic() + PATIENCE
        while (pixels := self.pixels()) is None or not is_right(pixels):
            seen = None if pixels is None else pixels[0, 0]
            assert time.monotonic() < deadline, (seen, self.overlay.text_content())
            self.page.wait_for_timeout(20)

    def expect_picture(self, wanted):
        """All but 1% of the values are within 3 of 255."""
        self.wait_for(
            lambda seen: seen.shape == wanted.shape and np.percentile(abs(seen - wanted), 99) <= 3
        )

    def point_at(self, right, down):
        """Moves the mouse to these shares of the canvas."""
        box = self.page.locator("canvas").first.bounding_box()
        self.page.mouse.move(box["x"] + right * box["width"], box["y"] + down * box["height"])

    def expect_colour(self, *fractions):
        wanted = np.array(fractions) * 255
        self.wait_for(lambda pixels: np.abs(pixels[0, 0, : len(wanted)] - wanted).max() <= 2)


@pytest.fixture
def serve(project):
    servers = []

    def start(*arguments):
        servers.append(Server(project, arguments))
        return servers[-1]

    yield start
    for server in servers:
        if server.process.returncode is None:
            assert "Traceback" not in server.stop()


@pytest.fixture
def visit(browser):
    """Opens an address. The test fails if the page throws, or asks anything of another site."""
    pages, faults = [], []

    def open_tab(url, script=""):
        page, own = browser.new_page(), (url.partition("#")[0], "data:", "blob:")
        pages.append(page)
        page.set_viewport_size({"width": 800, "height": 500})
        page.emulate_media(reduced_motion="reduce")
        page.set_default_timeout(PATIENCE * 1000)
        page.on("pageerror", faults.append)
        page.on("request", lambda each: each.url.startswith(own) or faults.append(each.url))
        page.add_init_script(script)
        page.goto(url)
        return Tab(page)

    yield open_tab
    for page in pages:
        page.context.clear_permissions()
        page.close()
    assert faults == []


@pytest.fixture
def gallery(project, visit):
    """Builds the gallery of some files of shaders/, and opens it from disk."""

    def build(files, *flags, address="", script=""):
        project.write({f"shaders/{name}": text for name, text in files.items()})
        project.run("build", "--emit", "html", *flags)
        return visit((project.root / "dist/index.html").as_uri() + address, script)

    return build


@pytest.fixture
def rendered(project):
    """The pixels that `glslpack render` gives for some arguments."""

    def render(*arguments):
        project.run("render", *arguments, "-o", "rendered.png")
        with Image.open(project.root / "rendered.png") as picture:
            return np.asarray(picture.convert("RGBA")).astype(int)

    return render
