"""Measures the lints: their cost, what they find in libraries, and their agreement with others.

Run `python benchmarks/lints.py [time|libraries|limits|offsets]...`; by default, all four.
"""

import random
import statistics
import sys
import tempfile
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))

from checker_speed import seconds
from speed_workload import write_workload

from glslpack.diagnostics import LINT_CODES, merge_repeats
from support.browser import Browser
from support.compiling import compile_all
from support.corpora import gl_transitions, lygia_entries
from support.needs import REPOSITORY, need_package
from support.project import NO_LINTS
from support.resources import SETTINGS, layout_pairs, link_verdicts

ENTRIES, RUNS, PROGRAMS, BLOCKS = 1000, 9, 200, 300


def time():
    """`check --validator builtin` as it is, and with every lint ignored, in turns."""
    with tempfile.TemporaryDirectory() as root:
        write_workload(folder := Path(root, "entries"), ENTRIES)
        for validator in (["--validator", "builtin"], []):
            runs = [
                [seconds(REPOSITORY, folder, [*validator, *flags]) for flags in ([], NO_LINTS)]
                for _ in range(RUNS)
            ]
            for index, clock in enumerate(("wall", "CPU")):
                sides = zip(*runs, strict=True)
                on, off = (statistics.median(run[index] for run in side) for side in sides)
                name = " ".join(validator) or "with glslang"
                print(
                    f"{name}, {clock}: {on:.2f} s with lints, {off:.2f} s without: {on / off:.2f}"
                )


def libraries():
    """Each warning in LYGIA and gl-transitions, under the target that has every default lint."""
    lygia = need_package("lygia")
    head = "#version 330\nout vec4 color;\n"
    alone = (path.relative_to(lygia).as_posix() for path in sorted(lygia.rglob("*.glsl")))
    sources = [f'{head}#include "{name}"\nvoid main() {{ color = vec4(0); }}' for name in alone]
    sources += [text.replace('"lygia/', '"') for text in lygia_entries().values()]
    sets = {"LYGIA": sources, "gl-transitions": [text for text, _ in gl_transitions().values()]}
    for name, texts in sets.items():
        # With the library as the project's root, it is no package.
        shaders = compile_all(texts, root=lygia, lint=True, target="gl")
        found = merge_repeats(d for s in shaders for d in s.diagnostics if d.code in LINT_CODES)
        counts = dict(Counter(str(warning.code) for warning in found))
        print(f"{name}: {sum(s.ok for s in shaders)} of {len(shaders)} entries compile; {counts}")
        for warning in found:
            print(f"  {warning.place}: {warning.message}\n    {warning.source_line.strip()}")


def limits():
    with Browser() as browser:
        for resource, version in SETTINGS:
            verdicts = link_verdicts(browser, random.Random(1), resource, version, PROGRAMS)
            refused = sum(refuses for _, refuses, _ in verdicts)
            differ = sum(refuses != warns for _, refuses, warns in verdicts)
            print(f"{resource}, ES {version}: {refused} of {PROGRAMS} do not link; {differ} differ")


def offsets():
    with tempfile.TemporaryDirectory() as folder:
        pairs = layout_pairs(random.Random(2), BLOCKS, Path(folder))
        print(f"{sum(theirs != ours for _, theirs, ours in pairs)} of {BLOCKS} blocks differ")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (time, libraries, limits, offsets)}
    for chosen in sys.argv[1:] or parts:
        parts[chosen]()
