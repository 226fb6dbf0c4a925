"""Times `glslpack build --minify` beside spglsl, and on a large shader and ten times its code.

Run `python benchmarks/minify_time.py` after `./setup.sh --tests`.
"""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))

from speed import BUILD, Project, Row, Table, Work
from speed_processes import Command

from glslpack.semantics.builtins import is_reserved
from glslpack.semantics.types import is_swizzle
from glslpack.syntax.tokens import COMMENT, NAME
from support.compiling import compile_all, text_of
from support.corpora import RAYMARCH
from support.project import COMMAND

PEER = Path(__file__).resolve().with_name("minify_peer.mjs")
DIRECTIVES = "if ifdef ifndef elif else endif define undef extension enable".split()
SHARED = {"u_resolution", "u_time", "fragColor", *DIRECTIVES}


def repeated(bundle, copies):
    """Each copy has names of its own, and all of them are drawn, so none is shaken out."""
    head, marker, body = COMMENT.sub("", bundle).partition("uniform float u_time;\n")

    def copy(number):
        def rename(match):
            name = match[0]
            is_fixed = name in SHARED or is_reserved(name) or is_swizzle(name)
            return name if is_fixed else f"{name.rstrip('_')}_{number}"

        return NAME.sub(rename, body).replace("fragColor =", "fragColor +=")

    calls = " ".join(f"main_{number}();" for number in range(copies))
    main = f"void main() {{ fragColor = vec4(0.0); {calls} }}\n"
    return head + marker + "".join(map(copy, range(copies))) + main


def seconds(folder, flags):
    times = []
    for _ in range(5):
        start = time.perf_counter()
        command = [*COMMAND, "build", "scene.frag", "-o", "out", "--no-cache", *flags]
        subprocess.run(command, cwd=folder, check=True, capture_output=True)
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def beside_peer(scratch):
    """spglsl has no includes, so it gets the plain bundles, for free."""
    project = Project(scratch / "project", 100)
    project.cold(arguments=("build", "shaders", "-o", "plain")).usage()
    peer = Command(["node", str(PEER), "plain", "peer"], project.folder)
    rows = [
        Row(
            "100 entries, `--minify`, CPU time", project.cold(arguments=(*BUILD, "--minify")), "1.0"
        ),
        Row("The same with `--mangle`", project.cold(arguments=(*BUILD, "--minify", "--mangle"))),
    ]
    Table(by_cpu=True).add(rows, Work(lambda: None, [peer]), runs=5)


def main():
    with tempfile.TemporaryDirectory() as scratch:
        beside_peer(Path(scratch))
    bundle = text_of(compile_all([RAYMARCH])[0])
    print("\n| Source without comments | No optimising | `--minify` | `--minify --freeze` |")
    print("|--:|--:|--:|--:|")
    for copies in (1, 10):
        with tempfile.TemporaryDirectory() as folder:
            size = Path(folder, "scene.frag").write_text(repeated(bundle, copies), "utf-8")
            modes = ([], ["--minify"], ["--minify", "--freeze"])
            cells = " | ".join(f"{seconds(folder, flags):.2f} s" for flags in modes)
            print(f"| {size // 1000} kB | {cells} |")


if __name__ == "__main__":
    main()
