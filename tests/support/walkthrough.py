"""Follows a page of the manual as its reader would.

| Block | Is |
|---|---|
| `sh` | Run line by line. A server's page or a window must draw something, and is then closed. |
| `console` | Run, and each command's output must hold the lines below that command. |
| `diff` | Applied, until the prose says "Undo that". |
| One whose first line is a comment with a file's name | Written to that file |
| A GitHub workflow | Written, and its steps are run in a fresh clone, without glslpack. |
"""

import contextlib
import io
import os
import re
import shlex
import signal
import subprocess
import sys
from pathlib import Path

from PIL import Image, ImageGrab, ImageStat

from support.needs import need_program
from support.release import commit_all
from support.waiting import until

_BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$|(Undo that)", re.MULTILINE | re.DOTALL)
_FILE_NAME = re.compile(r"(?:#|//) ([\w./-]+\.\w+)\n")
_SERVER = re.compile(r"glslpack serve|npm run dev")
_URL = r"http://\S+"
_VENV_BIN = Path(sys.executable).parent
_TIMEOUT = 600


class Shell:
    """A terminal on a machine with uv and pipx, and without glslpack.

    `sudo` does nothing there: `setup.sh --tests` has installed the system's packages.
    """

    def __init__(self, home, folder, clone):
        self.folder, self._clone, self._state = folder, clone, home / "state.sh"
        (tools := home / "tools").mkdir(parents=True)
        for name in ("uv", "pipx"):
            (tools / name).symlink_to(need_program(_VENV_BIN / name))
        (tools / "sudo").symlink_to(need_program("true"))
        others = (entry for entry in os.get_exec_path() if not Path(entry, "glslpack").exists())
        variables = {
            "PATH": os.pathsep.join(map(str, [home / "pipx-bin", home / "uv-bin", tools, *others])),
            "PIPX_HOME": home / "pipx",
            "PIPX_BIN_DIR": home / "pipx-bin",
            "PIPX_MAN_DIR": home / "man",
            "UV_TOOL_DIR": home / "uv",
            "UV_TOOL_BIN_DIR": home / "uv-bin",
            "UV_PYTHON": sys.executable,
            "NO_COLOR": "1",
        }
        exports = (f"export {name}={shlex.quote(str(text))}\n" for name, text in variables.items())
        self._state.write_text("unset PYTHONPATH VIRTUAL_ENV\n" + "".join(exports))

    def _start(self, command):
        command = command.replace("GLSLPACK_GIT_URL", self._clone.as_uri())
        command = command.replace("PATH/TO/glslpack", shlex.quote(str(self._clone)))
        # The variables outlive the command, as `source` needs.
        state = shlex.quote(str(self._state))
        script = f"set -e; source {state}\n{command}\nexport -p >> {state}"
        return subprocess.Popen(
            ["bash", "-c", script], cwd=self.folder, text=True, start_new_session=True,
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
        )  # fmt: skip

    def run(self, command, status=0):
        with self._start(command) as process:
            output = process.communicate(timeout=_TIMEOUT)[0]
        assert process.returncode == status, f"{command}\n{output}"
        return output

    @contextlib.contextmanager
    def running(self, command, ready):
        """Starts a command, yields the match of `ready` in its output, and stops the command."""
        with self._start(command) as process:
            try:
                matches = (re.search(ready, line) for line in process.stdout)
                match = next(filter(None, matches), None)
                assert match, f"{command} did not start"
                yield match[0]
            finally:
                os.killpg(process.pid, signal.SIGTERM)


def is_drawn(picture):
    return max(ImageStat.Stat(picture.convert("RGB")).stddev) > 5


class Walkthrough:
    """A reader with a terminal in `folder`. `clone` is glslpack's repository, with its release."""

    def __init__(self, scratch, folder, clone, browser, display):
        self.shell = Shell(scratch / "home", folder, clone)
        self._scratch, self._clone = scratch, clone
        self._browser, self._display = browser, display
        self._before_diff = {}

    def follow(self, page):
        for language, text, is_undo in _BLOCK.findall(page.read_text("utf-8")):
            if is_undo:
                for path, before in self._before_diff.items():
                    path.write_text(before)
            elif language == "sh":
                for command in text.splitlines():
                    self._run(command)
            elif language == "console":
                for command, shown in re.findall(r"^\$ (.*)\n((?:[^$].*\n)*)", text, re.MULTILINE):
                    assert shown in self.shell.run(command, status=int(": error: " in shown))
            elif language == "diff":
                self._apply(text)
            elif name := _FILE_NAME.match(text):
                path = self.shell.folder / name[1]
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_text(text)
                if path.parent.name == "workflows":
                    self._run_workflow(text)

    def _run(self, command):
        if _SERVER.match(command):
            with self.shell.running(command, _URL) as url, self._browser.new_page() as page:
                page.goto(url)
                canvas = page.locator("canvas").first
                until(lambda: is_drawn(Image.open(io.BytesIO(canvas.screenshot()))))
        elif command.startswith("glslpack preview"):
            on_screen = f"DISPLAY={self._display} WAYLAND_DISPLAY= XDG_SESSION_TYPE=x11 {command}"
            with self.shell.running(on_screen, "Esc quit"):
                until(lambda: is_drawn(ImageGrab.grab(xdisplay=self._display)))
        elif not command.endswith("scripts/release.sh"):  # `clone` has run it, for all the tests.
            self.shell.run(command)

    def _apply(self, diff):
        path = self.shell.folder / re.match(r"--- (.*)", diff)[1]
        text = path.read_text()
        self._before_diff = {path: text}
        for old, added in re.findall(r"^-(?!--)(.*\n)((?:\+.*\n)+)", diff, re.MULTILINE):
            assert text.count(old) == 1, old
            text = text.replace(old, re.sub(r"(?m)^\+", "", added))
        path.write_text(text)

    def _run_workflow(self, workflow):
        (self.shell.folder / ".gitignore").write_text("node_modules/\n.venv/\nbuild/\n")
        commit_all(checkout := self._scratch / "checkout", self.shell.folder)
        runner = Shell(self._scratch / "runner", checkout, self._clone)
        for command in re.findall(r"- run: (.*)", workflow):
            runner.run(command)
