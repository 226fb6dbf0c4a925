"""Times Vite with glslpack and with vite-plugin-glsl, turn by turn, on 40 shaders.

It prints a Markdown table of builds, and of the dev server with a page in Chromium. It needs Linux.
With --strings, it times each bundler's build of modules that have no GLSL, or some in strings.

Usage: python benchmarks/bundlers.py [--repeats N] [--strings]
"""

import argparse
import contextlib
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from playwright.sync_api import Page
from speed_processes import peak_megabytes
from speed_workload import write_workload

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests"))

from support.browser import Browser
from support.bundlers import BUILDS
from support.npm import WebProject, install
from support.release import make_release

ENTRIES = 40
PLUGINS = ("glslpack/vite", "vite-plugin-glsl")
PLAIN_MODULES, MODULES_WITH_GLSL = 5000, 20
PATIENCE_MS = 300_000
VITE_BUILD = ("node", "node_modules/vite/bin/vite.js", "build")
NPM_BUILD = ("npm", "run", "build")


class Figure(NamedTuple):
    """A wall time, and the peak resident memory of Vite's process."""

    milliseconds: float
    megabytes: float


def write_project(project: WebProject, plugin: str) -> None:
    write_workload(project.root / "shaders", ENTRIES)
    paths = [f"./shaders/scene{number}.frag" for number in range(ENTRIES)]
    first = project.read(paths[0]).replace("uniform", '#include "own.glsl"\nuniform', 1)
    project.write({
        paths[0]: first,
        "shaders/own.glsl": "float own(float x) { return 17.0 * x; }\n",
        "package.json": json.dumps({"type": "module", "scripts": {"build": " ".join(VITE_BUILD)}}),
        "vite.config.js": f'import glsl from "{plugin}"; export default {{ plugins: [glsl()] }};',
        "index.html": '<script type="module" src="/main.js"></script>',
        "main.js": "".join(f'import "{path}";\n' for path in paths)
        + "window.times = [Date.now()];\n"
        + f"import.meta.hot.accept({json.dumps(paths)}, () => times.push(Date.now()));",
    })  # fmt: skip


def forget(project: WebProject) -> None:
    """Leaves the packages as an install does."""
    packages = (project.root / "node_modules" / "glslpack").resolve().parent
    shutil.rmtree(packages / ".cache", ignore_errors=True)


def time_command(project: WebProject, command: tuple[str, ...], *, is_first: bool) -> Figure:
    if is_first:
        forget(project)
    else:
        project.node(*VITE_BUILD[1:])
    started = time.perf_counter()
    process = subprocess.Popen(command, cwd=project.root, stdout=subprocess.DEVNULL)
    _, process.returncode, usage = os.wait4(process.pid, 0)
    if process.returncode:
        sys.exit(f"{' '.join(command)} failed")
    return Figure(1000 * (time.perf_counter() - started), usage.ru_maxrss * 1024 / 1e6)


def arrival(project: WebProject, page: Page, count: int, since: float) -> Figure:
    """How long it takes until the page has noted so many times."""
    page.wait_for_function(f"window.times?.length >= {count}", timeout=PATIENCE_MS, polling=50)
    return Figure(page.evaluate("times.at(-1)") - since * 1000, peak_megabytes(project.server.pid))


def time_start(project: WebProject, page: Page, *, is_first: bool) -> Figure:
    if is_first:
        forget(project)
    started = time.time()
    with project.dev_server() as address:
        page.goto(address, timeout=PATIENCE_MS)
        figure = arrival(project, page, 1, started)
        page.goto("about:blank")
    return figure


def time_save(project: WebProject, page: Page, chunk: str, users: int) -> Figure:
    """Changes a number in a function, and afterwards leaves time for what the server does later."""
    page.evaluate("times = []")
    name, started = f"shaders/{chunk}", time.time()
    project.write({name: project.read(name).replace("17.0", "17.01", 1)})
    figure = arrival(project, page, users, started)
    time.sleep(0.3 + users / 40)
    return figure


def row(what: str, repeats: int, turns: list[Callable[[], Figure]]) -> None:
    """Prints the median times and the highest peaks. `turns` has a function for each plugin."""
    figures = zip(*([turn() for turn in turns] for _ in range(repeats)), strict=True)
    own, peer = (
        Figure(statistics.median(f.milliseconds for f in each), max(f.megabytes for f in each))
        for each in figures
    )
    cells = [f"{each.milliseconds:,.0f} ms, {each.megabytes:.0f} MB" for each in (own, peer)]
    ratio, more = own.milliseconds / peer.milliseconds, own.milliseconds - peer.milliseconds
    print(f"| {what} | {' | '.join(cells)} | {ratio:.1f} | {more:+,.0f} ms |", flush=True)


def measure(projects: list[WebProject], browser: Browser, repeats: int) -> None:
    print("| Work | glslpack | vite-plugin-glsl | Ratio | Difference |\n|---|--:|--:|--:|--:|")
    for what, command, is_first in (
        ("The first `vite build` after installing", VITE_BUILD, True),
        ("The same through `npm run build`", NPM_BUILD, True),
        ("`vite build`, nothing changed", VITE_BUILD, False),
    ):
        row(what, repeats, [partial(time_command, p, command, is_first=is_first) for p in projects])
    pages = [(project, browser.new_page()) for project in projects]
    for what, is_first in (("The dev server's first start", True), ("A restart", False)):
        # Both projects have one cache, which only glslpack's turn is to empty.
        turns = [partial(time_start, *pages[0], is_first=is_first)]
        row(what, repeats, [*turns, partial(time_start, *pages[1], is_first=False)])
    with contextlib.ExitStack() as servers:
        for project, page in pages:
            page.goto(servers.enter_context(project.dev_server()), timeout=PATIENCE_MS)
        time.sleep(5)
        for chunk, users in {"own.glsl": 1, "fbm.glsl": ENTRIES}.items():
            turns = [partial(time_save, *pair, chunk, users) for pair in pages]
            row(f"Saving a chunk of {users}", 2 * repeats - 1, turns)
        for _, page in pages:
            page.close()


def write_modules(project: WebProject) -> None:
    """plain.js imports the modules without GLSL, and strings.js those with it too."""
    plain = {
        f"src/{n % 50}/m{n}.js": f"globalThis.m{n} = (a) => a + {n};\n" * 20
        for n in range(PLAIN_MODULES)
    }
    shader = (
        "precision highp float;\\nvoid main() { gl_FragColor = vec4(sin(gl_FragCoord.x * N.0)); }"
    )
    use = f'gl.shaderSource(gl.createShader(gl.FRAGMENT_SHADER), "{shader}");'
    strings = {f"src/s{n}.js": use.replace("N.0", f"{n}.0") for n in range(MODULES_WITH_GLSL)}
    for entry, modules in {"plain.js": plain, "strings.js": plain | strings}.items():
        project.write({**modules, entry: "".join(f'import "./{name}";\n' for name in modules)})


def time_build(project: WebProject, bundler: str, entry: str, options: str | None) -> float:
    """Milliseconds for a build in a new process; without `options`, for one without the plugin."""
    plugin = f'(await import("glslpack/{bundler}")).default' if options else "() => null"
    script = BUILDS[bundler] if options else BUILDS[bundler].replace("glslpack(options)", "")
    return project.script(f"""
        const [glslpack, options] = [{plugin}, {options or "{}"}];
        const [lib, warnings] = [process.cwd(), []];
        {script}
        await build("{entry}");
        console.log(performance.now());
    """)


def measure_strings(project: WebProject, repeats: int) -> None:
    write_modules(project)
    cases = {
        "No plugin": ("plain.js", None),
        "No GLSL": ("plain.js", "{}"),
        "Strings, cached": ("strings.js", "{}"),
        "Strings": ("strings.js", "{ cache: false }"),
        "Inlined": ("strings.js", "{ cache: false, inline: true, minify: true }"),
    }
    for bundler in BUILDS:
        time_build(project, bundler, *cases["Strings, cached"])
        for what, case in cases.items():
            times = [time_build(project, bundler, *case) for _ in range(repeats)]
            print(f"{bundler:18}{what:28}{statistics.median(times):8.0f} ms", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--strings", action="store_true")
    arguments = parser.parse_args()
    repeats = arguments.repeats
    with tempfile.TemporaryDirectory() as folder, Browser() as browser:
        install(installed := Path(folder) / "installed", make_release(Path(folder)))
        files = (path for path in (installed / "node_modules").rglob("*") if path.is_file())
        size = sum(path.lstat().st_size for path in files if "@yarnpkg" not in path.parts)
        (tarball,) = installed.glob("*.tgz")
        print(f"Tarball: {tarball.stat().st_size / 1e6:.1f} MB. Installed: {size / 1e6:.0f} MB.\n")
        if arguments.strings:
            return measure_strings(WebProject(Path(folder) / "strings", installed), repeats)
        projects = [WebProject(Path(folder) / name, installed) for name in ("own", "peer")]
        for project, plugin in zip(projects, PLUGINS, strict=True):
            write_project(project, plugin)
        measure(projects, browser, repeats)


if __name__ == "__main__":
    main()
