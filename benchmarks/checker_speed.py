"""Times whole `glslpack check` commands with the built-in checker, and with glslang.

Run `python benchmarks/checker_speed.py`. benchmarks/growth.py has the checker's growth.
"""

import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))

from growth import sound_functions

from support.needs import REPOSITORY
from support.project import COMMAND

RUNS = 3


def seconds(folder, *flags):
    """The median wall and CPU time of checking a folder."""
    command = [*COMMAND, "check", ".", "--no-cache", *flags]
    times = []
    for _ in range(RUNS):
        before, started = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
        subprocess.run(command, cwd=folder, capture_output=True, check=True)
        wall, after = time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN)
        times.append((wall, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime))
    return map(statistics.median, zip(*times, strict=True))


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
    print("| Checked | Built-in checker, wall | CPU | With glslang, wall | CPU |")
    print("|---|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as root:
        for name, folder in {
            "`shaders/`": REPOSITORY / "shaders",
            "One entry with a chunk of 300 functions": sharing_a_chunk(Path(root, "one"), 1),
            "20 entries that share that chunk": sharing_a_chunk(Path(root, "many"), 20),
        }.items():
            times = (*seconds(folder, "--validator", "builtin"), *seconds(folder))
            print(f"| {name} | {' | '.join(f'{each:.2f} s' for each in times)} |", flush=True)


if __name__ == "__main__":
    main()
