"""Runs the commands of benchmarks, and measures their time and memory."""

import contextlib
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple


class Command(NamedTuple):
    """A command line, where it runs, and what it adds to the environment."""

    words: Sequence[str]
    folder: Path
    environment: Mapping[str, str] = {}


class Usage(NamedTuple):
    """What some commands took, with all the processes that they started."""

    seconds: float
    cpu_seconds: float
    megabytes: float
    """The peak, with shared pages counted once. 0 unless it was sampled, which takes Linux."""


def measure(commands: Sequence[Command], sampling: float | None = None) -> Usage:
    """Runs commands in turn, and exits if one fails. `sampling` is in seconds."""
    cpu_before, started = cpu_time(), time.perf_counter()
    kilobytes = max(_run(command, sampling) for command in commands)
    return Usage(time.perf_counter() - started, cpu_time() - cpu_before, kilobytes * 1024 / 1e6)


def _run(command: Command, sampling: float | None) -> int:
    """Runs a command, and returns its peak in kilobytes."""
    words, folder, environment = command
    peak = 0
    with tempfile.TemporaryFile() as output:
        env = {**os.environ, **environment}
        with subprocess.Popen(words, cwd=folder, env=env, stdout=output, stderr=output) as process:
            while sampling and process.poll() is None:
                peak = max(peak, _tree_kilobytes(process.pid))
                with contextlib.suppress(subprocess.TimeoutExpired):
                    process.wait(sampling)
        if process.returncode:
            output.seek(0)
            sys.exit(f"{words[0]} failed:\n{output.read().decode(errors='replace')[-2000:]}")
    return peak


def cpu_time() -> float:
    """The user and system seconds of all finished child processes."""
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def peak_megabytes(pid: int) -> float:
    """The most memory that a running process has held. It takes Linux."""
    return int(Path(f"/proc/{pid}/status").read_text().split("VmHWM:")[1].split()[0]) * 1024 / 1e6


def _tree_kilobytes(pid: int | str) -> int:
    with contextlib.suppress(OSError, IndexError):
        own = Path(f"/proc/{pid}/smaps_rollup").read_text().split("Pss:")[1].split()[0]
        lists = [path.read_text() for path in Path(f"/proc/{pid}/task").glob("*/children")]
        return int(own) + sum(map(_tree_kilobytes, " ".join(lists).split()))
    return 0
