"""The VS Code extension, packaged as a user would, and scripts that use its sources."""

import fcntl
import json
import subprocess
import zipfile

from support.needs import REPOSITORY, need_program

EXTENSION = REPOSITORY / "integrations" / "vscode"


def package(vsix):
    command = [need_program("npm"), "run", "--silent", "package", "--", "--out", vsix]
    subprocess.run(command, cwd=EXTENSION, check=True, timeout=600)


def unpack(folder):
    """Builds the .vsix in `folder`, unless another process has, and returns its contents."""
    folder.mkdir(exist_ok=True)
    with open(folder / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (folder / "extension").exists():
            package(folder / "glslpack.vsix")
            with zipfile.ZipFile(folder / "glslpack.vsix") as archive:
                archive.extractall(folder)
    return folder / "extension"


def evaluate(script, data):
    """Runs a module, which may import the sources, on `data`. Returns the JSON that it prints."""
    esbuild = EXTENSION / "node_modules" / ".bin" / "esbuild"
    flags = ["--bundle", "--platform=node", "--format=esm", "--packages=external"]
    options = {"cwd": EXTENSION, "stdout": subprocess.PIPE, "text": True, "check": True}
    script = f"const data = {json.dumps(data)};\n{script}"
    module = subprocess.run([esbuild, *flags], input=script, **options).stdout
    node = [need_program("node"), "--input-type=module"]
    return json.loads(subprocess.run(node, input=module, timeout=120, **options).stdout)
