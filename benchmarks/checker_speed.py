"""Times whole `glslpack check` commands with the built-in checker, and with glslang.

Run `python benchmarks/checker_speed.py`. With `--against DIR` it also times the checkout in DIR,
turn by turn. benchmarks/growth.py has the checker's growth.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))

from growth import sound_functions
from speed_processes import cpu_time
from speed_workload import write_workload

from support.needs import REPOSITORY
from support.project import COMMAND

RUNS = 5


def seconds(checkout, folder, flags):
    """The wall and CPU time of checking a folder once."""
    command, environment = (
        [*COMMAND, "check", ".", "--no-cache", *flags],
        {"PYTHONPATH": str(checkout)},
    )
    before, started = cpu_time(), time.perf_counter()
    subprocess.run(
        command, cwd=folder, env=os.environ | environment, capture_output=True, check=True
    )
    return time.perf_counter() - started, cpu_time() - before


def cells(checkouts, folder, *flags):
    """The median wall and CPU time, each with its ratio to that of any second checkout."""
    runs = [[seconds(checkout, folder, flags) for checkout in checkouts] for _ in range(RUNS)]
    for clock in (0, 1):
        own, *other = (
            statistics.median(t[clock] for t in times) for times in zip(*runs, strict=True)
        )
        yield f"{own:.2f} s" + "".join(f" ({own / theirs:.2f})" for theirs in other)


def sharing_a_chunk(folder, entries):
    """If the chunk is analysed once, twenty entries take little longer than one."""
    version, _, rest = sound_functions(300).partition("\n")
    folder.mkdir()
    (folder / "chunk.glsl").write_text(rest.partition("void main")[0], "utf-8")
    for index in range(entries):
        main = f"void main() {{ color = vec4(f{index}(u_time)); }}"
        (folder / f"{index}.frag").write_text(
            f'{version}\n#include "chunk.glsl"\n{main}\n', "utf-8"
        )
    return folder


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--against", type=Path, metavar="DIR", help="another checkout to time")
    against = parser.parse_args().against
    checkouts = [REPOSITORY, *([against.resolve()] if against else [])]
    print("| Checked | Built-in checker, wall | CPU | With glslang, wall | CPU |")
    print("|---|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as root:
        write_workload(Path(root, "distinct"), 200)
        for name, folder in {
            "`shaders/`": REPOSITORY / "shaders",
            "One entry with a chunk of 300 functions": sharing_a_chunk(Path(root, "one"), 1),
            "20 entries that share that chunk": sharing_a_chunk(Path(root, "many"), 20),
            "200 entries of the build benchmark": Path(root, "distinct"),
        }.items():
            row = [*cells(checkouts, folder, "--validator", "builtin"), *cells(checkouts, folder)]
            print(f"| {name} | {' | '.join(row)} |", flush=True)


if __name__ == "__main__":
    main()
