"""Times `glslpack build` and `check`, each beside its peer, and finds their peak memory.

Run `./setup.sh --tests` once, then `python benchmarks/speed.py --against DIR`. It prints a Markdown
table. The peer of many entries is vite-plugin-glsl's loader and one glslangValidator call. That of
one entry is the checkout in DIR, such as an older release.
"""

import argparse
import os
import shutil
import statistics
import sys
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from speed_processes import Command, Usage, measure
from speed_workload import write_workload

PEER = Path(__file__).resolve().with_name("speed_peer.mjs")
CHECKOUT = Path(__file__).resolve().parents[1]
BUILD = ("build", "shaders", "-o", "dist")
CHECK = ("check", "shaders")
# glslang overlooks an endless loop, so glslpack has to load its parser for this function.
NEEDS_PARSER = "\nfloat halved(float x) { while (x > 1.0) x *= 0.5; return x; }\n"
# A small build is short, and so is timed more often.
SMALL_RUNS = 3


class Work(NamedTuple):
    """What one tool does in a project."""

    prepare: Callable[[], None]
    commands: Sequence[Command]

    def usage(self, *, sampling: float | None = None) -> Usage:
        self.prepare()
        return measure(self.commands, sampling)


class Project:
    """A folder of entries, and the work that the tools do on it."""

    def __init__(self, folder: Path, entries: int, ending: str = "") -> None:
        self.folder = folder
        write_workload(folder / "shaders", entries)
        self._append(ending)

    def peer(self) -> Work:
        names = [path.name for path in (self.folder / "shaders").glob("*.frag")]
        loading = Command(["node", str(PEER), "shaders", "peer"], self.folder)
        validating = Command(["glslangValidator", *names], self.folder / "peer")
        return Work(lambda: self._remove("peer"), [loading, validating])

    def cold(self, checkout: Path = CHECKOUT, arguments: Sequence[str] = BUILD) -> Work:
        command = self._glslpack(checkout, arguments)
        return Work(lambda: self._remove("dist", ".glslpack-cache"), [command])

    def again(self, edit: str = "") -> Work:
        """A build that follows one of `cold` or `again`, after an edit to one entry."""
        return Work(lambda: self._append(edit), [self._glslpack(CHECKOUT, BUILD)])

    def _glslpack(self, checkout: Path, arguments: Sequence[str]) -> Command:
        # Checkouts with different grammars would replace each other's tables.
        cache = self.folder.with_name("cache" if checkout == CHECKOUT else "other-cache")
        environment = {"PYTHONPATH": str(checkout), "XDG_CACHE_HOME": str(cache)}
        return Command([sys.executable, "-m", "glslpack", *arguments], self.folder, environment)

    def _remove(self, *names: str) -> None:
        for name in names:
            shutil.rmtree(self.folder / name, ignore_errors=True)

    def _append(self, text: str) -> None:
        with (self.folder / "shaders" / "scene0.frag").open("a", encoding="utf-8") as entry:
            entry.write(text)


class Row(NamedTuple):
    """One line of the table."""

    label: str
    work: Work
    target: str = ""


class Table:
    """Measures rows, and prints them."""

    def __init__(self, *, by_cpu: bool) -> None:
        self._by_cpu = by_cpu
        print("| Work | glslpack | Peer | Ratio | Target | Memory | Peer's memory |")
        print("|---|--:|--:|--:|--:|--:|--:|")

    def add(self, rows: Sequence[Row], peer: Work, runs: int) -> None:
        """The rows and their peer take turns, to share any slow spell."""
        works = [*(row.work for row in rows), peer]
        # Watching memory takes time, so it has a run of its own. That also fills Python's caches.
        memory = [work.usage(sampling=0.004).megabytes for work in works]
        rounds = [[self._seconds(work.usage()) for work in works] for _ in range(runs)]
        seconds = [statistics.median(times) for times in zip(*rounds, strict=True)]
        for index, row in enumerate(rows):
            _print_row(row, (seconds[index], seconds[-1]), (memory[index], memory[-1]))

    def add_once(self, row: Row, peer: Work) -> None:
        """For long work: one run gives both the time and the memory."""
        own, other = (work.usage(sampling=0.25) for work in (row.work, peer))
        _print_row(
            row, (self._seconds(own), self._seconds(other)), (own.megabytes, other.megabytes)
        )

    def _seconds(self, usage: Usage) -> float:
        return usage.cpu_seconds if self._by_cpu else usage.seconds


def _print_row(row: Row, seconds: tuple[float, float], megabytes: tuple[float, float]) -> None:
    times = [f"{value:.{3 if value < 1 else 2}f} s" for value in seconds]
    sizes = [f"{value:.0f} MB" if value else "" for value in megabytes]
    cells = [row.label, *times, f"{seconds[0] / seconds[1]:.2f}", row.target, *sizes]
    print(f"| {' | '.join(cells)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=5, help="runs of each row")
    parser.add_argument("--quick", action="store_true", help="leave out the 10,000 entries")
    parser.add_argument("--against", type=Path, metavar="DIR", help="the peer of one entry")
    parser.add_argument("--cpu", action="store_true", help="count CPU time, on a busy machine")
    arguments = parser.parse_args()
    if arguments.against and not (arguments.against / "glslpack").is_dir():
        parser.error(f"{arguments.against} is not a checkout of glslpack")
    if arguments.runs < 1:
        parser.error("--runs must be at least 1")
    with tempfile.TemporaryDirectory() as scratch:
        # An installed package has its bytecode compiled; a checkout may not.
        os.environ["PYTHONPYCACHEPREFIX"] = os.path.join(scratch, "bytecode")
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        other = arguments.against and arguments.against.resolve()
        run_all(Path(scratch), other, arguments.runs, arguments.quick, arguments.cpu)


def run_all(scratch: Path, other: Path | None, runs: int, is_quick: bool, by_cpu: bool) -> None:
    parsed = Project(scratch / "parsed", 1, NEEDS_PARSER)
    # These make the bytecode and the parser's tables.
    parsed.cold(arguments=CHECK).usage()
    for checkout in filter(None, (CHECKOUT, other)):
        parsed.cold(checkout).usage()
    table = Table(by_cpu=by_cpu)
    if other:
        one = Project(scratch / "one", 1)
        for label, project in (("One entry", one), ("One entry that needs the parser", parsed)):
            table.add([Row(label, project.cold(), "0.8")], project.cold(other), SMALL_RUNS * runs)
    few, many = Project(scratch / "few", 4), Project(scratch / "many", 1000)
    table.add([Row("4 entries, cold", few.cold(), "2.0")], few.peer(), SMALL_RUNS * runs)
    builtin = (*CHECK, "--validator", "builtin")
    rows = [
        Row("1,000 entries, cold", many.cold(), "1.0"),
        Row("1,000 entries, nothing changed", many.again(), "0.2"),
        Row("1,000 entries, one edited", many.again("// Edited.\n")),
        Row("1,000 entries, `check`", many.cold(arguments=CHECK)),
        Row("1,000 entries, `check --validator builtin`", many.cold(arguments=builtin)),
    ]
    table.add(rows, many.peer(), runs)
    if not is_quick:
        huge = Project(scratch / "huge", 10_000)
        table.add_once(Row("10,000 entries, cold", huge.cold()), huge.peer())


if __name__ == "__main__":
    main()
