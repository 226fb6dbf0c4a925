"""Times `glslpack serve` on shaders/, from a save or a slider to the new picture.

Usage: python benchmarks/latency.py [--repeats N]
"""

import argparse
import contextlib
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

SHADERS = Path(__file__).resolve().parents[1] / "shaders"
SOFTWARE_WEBGL = ["--use-angle=swiftshader", "--enable-unsafe-swiftshader"]
TARGET_MS = 200

# A driver compiles partly when its link status is asked for, and partly at the first draw.
STOPWATCH = """
const gl = WebGL2RenderingContext.prototype;
const { getProgramParameter } = gl;
let inDriver = null;
window.pictures = [];
addEventListener("input", () => (window.slid = Date.now()), true);
gl.getProgramParameter = function (program, name) {
    const started = Date.now();
    const answer = getProgramParameter.call(this, program, name);
    if (name === this.LINK_STATUS) inDriver += Date.now() - started;
    return answer;
};
for (const [name, draw] of [["drawArrays", gl.drawArrays], ["drawElements", gl.drawElements]]) {
    gl[name] = function (...given) {
        const started = Date.now();
        draw.apply(this, given);
        if (inDriver === null) return;
        const isBuffer = this.getParameter(this.FRAMEBUFFER_BINDING);
        const type = isBuffer ? this.FLOAT : this.UNSIGNED_BYTE;
        this.readPixels(0, 0, 1, 1, this.RGBA, type, new (isBuffer ? Float32Array : Uint8Array)(4));
        inDriver += Date.now() - started;
        if (isBuffer) return;
        pictures.push([Date.now(), inDriver]);
        inDriver = null;
    };
}
"""


@contextlib.contextmanager
def served_page(root: Path) -> Iterator[Page]:
    """The page for a copy of shaders/ in `root`. Reduced motion starts it paused."""
    shutil.copytree(SHADERS, root / "shaders")
    command = [sys.executable, "-m", "glslpack", "serve", "--port", "0"]
    with (
        subprocess.Popen(command, cwd=root, stderr=subprocess.PIPE, text=True) as server,
        contextlib.ExitStack() as stack,
    ):
        stack.callback(server.terminate)
        address = server.stderr.readline().split()[-1]
        chromium = stack.enter_context(sync_playwright()).chromium
        browser = chromium.launch(executable_path=shutil.which("chromium"), args=SOFTWARE_WEBGL)
        page = browser.new_page(viewport={"width": 1200, "height": 680}, reduced_motion="reduce")
        page.add_init_script(STOPWATCH)
        page.goto(address)
        next_picture(page)
        yield page


def next_picture(page: Page) -> tuple[float, float]:
    """When it was finished, and how long the driver took over it, in milliseconds."""
    while not (picture := page.evaluate("pictures.shift()")):
        page.wait_for_timeout(50)
    return picture[0], picture[1]


def time_changes(page: Page, change: Callable[[int], float], repeats: int) -> list[list[float]]:
    """The times without the driver, and the driver's. `change` says when it acted."""
    own, driver = [], []
    for repeat in range(repeats):
        page.wait_for_timeout(150)
        started = change(3 + repeat % 2)
        finished, in_driver = next_picture(page)
        own.append(finished - started - in_driver)
        driver.append(in_driver)
    return [own, driver]


def measure_entry(page: Page, root: Path, repeats: int) -> list[list[float]]:
    """Both changes set the number of octaves, which a chunk of each entry declares."""
    group = page.locator(".group", has_text="_OCTAVES")
    chunk = root / group.locator("summary").inner_text()
    original = chunk.read_text()

    def save(octaves: int) -> float:
        started = time.time() * 1000
        chunk.write_text(re.sub(r"(?<=_OCTAVES = )\d+", str(octaves), original))
        return started

    def slide(octaves: int) -> float:
        group.get_by_role("slider", name="_OCTAVES").fill(str(octaves + 3))
        return page.evaluate("slid")

    saves, driver = time_changes(page, save, repeats)
    chunk.write_text(original)
    next_picture(page)
    slides, more_driver = time_changes(page, slide, repeats)
    return [saves, slides, driver + more_driver]


def print_table(page: Page, root: Path, repeats: int) -> None:
    print(f"Milliseconds: median (worst) of {repeats}. Target: {TARGET_MS} without the driver.\n")
    print("| Entry | Save to picture | Slider to picture | Driver: compile and first frame |")
    print("|---|--:|--:|--:|")
    page.get_by_label("Canvas size").select_option("512x512")
    for index, button in enumerate(page.locator("#entries button").all()):
        if index:
            button.click()
            next_picture(page)
        columns = measure_entry(page, root, repeats)
        cells = [f"{statistics.median(times):.0f} ({max(times):.0f})" for times in columns]
        print(f"| {' | '.join([button.inner_text(), *cells])} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--repeats", type=int, default=10)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, served_page(Path(folder)) as page:
        print_table(page, Path(folder), arguments.repeats)


if __name__ == "__main__":
    main()
