"""Drives glslpack as a user would, in a folder of files."""

import json
import signal
import subprocess
import sys
import textwrap

from click.testing import CliRunner

from glslpack.cli import main
from glslpack.diagnostics import LINT_CODES

COMMAND = [sys.executable, "-m", "glslpack"]
NO_LINTS = [word for code in LINT_CODES for word in ("--ignore", code)]
"""For shaders that only declare things, and so never write their outputs."""
HEAD = "#version 300 es\nprecision highp float;\nout vec4 color;\n"


def fragment(top="", value="1.0"):
    """An ES 3.00 shader that paints `vec4(value)`; `top` starts on line 4."""
    return f"{HEAD}{textwrap.dedent(top).strip()}\nvoid main() {{ color = vec4({value}); }}\n"


class Project:
    def __init__(self, root):
        self.root = root

    def write(self, files):
        for name, content in files.items():
            path = self.root / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else content.encode())

    def read(self, name):
        return (self.root / name).read_text("utf-8")

    def files(self, folder="dist"):
        """The bytes of each file below a folder, by name, without the hidden ones."""
        paths = (path for path in sorted((self.root / folder).rglob("*")) if path.is_file())
        named = {path.relative_to(self.root / folder).as_posix(): path for path in paths}
        return {name: path.read_bytes() for name, path in named.items() if "/." not in f"/{name}"}

    def state(self):
        """Changes if anything in the project is added, removed or written."""
        return {
            path: path.is_file() and (path.read_bytes(), path.stat().st_mtime_ns)
            for path in self.root.rglob("*")
        }

    def run(self, *arguments, status=0, env=None):
        """Run in this process; returns click's result, with `stdout` and `stderr`."""
        result = CliRunner().invoke(
            main, list(map(str, arguments)), env=env, catch_exceptions=False
        )
        assert result.exit_code == status, result.output
        return result

    def start(self, *arguments, **options):
        """Start a real process, for the commands that keep running."""
        # A shell that runs the tests in the background has them, and their children, ignore Ctrl+C.
        # Undoing that in the child, with preexec_fn, would cost a copy of this large process.
        signal.signal(signal.SIGINT, signal.default_int_handler)
        return subprocess.Popen([*COMMAND, *map(str, arguments)], cwd=self.root, **options)

    def diagnostics(self, *arguments, status=1):
        return json.loads(self.run(*arguments, "--format", "json", status=status).stdout)[
            "diagnostics"
        ]

    def bundle(self, files, *flags):
        """Write `files`, build main.frag, and return the bundle."""
        self.write(files)
        self.run("build", "main.frag", "-o", "out", *flags)
        return self.read("out/main.frag")
