"""Runs glslangValidator on batches of shaders, and reads what it says."""

import contextlib
import functools
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from typing import NamedTuple, Self

from glslpack.diagnostics import Code, failure

TIMEOUT_SECONDS = 30
BUILTIN = "builtin"
"""Stands in place of glslang's path where glslpack's own checks are the validator."""
NEWER_COMPILER_HELP = (
    "install the current Vulkan SDK, or: conda install -c conda-forge glslang;"
    " --validator PATH picks one of several"
)

_MESSAGE = r"(ERROR|WARNING): (?:\S*?:(-?\d+): )?(?:'(.*?)' : +)?(.*)"
_BANNER = r"(?sm)^Glslang Version:.*?^ARB_GL_gl_spirv.*?$"
_NOISE = r"\d+ compilation errors"
_LIMIT = r"(?m)^(\w+) (-?\d+)\s*$"
# Limits that are the same on every GPU, and that size built-in arrays.
_FIXED_LIMIT = r"^[a-z]|PatchVertices|Distances|DrawBuffers"
_HIGH_LIMIT = 16384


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


SOUND = Input("void main() {}\n", "vert")


def install_help() -> str:
    """What to do about a missing glslang."""
    if sys.platform == "emscripten":
        return "glslpack cannot run glslang in Node: use the Python package for this"
    return f"install it: {install_command()}"


def install_command() -> str:
    if sys.platform == "darwin":
        return "brew install glslang"
    if sys.platform == "win32":
        return "conda install -c conda-forge glslang"
    return "sudo apt install glslang-tools (or: conda install -c conda-forge glslang)"


def find_validator(configured: str | None = None) -> str | None:
    """The absolute path of the configured program or of glslang; None if there is none."""
    names = [configured] if configured else ["glslangValidator", "glslang"]
    path = next(filter(None, map(shutil.which, names)), None)
    return path and os.path.abspath(path)


def version(program: str) -> str:
    """The release of a validator that is known to run."""
    said = subprocess.run([program, "--version"], capture_output=True, timeout=TIMEOUT_SECONDS)
    number = re.search(rb"\d+\.\d+\.\d+", said.stdout)
    return number[0].decode() if number else "of unknown version"


@functools.cache
def _high_limits(program: str) -> str:
    """glslang's own configuration, with each limit that depends on the GPU made very high."""

    def raised(name: str, value: int) -> int:
        if re.search(_FIXED_LIMIT, name):
            return value
        return -_HIGH_LIMIT if name.startswith("Min") else max(value, _HIGH_LIMIT)

    said = subprocess.run(
        [program, "-c"], stdin=subprocess.DEVNULL, capture_output=True, timeout=TIMEOUT_SECONDS
    )
    limits = re.findall(_LIMIT, said.stdout.decode(errors="replace"))
    return "".join(f"{name} {raised(name, int(value))}\n" for name, value in limits)


def write_files(files: dict[str, str]) -> tempfile.TemporaryDirectory[str]:
    """A temporary folder that holds the texts, by name. Raises GlslpackError."""
    folder = None
    try:
        folder = tempfile.TemporaryDirectory(prefix="glslpack-", ignore_cleanup_errors=True)
        for name, text in files.items():
            with open(os.path.join(folder.name, name), "wb") as file:
                file.write(text.encode(errors="replace"))
    except OSError as error:
        if folder:
            folder.cleanup()
        message = f"cannot write glslang's input in the temporary folder: {error.strerror}"
        raise failure(Code.CANNOT_WRITE, message, "make room there, or set TMPDIR") from None
    return folder


@contextlib.contextmanager
def running(program: str) -> Iterator[None]:
    """Turns the failure to start a compiler, or to wait for it, into a GlslpackError."""
    try:
        yield
    except subprocess.TimeoutExpired as error:
        message = f"{program} did not finish within {round(error.timeout)} seconds"
        raise failure(Code.VALIDATOR_FAILED, message, "--no-validate skips it") from None
    except OSError as error:
        message = f"cannot run {program}: {error.strerror}"
        raise failure(Code.MISSING_PROGRAM, message, install_command()) from None


class Run:
    """One glslang process. It starts at once, so that the caller can work while it runs.

    Without `link` the inputs are compiled independently. With it they form one program, and every
    message is filed under the first. `own_limits` keeps glslang's limits, which are low.
    """

    def __init__(
        self, program: str, inputs: Sequence[Input], *, link: bool = False, own_limits: bool = False
    ) -> None:
        self._program, self._inputs = program, inputs
        self._link, self._own_limits = link, own_limits
        # Numbered names keep users' file names out of the command and out of its output.
        files = {f"{index}.{shader.stage}": shader.text for index, shader in enumerate(inputs)}
        self._names = list(files)
        with running(program), contextlib.ExitStack() as stack:
            if not own_limits and (limits := _high_limits(program)):
                files = {"limits.conf": limits, **files}
            # With -v it states its version first, which shows that it is glslang.
            self._process = subprocess.Popen(
                [program, "-v", "-C", *["-l"] * link, *files],
                cwd=stack.enter_context(write_files(files)),
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
            )
            self._remove_files = stack.pop_all().close

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._process:
            self._process.kill()
        self._remove_files()

    def messages(self) -> list[list[Message]]:
        """Waits for the messages about each input. Raises GlslpackError if glslang fails."""
        with running(self._program):
            output = self._process.communicate(timeout=TIMEOUT_SECONDS)[0].decode(errors="replace")
        status = self._process.returncode
        verdicts = self._read(output)
        has_errors = any(message.is_error for messages in verdicts for message in messages)
        if status == 0 and "Glslang Version" not in output:
            message = f"{self._program} does not work as glslangValidator"
            raise failure(Code.MISSING_PROGRAM, message, install_help())
        if status == 0 or (status in (2, 3) and has_errors):
            return verdicts
        # On Windows a crash has a positive status too, so only a second try tells it apart.
        if status > 0 and not has_errors and not self._accepts_valid_shader():
            said = re.sub(_BANNER, "", output).strip().partition("\n")[0]
            message = f"{self._program} failed with status {status}" + f": {said}" * bool(said)
            raise failure(Code.MISSING_PROGRAM, message, install_command())
        if len(self._inputs) == 1 or self._link:
            crash = Message(True, None, "", f"the validator crashed with status {status}")
            return [verdicts[0] if has_errors else [crash], *verdicts[1:]]
        # One shader's crash must not cost the others their verdicts.
        middle = len(self._inputs) // 2
        halves = self._inputs[:middle], self._inputs[middle:]
        return [
            messages
            for half in halves
            for messages in run(self._program, half, own_limits=self._own_limits)
        ]

    def _accepts_valid_shader(self) -> bool:
        return self._inputs != [SOUND] and run(self._program, [SOUND], own_limits=True) == [[]]

    def _read(self, output: str) -> list[list[Message]]:
        said: dict[str, list[str]] = {name: [] for name in self._names}
        current = said[self._names[0]]
        for line in output.splitlines():
            current = current if self._link else said.get(line, current)
            current.append(line)
        return [read_output("\n".join(lines)) for lines in said.values()]


def read_output(output: str) -> list[Message]:
    """The messages in what glslang said of one shader or program."""
    messages: list[Message] = []
    for line in output.splitlines():
        match = re.match(_MESSAGE, line) if line.startswith(("ERROR", "WARNING")) else None
        if match and not re.search(_NOISE, line):
            kind, number, token, text = match.groups()
            line_number = int(number) if number else None
            messages.append(Message(kind == "ERROR", line_number, token or "", text.strip()))
        elif line.startswith("    ") and messages:
            messages[-1] = messages[-1]._replace(text=f"{messages[-1].text} {line.strip()}")
    return messages


def run(program: str, inputs: Sequence[Input], **options: bool) -> list[list[Message]]:
    """Runs glslang on the inputs, and waits for the messages of each."""
    with Run(program, inputs, **options) as started:
        return started.messages()
