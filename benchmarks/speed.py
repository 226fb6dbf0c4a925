"""Times `glslpack build` beside vite-plugin-glsl's loader and one glslangValidator call.

Run `./setup.sh --tests` once, then `python benchmarks/speed.py`. It prints a Markdown table.
"""

import argparse
import contextlib
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from speed_workload import write_workload

PEER = Path(__file__).resolve().with_name("speed_peer.mjs")
GLSLPACK = [str(Path(sys.executable).with_name("glslpack")), "build", "shaders", "-o", "dist"]


def run(command: list[str], folder: Path) -> None:
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{command[0]} failed:\n{done.stdout[-2000:]}{done.stderr[-2000:]}")


def peer(folder: Path) -> None:
    run(["node", str(PEER), "shaders", "peer"], folder)
    run(["glslangValidator", *os.listdir(folder / "peer")], folder / "peer")


def glslpack(folder: Path) -> None:
    run(GLSLPACK, folder)


def seconds(action: Callable[[Path], None], folder: Path) -> float:
    started = time.perf_counter()
    action(folder)
    return time.perf_counter() - started


def clean(folder: Path) -> None:
    for name in ("dist", "peer", ".glslpack-cache"):
        shutil.rmtree(folder / name, ignore_errors=True)


def measure(folder: Path, runs: int) -> dict[str, float]:
    """The median of each case. The cases take turns, so a slow spell is shared among them."""
    times: dict[str, list[float]] = {"peer": [], "cold": [], "same": [], "edit": []}
    for _ in range(runs):
        clean(folder)
        times["peer"].append(seconds(peer, folder))
        times["cold"].append(seconds(glslpack, folder))
        times["same"].append(seconds(glslpack, folder))
        with (folder / "shaders" / "scene0.frag").open("a") as entry:
            entry.write("// Edited.\n")
        times["edit"].append(seconds(glslpack, folder))
    return {case: statistics.median(each) for case, each in times.items()}


def peak_megabytes(folder: Path) -> float:
    """Of a cold build's processes together, glslang too, with shared pages counted once."""
    clean(folder)
    peak = 0
    with subprocess.Popen(GLSLPACK, cwd=folder, stderr=subprocess.DEVNULL) as build:
        while build.poll() is None:
            peak = max(peak, tree_kilobytes(build.pid))
            time.sleep(0.05)
    return peak * 1024 / 1e6


def tree_kilobytes(pid: int | str) -> int:
    with contextlib.suppress(OSError, IndexError):
        own = Path(f"/proc/{pid}/smaps_rollup").read_text().split("Pss:")[1].split()[0]
        lists = [path.read_text() for path in Path(f"/proc/{pid}/task").glob("*/children")]
        return int(own) + sum(map(tree_kilobytes, " ".join(lists).split()))
    return 0


def row(case: str, own: float, peers: float, target: str) -> None:
    print(f"| {case} | {own:.2f} s | {peers:.2f} s | {own / peers:.2f} | {target} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=5, help="runs of each case")
    parser.add_argument("--quick", action="store_true", help="leave out the 10,000 entries")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        # An installed package has its bytecode compiled; a checkout may not.
        os.environ["PYTHONPYCACHEPREFIX"] = os.path.join(scratch, "bytecode")
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)

        def project(entries: int) -> Path:
            write_workload(Path(scratch, str(entries), "shaders"), entries)
            return Path(scratch, str(entries))

        small, large = project(4), project(1000)
        for folder in (small, large):
            glslpack(folder)
        print("| Build | glslpack | Peer | Ratio | Target |\n|---|--:|--:|--:|--:|")
        times = measure(small, 3 * arguments.runs)
        row("4 entries, cold", times["cold"], times["peer"], "2.0")
        times = measure(large, arguments.runs)
        row("1,000 entries, cold", times["cold"], times["peer"], "1.5")
        row("1,000 entries, nothing changed", times["same"], times["peer"], "0.3")
        row("1,000 entries, one edited", times["edit"], times["peer"], "")
        if not arguments.quick:
            huge = project(10_000)
            cold = seconds(glslpack, huge)
            row("10,000 entries, cold", cold, seconds(peer, huge), "")
            print(f"\n10,000 entries take {cold / times['cold']:.1f} times as long as 1,000.")
            if sys.platform == "linux":
                print(f"All their processes together peak at {peak_megabytes(huge):.0f} MB.")


if __name__ == "__main__":
    main()
