"""Times `glslpack build` beside vite-plugin-glsl's loader and one glslangValidator call.

Run `./setup.sh --tests` once, then `python benchmarks/speed.py`. It prints a Markdown table.
With `--against DIR` it also times the checkout in DIR, such as an older release, turn by turn.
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
CHECKOUT = Path(__file__).resolve().parents[1]
BUILD = [sys.executable, "-m", "glslpack", "build", "shaders", "-o", "dist"]
CASES = {"cold": "cold", "same": "nothing changed", "edit": "one edited"}

Clock = Callable[[], float]


def run(command: list[str], folder: Path, env: dict[str, str] | None = None) -> None:
    done = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{command[0]} failed:\n{done.stdout[-2000:]}{done.stderr[-2000:]}")


def peer(folder: Path) -> None:
    run(["node", str(PEER), "shaders", "peer"], folder)
    run(["glslangValidator", *os.listdir(folder / "peer")], folder / "peer")


def environment(checkout: Path) -> dict[str, str]:
    return os.environ | {"PYTHONPATH": str(checkout)}


def glslpack(folder: Path, checkout: Path = CHECKOUT) -> None:
    run(BUILD, folder, environment(checkout))


def cpu_time() -> float:
    """The user and system time of all finished child processes."""
    return os.times().children_user + os.times().children_system


def seconds(clock: Clock, action: Callable[..., None], *arguments: Path) -> float:
    started = clock()
    action(*arguments)
    return clock() - started


def clean(folder: Path) -> None:
    for name in ("dist", "peer", ".glslpack-cache"):
        shutil.rmtree(folder / name, ignore_errors=True)


def measure(folder: Path, checkouts: list[Path], runs: int, clock: Clock) -> dict[str, list[float]]:
    """The median of each case, for each checkout. They take turns, to share any slow spell."""
    times: dict[str, list[list[float]]] = {case: [[] for _ in checkouts] for case in CASES}
    peers = []
    for _ in range(runs):
        clean(folder)
        peers.append(seconds(clock, peer, folder))
        for index, checkout in enumerate(checkouts):
            clean(folder)
            for case in CASES:
                if case == "edit":
                    with (folder / "shaders" / "scene0.frag").open("a") as entry:
                        entry.write("// Edited.\n")
                times[case][index].append(seconds(clock, glslpack, folder, checkout))
    medians = {case: list(map(statistics.median, each)) for case, each in times.items()}
    return medians | {"peer": [statistics.median(peers)]}


def peak_megabytes(folder: Path) -> float:
    """Of a cold build's processes together, glslang too, with shared pages counted once."""
    clean(folder)
    peak = 0
    env = environment(CHECKOUT)
    with subprocess.Popen(BUILD, cwd=folder, env=env, stderr=subprocess.DEVNULL) as build:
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


def row(case: str, own: list[float], peers: float, target: str = "") -> None:
    cells = [f"{own[0]:.2f} s", f"{peers:.2f} s", f"{own[0] / peers:.2f}", target]
    cells += [f"{other:.2f} s, {other / peers:.2f}" for other in own[1:]]
    print(f"| {case} | {' | '.join(cells)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=5, help="runs of each case")
    parser.add_argument("--quick", action="store_true", help="leave out the 10,000 entries")
    parser.add_argument("--against", type=Path, metavar="DIR", help="another checkout to time")
    parser.add_argument("--cpu", action="store_true", help="count CPU time, on a busy machine")
    arguments = parser.parse_args()
    checkouts = [CHECKOUT]
    if arguments.against:
        if not (arguments.against / "glslpack").is_dir():
            parser.error(f"{arguments.against} is not a checkout of glslpack")
        checkouts.append(arguments.against.resolve())
    clock = cpu_time if arguments.cpu else time.perf_counter
    with tempfile.TemporaryDirectory() as scratch:
        # An installed package has its bytecode compiled; a checkout may not.
        os.environ["PYTHONPYCACHEPREFIX"] = os.path.join(scratch, "bytecode")
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)

        def project(entries: int) -> Path:
            write_workload(Path(scratch, str(entries), "shaders"), entries)
            return Path(scratch, str(entries))

        small, large = project(4), project(1000)
        for checkout in checkouts:
            glslpack(large, checkout)
        others = len(checkouts) - 1
        print("| Build | glslpack | Peer | Ratio | Target |" + " Other checkout |" * others)
        print("|---|--:|--:|--:|--:|" + "--:|" * others)
        times = measure(small, checkouts, 3 * arguments.runs, clock)
        row("4 entries, cold", times["cold"], times["peer"][0], "2.0")
        times = measure(large, checkouts, arguments.runs, clock)
        for (case, label), target in zip(CASES.items(), ("1.0", "0.2", ""), strict=True):
            row(f"1,000 entries, {label}", times[case], times["peer"][0], target)
        if not arguments.quick:
            huge, cold = project(10_000), []
            for checkout in checkouts:
                clean(huge)
                cold.append(seconds(clock, glslpack, huge, checkout))
            row("10,000 entries, cold", cold, seconds(clock, peer, huge))
            print(f"\n10,000 entries take {cold[0] / times['cold'][0]:.1f} times as long as 1,000.")
            if sys.platform == "linux":
                print(f"All their processes together peak at {peak_megabytes(huge):.0f} MB.")


if __name__ == "__main__":
    main()
