"""The VS Code extension, packaged as a user would, and scripts that use its sources."""

import json
import subprocess
import zipfile

from support.needs import REPOSITORY, need_program
from support.release import artifact

EXTENSION = REPOSITORY / "integrations" / "vscode"


def unpack(folder, released):
    """Unpacks the release's .vsix in `folder`."""
    with zipfile.ZipFile(artifact(released, ".vsix")) as archive:
        archive.extractall(folder)


def evaluate(script, data):
    """Runs a module, which may import the sources, on `data`. Returns the JSON that it prints."""
    esbuild = EXTENSION / "node_modules" / ".bin" / "esbuild"
    flags = ["--bundle", "--platform=node", "--format=esm", "--packages=external"]
    options = {"cwd": EXTENSION, "stdout": subprocess.PIPE, "text": True, "check": True}
    script = f"const data = {json.dumps(data)};\n{script}"
    module = subprocess.run([esbuild, *flags], input=script, **options).stdout
    node = [need_program("node"), "--input-type=module"]
    return json.loads(subprocess.run(node, input=module, timeout=120, **options).stdout)
