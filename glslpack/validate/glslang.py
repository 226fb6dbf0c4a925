"""Runs glslangValidator on batches of shaders, and reads what it says."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from typing import NamedTuple, Self

from glslpack.diagnostics import Code, failure

TIMEOUT_SECONDS = 30

_MESSAGE = re.compile(r"(ERROR|WARNING): (?:\S*?:(-?\d+): )?(?:'(.*?)' : +)?(.*)")
_BANNER = re.compile(r"^Glslang Version:.*?^ARB_GL_gl_spirv.*?$", re.DOTALL | re.MULTILINE)
_NOISE = re.compile(r"\d+ compilation errors")


class Message(NamedTuple):
    """One error or warning, in glslang's words and with a line of its input."""

    is_error: bool
    line: int | None
    token: str
    text: str


class Input(NamedTuple):
    """A shader to validate."""

    text: str
    stage: str


def install_command() -> str:
    if sys.platform == "darwin":
        return "brew install glslang"
    if sys.platform == "win32":
        return "conda install -c conda-forge glslang"
    return "sudo apt install glslang-tools (or: conda install -c conda-forge glslang)"


def find_validator(configured: str | None = None) -> str | None:
    """The absolute path of the configured program or of glslang; None if there is none."""
    names = [configured] if configured else ["glslangValidator", "glslang"]
    found = next(filter(None, map(shutil.which, names)), None)
    return found and os.path.abspath(found)


def version(program: str) -> str:
    """The release of a validator that is known to run."""
    said = subprocess.run([program, "--version"], capture_output=True, timeout=TIMEOUT_SECONDS)
    number = re.search(rb"\d+\.\d+\.\d+", said.stdout)
    return number[0].decode() if number else "of unknown version"


class Run:
    """One process, started at once so that the caller can work while it runs.

    Without `link` the inputs are compiled independently. With it they form one program, and
    every message is filed under the first.
    """

    def __init__(self, program: str, inputs: Sequence[Input], *, link: bool = False) -> None:
        self._program, self._inputs, self._link = program, inputs, link
        self._folder = tempfile.TemporaryDirectory(prefix="glslpack-")
        # Numbered names keep users' file names out of the command and out of its output.
        self._names = [f"{index}.{each.stage}" for index, each in enumerate(inputs)]
        for name, each in zip(self._names, inputs, strict=True):
            with open(os.path.join(self._folder.name, name), "wb") as file:
                file.write(each.text.encode(errors="replace"))
        try:
            self._process = subprocess.Popen(
                # With -v it states its version first, which shows that it is glslang.
                [program, "-v", "-C", *["-l"] * link, *self._names],
                cwd=self._folder.name,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
            )
        except OSError as error:
            self._folder.cleanup()
            message = f"cannot run {program}: {error.strerror}"
            raise failure(Code.MISSING_PROGRAM, message, install_command()) from None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._process:
            self._process.kill()
        self._folder.cleanup()

    def messages(self) -> list[list[Message]]:
        """Wait for the verdict on each input."""
        try:
            output = self._process.communicate(timeout=TIMEOUT_SECONDS)[0].decode(errors="replace")
        except subprocess.TimeoutExpired:
            message = f"{self._program} did not finish within {TIMEOUT_SECONDS} seconds"
            raise failure(Code.VALIDATOR_FAILED, message, "--no-validate skips it") from None
        status = self._process.returncode
        found = self._read(output)
        has_errors = any(message.is_error for messages in found for message in messages)
        if status == 0 and "Glslang Version" not in output:
            message = f"{self._program} does not work as glslangValidator"
            raise failure(Code.MISSING_PROGRAM, message, f"install it: {install_command()}")
        if status == 0 or (status in (2, 3) and has_errors):
            return found
        if status > 0 and not has_errors:
            said = _BANNER.sub("", output).strip().partition("\n")[0]
            message = f"{self._program} failed with status {status}" + f": {said}" * bool(said)
            raise failure(Code.MISSING_PROGRAM, message, install_command())
        if len(self._inputs) == 1 or self._link:
            crash = Message(True, None, "", f"the validator crashed with status {status}")
            return [found[0] if has_errors else [crash], *found[1:]]
        # One shader's crash must not cost the others their verdicts.
        middle = len(self._inputs) // 2
        halves = self._inputs[:middle], self._inputs[middle:]
        return [messages for half in halves for messages in run(self._program, half)]

    def _read(self, output: str) -> list[list[Message]]:
        found: list[list[Message]] = [[] for _ in self._names]
        by_name = dict(zip(self._names, found, strict=True))
        current = found[0]
        for line in output.splitlines():
            if line in by_name and not self._link:
                current = by_name[line]
            elif (match := _MESSAGE.match(line)) and not _NOISE.search(line):
                kind, number, token, text = match.groups()
                line_number = int(number) if number else None
                current.append(Message(kind == "ERROR", line_number, token or "", text.strip()))
            elif line.startswith("    ") and current:
                current[-1] = current[-1]._replace(text=f"{current[-1].text} {line.strip()}")
        return found


def run(program: str, inputs: Sequence[Input], *, link: bool = False) -> list[list[Message]]:
    with Run(program, inputs, link=link) as started:
        return started.messages()
