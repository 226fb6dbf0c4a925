"""Compares glslpack's SPIR-V with glslc's for every shader in a folder, plain and minified.

Run `python benchmarks/spirv_agreement.py FOLDER` after `./setup.sh --tests`.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))

from spirv_speed import compile_together, shaders_in

from support import spirv

BUILDS = {"plain": [], "minified": ["--minify"]}


def build(folder, output, flags):
    """Builds with no stated target, and returns the manifest's records."""
    command = [sys.executable, "-m", "glslpack", "build", folder, "-o", output, "--keep-going"]
    subprocess.run(
        [*command, "--emit", "spv,manifest", *flags], cwd=output.parent, capture_output=True
    )
    return json.loads((output / "manifest.json").read_text("utf-8"))["bundles"]


def checks(ours, target, theirs):
    """The name of each check that a module passes."""
    yield "Built"
    try:
        spirv.validate(ours, target)
        yield "Pass spirv-val"
        if ours.read_bytes() == theirs.read_bytes():
            yield from ("Same bytes", "Same interface")
        elif spirv.interface(ours) == spirv.interface(theirs):
            yield "Same interface"
    except AssertionError as error:
        print(f"{ours.name}: {error}", file=sys.stderr)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder.resolve()
    columns = ["Built", "Pass spirv-val", "Same interface", "Same bytes"]
    with tempfile.TemporaryDirectory() as scratch:
        shaders = shaders_in(folder)
        references = compile_together(shaders, Path(scratch, "glslc"))
        print(f"glslc compiles {len(references)} of {len(shaders)} shaders.\n")
        print(f"| Build | {' | '.join(columns)} |\n|---|{'--:|' * len(columns)}")
        for title, flags in BUILDS.items():
            records, counts = build(folder, Path(scratch, title), flags), Counter()
            for shader, theirs in references.items():
                name = shader.relative_to(folder).as_posix()
                ours = Path(scratch, title, f"{name}.spv")
                passed = [*checks(ours, records[name]["target"], theirs)] if name in records else []
                counts.update(passed)
                if "Same interface" not in passed:
                    print(f"{title} {name}: only {passed}", file=sys.stderr)
            print(f"| {title} | {' | '.join(str(counts[each]) for each in columns)} |")


if __name__ == "__main__":
    main()
