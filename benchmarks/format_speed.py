"""Times the formatter beside clang-format and prettier-plugin-glsl, on LYGIA's GLSL files.

Run `./setup.sh --tests` once, then `python benchmarks/format_speed.py`. It installs the two peers
in a temporary folder, and prints a Markdown table. Each tool rewrites a fresh copy of the files in
one call, and its start is counted. One that takes over a minute is stopped, and not run again.
"""

import argparse
import math
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from speed_processes import cpu_time

CHECKOUT = Path(__file__).resolve().parents[1]
LYGIA = CHECKOUT / "tests" / "node" / "node_modules" / "lygia"
CLANG_FORMAT = "clang-format==23.1.8"
PRETTIER = ["prettier@3.10.3", "prettier-plugin-glsl@0.2.5"]
LIMIT = 60
GLSLPACK = [sys.executable, "-m", "glslpack", "format"]


def install_peers(folder: Path) -> dict[str, list[str]]:
    """The command of each peer."""
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--target", str(folder)]
    subprocess.run([*pip, CLANG_FORMAT], check=True)
    subprocess.run(["npm", "install", "--silent", "--prefix", str(folder), *PRETTIER], check=True)
    modules = folder / "node_modules"
    locate = ["node", "-p", "require.resolve('prettier-plugin-glsl')"]
    plugin = subprocess.check_output(locate, cwd=folder, text=True).strip()
    prettier = ["node", str(modules / "prettier" / "bin" / "prettier.cjs")]
    return {
        # The program itself, without the Python script that the wheel puts in front of it.
        "clang-format": [str(folder / "clang_format" / "data" / "bin" / "clang-format"), "-i"],
        "prettier-plugin-glsl": [*prettier, "--plugin", plugin, "--write"],
    }


def seconds(
    command: list[str], texts: list[bytes], folder: Path, clock: Callable[[], float]
) -> float:
    """The time to format files with these texts. A peer may fail on some."""
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    names = [f"{number}.glsl" for number in range(len(texts))]
    for name, text in zip(names, texts, strict=True):
        (folder / name).write_bytes(text)
    started = clock()
    try:
        done = subprocess.run(
            [*command, *names], cwd=folder, capture_output=True, text=True, timeout=LIMIT
        )
    except subprocess.TimeoutExpired:
        return math.inf
    elapsed = clock() - started
    is_unchanged = texts == [(folder / name).read_bytes() for name in names]
    if is_unchanged or (done.returncode and command is GLSLPACK):
        sys.exit(f"{command[0]} failed:\n{done.stderr[-2000:]}")
    return elapsed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=5, help="runs of each case")
    parser.add_argument("--cpu", action="store_true", help="count CPU time, on a busy machine")
    arguments = parser.parse_args()
    clock = cpu_time if arguments.cpu else time.perf_counter
    texts = [path.read_bytes() for path in sorted(LYGIA.rglob("*.glsl"))]
    if not texts:
        sys.exit("LYGIA is missing: run ./setup.sh --tests")
    # Ten times all of them would be past the limit on a file's size.
    joined = b"\n".join(texts[::5]) + b"\n"
    with tempfile.TemporaryDirectory() as scratch:
        peers = install_peers(Path(scratch, "peers"))
        # An installed package has its bytecode compiled; a checkout may not.
        os.environ["PYTHONPYCACHEPREFIX"] = os.path.join(scratch, "bytecode")
        os.environ["PYTHONPATH"] = str(CHECKOUT)
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        folder = Path(scratch, "files")
        seconds(GLSLPACK, texts, folder, clock)
        cases = {
            f"glslpack, {len(texts)} files": (GLSLPACK, texts),
            **{name: (command, texts) for name, command in peers.items()},
            "glslpack, ten times the files": (GLSLPACK, texts * 10),
            "glslpack, a fifth of them in one file": (GLSLPACK, [joined]),
            "glslpack, one file of ten times that size": (GLSLPACK, [joined * 10]),
        }
        # The cases take turns, to share any slow spell.
        times: dict[str, list[float]] = {name: [] for name in cases}
        for name in list(cases) * arguments.runs:
            if math.inf not in times[name]:
                times[name].append(seconds(*cases[name], folder, clock))
    first, *_ = medians = list(map(statistics.median, times.values()))
    print("| Case | Time | Ratio to the first |\n|---|--:|--:|")
    for name, median in zip(cases, medians, strict=True):
        is_stopped = math.isinf(median)
        cells = f"over {LIMIT} s | " if is_stopped else f"{median:.2f} s | {median / first:.2f}"
        print(f"| {name} | {cells} |")


if __name__ == "__main__":
    main()
