"""Times `glslpack build --emit spv` beside one glslc process a file on every core.

Run `python benchmarks/spirv_speed.py FOLDER` after `./setup.sh --tests`.
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from speed import CHECKOUT
from speed_processes import Command, cpu_time, measure

SUFFIXES = "vert frag comp geom tesc tese task mesh rgen rchit rahit rmiss rint rcall".split()
_NEEDS_1_2 = re.compile(rb"GL_EXT_(ray_|mesh_shader)")


def shaders_in(folder):
    return sorted(path for path in folder.rglob("*") if path.suffix[1:] in SUFFIXES)


def target_flag(shader):
    return f"--target-env=vulkan1.{2 if _NEEDS_1_2.search(shader.read_bytes()) else 0}"


def compile_together(shaders, output):
    """One glslc call for each Vulkan version. Returns the module of each shader that compiles."""
    output.mkdir()
    calls = {}
    for index, shader in enumerate(shaders):
        # glslc names an output after its input, and shaders in different folders share names.
        link = shader.with_name(f"glslc{index}{shader.suffix}")
        calls.setdefault(target_flag(shader), {})[link] = shader
    with tempfile.TemporaryDirectory() as scratch:
        top = os.path.commonpath([each.parent for each in shaders])
        shutil.copytree(top, scratch, dirs_exist_ok=True)
        for flag, named in calls.items():
            copies = [
                shutil.copy(old, scratch / new.relative_to(top)) for new, old in named.items()
            ]
            subprocess.run(["glslc", "-c", flag, *copies], cwd=output, capture_output=True)
    made = {int(path.name.split(".")[0].removeprefix("glslc")): path for path in output.iterdir()}
    return {shaders[index]: path for index, path in sorted(made.items())}


def compile_apart(shaders, output):
    output.mkdir()
    calls = [["glslc", target_flag(s), s, "-o", f"{i}.spv"] for i, s in enumerate(shaders)]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(lambda command: measure([Command(command, output)]), calls))


def glslpack(root, compiler):
    """Builds with nothing on the PATH but glslang and this compiler."""
    (tools := root / compiler).mkdir(exist_ok=True)
    for name in {compiler, "glslangValidator"} - set(os.listdir(tools)):
        (tools / name).symlink_to(shutil.which(name))
    command = [sys.executable, "-m", "glslpack", "build", "shaders", "--emit", "spv"]
    environment = {"PYTHONPATH": str(CHECKOUT), "PATH": str(tools)}
    measure([Command([*command, "-o", f"dist-{compiler}"], root, environment)])


def timed(action, *arguments):
    wall, cpu = time.perf_counter(), cpu_time()
    action(*arguments)
    return time.perf_counter() - wall, cpu_time() - cpu


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch)
        folder = shutil.copytree(parser.parse_args().folder, root / "shaders")
        shaders = list(compile_together(shaders_in(folder), root / "sound"))
        for broken in set(shaders_in(folder)).difference(shaders):
            broken.unlink()
        rows = {
            "One glslc process a file": (compile_apart, shaders, root / "apart"),
            "One glslc call a Vulkan version": (compile_together, shaders, root / "together"),
            "glslpack with glslc, cold": (glslpack, root, "glslc"),
            "glslpack, nothing changed": (glslpack, root, "glslc"),
            "glslpack without glslc, cold": (glslpack, root, "glslangValidator"),
        }
        print(f"{len(shaders)} shaders on {os.cpu_count()} cores\n")
        print("| Build | Wall | Ratio | CPU | Ratio |\n|---|--:|--:|--:|--:|")
        peer = None
        for title, call in rows.items():
            times = timed(*call)
            peer = peer or times
            cells = (
                f"{ours:.2f} s | {ours / base:.3f}" for ours, base in zip(times, peer, strict=True)
            )
            print(f"| {title} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
