"""Times Vite's dev server with glslpack and with vite-plugin-glsl, on 40 shaders, in Chromium.

With --strings, it times each bundler's build of modules that have no GLSL, or some in strings.

Usage: python benchmarks/bundlers.py [--repeats N] [--strings]
"""

import argparse
import json
import statistics
import sys
import tempfile
import time
from pathlib import Path

from playwright.sync_api import Page
from speed_workload import write_workload

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests"))

from support.browser import Browser
from support.bundlers import BUILDS
from support.npm import WebProject, install

ENTRIES = 40
PLUGINS = ("vite-plugin-glsl", "glslpack/vite")
PLAIN_MODULES, MODULES_WITH_GLSL = 5000, 20
PATIENCE_MS = 300_000
# How many shaders include each chunk that is saved.
CHUNKS = {"own.glsl": 1, "fbm.glsl": ENTRIES}


def write_project(project: WebProject, plugin: str) -> None:
    write_workload(project.root / "shaders", ENTRIES)
    paths = [f"./shaders/scene{number}.frag" for number in range(ENTRIES)]
    first = project.read(paths[0]).replace("uniform", '#include "own.glsl"\nuniform', 1)
    project.write({
        paths[0]: first,
        "shaders/own.glsl": "float own(float x) { return x; }\n",
        "vite.config.js": f'import glsl from "{plugin}"; export default {{ plugins: [glsl()] }};',
        "index.html": '<script type="module" src="/main.js"></script>',
        "main.js": "".join(f'import "{path}";\n' for path in paths)
        + "window.times = [Date.now()];\n"
        + f"import.meta.hot.accept({json.dumps(paths)}, () => times.push(Date.now()));",
    })  # fmt: skip


def arrival(page: Page, count: int, since: float) -> float:
    """Milliseconds until the page has noted so many times."""
    page.wait_for_function(f"window.times?.length >= {count}", timeout=PATIENCE_MS, polling=50)
    return page.evaluate("times.at(-1)") - since * 1000


def time_start(project: WebProject, page: Page) -> float:
    started = time.time()
    with project.dev_server() as address:
        page.goto(address, timeout=PATIENCE_MS)
        taken = arrival(page, 1, started)
        page.goto("about:blank")
    return taken


def time_cold_start(project: WebProject, page: Page) -> float:
    for path in (project.root / "shaders").iterdir():
        path.touch()
    return time_start(project, page)


def time_save(project: WebProject, page: Page, chunk: str) -> float:
    time.sleep(0.3)
    page.evaluate("times = []")
    name, started = f"shaders/{chunk}", time.time()
    project.write({name: project.read(name) + f"const float T{time.time_ns()} = 1.0;\n"})
    return arrival(page, CHUNKS[chunk], started)


def measure(project: WebProject, page: Page, repeats: int) -> dict[str, list[float]]:
    times = {"First start ever": [time_start(project, page)]}
    times["Cold start"] = [time_cold_start(project, page) for _ in range(repeats)]
    times["Restart, nothing changed"] = [time_start(project, page) for _ in range(repeats)]
    with project.dev_server() as address:
        page.goto(address, timeout=PATIENCE_MS)
        time.sleep(6)
        for chunk, users in CHUNKS.items():
            saves = [time_save(project, page, chunk) for _ in range(2 * repeats - 1)]
            times[f"Saving a chunk of {users}"] = saves
        page.goto("about:blank")
    return times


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
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--strings", action="store_true")
    arguments = parser.parse_args()
    repeats = arguments.repeats
    with tempfile.TemporaryDirectory() as folder, Browser() as browser:
        install(installed := Path(folder) / "installed")
        files = (path for path in (installed / "node_modules").rglob("*") if path.is_file())
        print(f"Installed: {sum(path.stat().st_size for path in files) / 1e6:.1f} MB")
        if arguments.strings:
            return measure_strings(WebProject(Path(folder) / "strings", installed), repeats)
        for number, plugin in enumerate(PLUGINS):
            project = WebProject(Path(folder) / str(number), installed)
            write_project(project, plugin)
            for what, times in measure(project, browser.page, repeats).items():
                print(f"{plugin:18}{what:28}{statistics.median(times):8.0f} ms", flush=True)


if __name__ == "__main__":
    main()
