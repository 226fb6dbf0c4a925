"""Times `check` on shaders in strings, and on code that has none.

Run `python benchmarks/strings.py` after `./setup.sh --tests`.
"""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[1]
THREE = REPOSITORY / "tests/node/node_modules/three"
MODULES = 5000
SHADER = "precision highp float;\nvoid main() { gl_FragColor = vec4(1.0); }\n"


def check(folder, checkout=REPOSITORY):
    """The seconds that `glslpack check .` takes, and its report."""
    command = [sys.executable, "-m", "glslpack", "check", ".", "--format", "json"]
    environment = os.environ | {"PYTHONPATH": str(checkout)}
    start = time.perf_counter()
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True)
    return time.perf_counter() - start, json.loads(done.stdout)


def module(number):
    """About 4 kB of TypeScript with no GLSL, but with words that GLSL has too."""
    body = "".join(
        f"export function step{n}(at: number[], precision: number): void {{\n"
        f"  const label = `moved ${{at.length}} floats, uniformly`; // a vec3 is three of them\n"
        f"  store.commit(label, at.map((value) => value * {n} + precision));\n}}\n"
        for n in range(18)
    )
    return f'import {{ store }} from "./m{number - 1}";\n{body}'


def project(folder, name, text, modules):
    folder.mkdir()
    (folder / name).write_text(text)
    (folder / ".gitignore").write_text("*.log\ndist/\n.env*\n")
    for number in range(modules):
        path = folder / f"src/part{number // 50}/m{number}.ts"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(module(number))
    return folder


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=9)
    parser.add_argument("--against", type=Path, help="a checkout of an earlier release")
    asked = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        root, string = Path(scratch), f"export const a = `{SHADER}`;"
        shutil.copytree(THREE / "examples/jsm", root / "jsm")
        (root / "node_modules").mkdir()
        (root / "node_modules/three").symlink_to(THREE)
        many = f"{MODULES:,} modules"
        rows = {
            "three's examples/jsm": (root / "jsm",),
            "One shader file": (project(root / "a", "a.frag", SHADER, 0),),
            f"The same, beside {many}": (project(root / "b", "a.frag", SHADER, MODULES),),
            "One string": (project(root / "c", "a.js", string, 0),),
            f"That string, beside {many}": (project(root / "d", "a.js", string, MODULES),),
        }
        if asked.against:
            rows["One shader file, with the other checkout"] = (root / "a", asked.against.resolve())
        runs = [{name: check(*row) for name, row in rows.items()} for _ in range(asked.runs + 1)]
    print("| `check .` on | Time | Errors | Not checked |\n|---|--:|--:|--:|")
    for name, (_, report) in runs[0].items():
        seconds = statistics.median(run[name][0] for run in runs[1:])
        errors = sum(each["severity"] == "error" for each in report["diagnostics"])
        print(f"| {name} | {seconds:.2f} s | {errors} | {len(report.get('not_checked', ()))} |")


if __name__ == "__main__":
    main()
