"""web-tree-sitter in the extension."""

import json
import shutil
import subprocess

from support.needs import need_program
from support.npm import PACKAGE
from support.trees import engine_script, native_trees
from support.vscode import EXTENSION


def test_trees_are_the_native_ones(extension, tmp_path):
    # The script is bundled like the worker, and stands beside it in a copy.
    dist = shutil.copytree(extension / "dist", tmp_path / "dist")
    script = dist / "engine" / "trees.mjs"
    flags = ["--bundle", "--platform=node", "--format=esm", "--external:pyodide"]
    subprocess.run(
        [EXTENSION / "node_modules" / ".bin" / "esbuild", *flags, f"--outfile={script}"],
        input=engine_script(PACKAGE / "src" / "engine" / "python.ts"), text=True, check=True,
    )  # fmt: skip
    printed = subprocess.check_output([need_program("node"), script], timeout=240)
    assert json.loads(printed) == native_trees()
