"""Compiles shaders to SPIR-V, which is also how a Vulkan shader is validated.

glslc compiles many files in one process. glslangValidator takes a process for each.
"""

import contextlib
import os
import re
import subprocess
from collections.abc import Sequence
from typing import NamedTuple

from glslpack.diagnostics import Code, failure
from glslpack.validate import glslang
from glslpack.validate.glslang import Message

_SECONDS_PER_INPUT = 2
_GLSLC_MESSAGE = re.compile(r"([^\s:]+):(?:(-?\d+):)? (?:(error|warning): )?(.*)")
_LINE_DIRECTIVE = re.compile(r"#[ \t]*line\b")


class SpirvInput(NamedTuple):
    """A shader to compile."""

    text: str
    stage: str
    environment: str
    """Either "opengl", or a Vulkan with its version, such as "vulkan1.2"."""


class SpirvModule(NamedTuple):
    """What the compiler made of one shader. `data` is empty if it has errors."""

    messages: list[Message]
    data: bytes


def compile_modules(program: str, inputs: Sequence[SpirvInput]) -> list[SpirvModule]:
    """Compiles each input on its own. Raises GlslpackError if the compiler does not work."""
    from concurrent.futures import ThreadPoolExecutor

    groups: dict[object, list[SpirvInput]] = {}
    for shader in dict.fromkeys(inputs):
        # After a #line, glslc's messages may no longer say which file they are about.
        is_alone = not _is_glslc(program) or _LINE_DIRECTIVE.search(shader.text)
        groups.setdefault(shader if is_alone else shader.environment, []).append(shader)
    modules: dict[SpirvInput, SpirvModule] = {}
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for made in pool.map(lambda group: _compile(program, group), groups.values()):
            modules |= made
    return [modules[shader] for shader in inputs]


def _is_glslc(program: str) -> bool:
    return "glslc" in os.path.basename(program)


def _compile(program: str, inputs: Sequence[SpirvInput]) -> dict[SpirvInput, SpirvModule]:
    """Compiles inputs that have one environment, in one process."""
    files = {f"{index}.{shader.stage}": shader.text for index, shader in enumerate(inputs)}
    names, environment = list(files), inputs[0].environment
    if _is_glslc(program):
        arguments = ["-c", f"--target-env={environment}", *names]
    else:
        arguments = ["-C", "--target-env", environment, "-o", f"{names[0]}.spv", *names]
    command = [program, *arguments]
    seconds = glslang.TIMEOUT_SECONDS + _SECONDS_PER_INPUT * len(inputs)
    with glslang.write_files(files) as folder, glslang.running(program):
        done = subprocess.run(
            command, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, timeout=seconds
        )
        made = [_read_module(os.path.join(folder, name)) for name in names]
    status, output = done.returncode, (done.stdout + done.stderr).decode(errors="replace")
    if status and "--target-env" in output:
        message = f"the target {environment} needs a newer compiler than {program}"
        raise failure(Code.MISSING_PROGRAM, message, glslang.NEWER_COMPILER_HELP)
    outputs = _split_glslc(output, names) if _is_glslc(program) else [output]
    modules = {}
    for shader, said, data in zip(inputs, outputs, made, strict=True):
        messages = glslang.read_output(said)
        if data or any(message.is_error for message in messages):
            modules[shader] = SpirvModule(messages, data)
        elif len(inputs) > 1:
            # One shader's crash must not cost the others their modules.
            modules |= _compile(program, [shader])
        elif status:
            crash = Message(True, None, "", f"the compiler crashed with status {status}")
            modules[shader] = SpirvModule([crash], b"")
        else:
            message = f"{program} does not work as a compiler to SPIR-V"
            raise failure(Code.MISSING_PROGRAM, message, glslang.install_help())
    return modules


def _read_module(source: str) -> bytes:
    """Reads a source's module. glslc appends `.spv` to some suffixes, and replaces others."""
    for stem in (source, os.path.splitext(source)[0]):
        with contextlib.suppress(FileNotFoundError), open(f"{stem}.spv", "rb") as file:
            return file.read()
    return b""


def _split_glslc(output: str, names: Sequence[str]) -> list[str]:
    """What glslc said of each file, in the form in which glslang says it."""
    said = dict.fromkeys(names, "")
    for match in filter(None, map(_GLSLC_MESSAGE.match, output.splitlines())):
        name, line, kind, text = match.groups()
        name = names[0] if len(names) == 1 else name
        if name in said:
            place = f"0:{line}: " if line else ""
            said[name] += f"{kind.upper()}: {place}{text}\n" if kind else f"{text}\n"
    return list(said.values())
