"""Times the formatter beside clang-format and prettier-plugin-glsl, on LYGIA's GLSL files.

Run `./setup.sh --tests` once, then `python benchmarks/format_speed.py`. It installs the two peers
in a temporary folder, and prints a Markdown table. Each tool rewrites a fresh copy of the files in
one call, and its start is counted.
"""

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[1]
LYGIA = CHECKOUT / "tests" / "node" / "node_modules" / "lygia"
CLANG_FORMAT = "clang-format==23.1.8"
PRETTIER = ["prettier@3.10.3", "prettier-plugin-glsl@0.2.5"]
ENGINE = """
import gc, sys
gc.set_threshold(500_000)  # As the command line does.
from glslpack.format import format_bytes, indent_for
for path in sys.argv[1:]:
    with open(path, "rb") as file:
        old = file.read()
    if (new := format_bytes(old, indent_for(path))) != old:
        with open(path, "wb") as file:
            file.write(new)
"""
GLSLPACK = [sys.executable, "-c", ENGINE]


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


def seconds(command: list[str], texts: list[bytes], folder: Path) -> float:
    """The time to format files with these texts. A peer may fail on some."""
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    names = [f"{number}.glsl" for number in range(len(texts))]
    for name, text in zip(names, texts, strict=True):
        (folder / name).write_bytes(text)
    started = time.perf_counter()
    done = subprocess.run([*command, *names], cwd=folder, capture_output=True, text=True)
    elapsed = time.perf_counter() - started
    is_unchanged = texts == [(folder / name).read_bytes() for name in names]
    if is_unchanged or (done.returncode and command is GLSLPACK):
        sys.exit(f"{command[0]} failed:\n{done.stderr[-2000:]}")
    return elapsed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=5, help="runs of each case")
    runs = parser.parse_args().runs
    texts = [path.read_bytes() for path in sorted(LYGIA.rglob("*.glsl"))]
    if not texts:
        sys.exit("LYGIA is missing: run ./setup.sh --tests")
    joined = b"\n".join(texts) + b"\n"
    with tempfile.TemporaryDirectory() as scratch:
        peers = install_peers(Path(scratch, "peers"))
        # An installed package has its bytecode compiled; a checkout may not.
        os.environ["PYTHONPYCACHEPREFIX"] = os.path.join(scratch, "bytecode")
        os.environ["PYTHONPATH"] = str(CHECKOUT)
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        folder = Path(scratch, "files")
        seconds(GLSLPACK, texts, folder)
        cases = {
            f"glslpack, {len(texts)} files": (GLSLPACK, texts),
            **{name: (command, texts) for name, command in peers.items()},
            "glslpack, ten times the files": (GLSLPACK, texts * 10),
            "glslpack, all in one file": (GLSLPACK, [joined]),
            "glslpack, one file of ten times that size": (GLSLPACK, [joined * 10]),
        }
        # The cases take turns, to share any slow spell.
        rounds = [[seconds(*case, folder) for case in cases.values()] for _ in range(runs)]
    medians = [statistics.median(times) for times in zip(*rounds, strict=True)]
    print("| Case | Time | Ratio to the first |\n|---|--:|--:|")
    for name, median in zip(cases, medians, strict=True):
        print(f"| {name} | {median:.2f} s | {median / medians[0]:.2f} |")


if __name__ == "__main__":
    main()
