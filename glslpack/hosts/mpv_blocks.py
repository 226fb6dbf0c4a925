"""Reads the blocks of an mpv shader: passes, textures, buffers and parameters."""

import itertools
import re
from collections.abc import Iterator
from typing import NamedTuple

from glslpack.diagnostics import Code, GlslpackError, close_match
from glslpack.source.files import Inclusion, Source
from glslpack.source.sections import Section
from glslpack.syntax.memos import memo

_HEADER = re.compile(r"(?:^[ \t]*//!.*\n)+", re.MULTILINE)
_COMMAND = re.compile(r"//!([A-Z]*)(.*)")
# For the command that starts each kind of block, the other commands that the block may have.
_COMMANDS = {
    "TEXTURE": ("SIZE", "FORMAT", "FILTER", "BORDER", "STORAGE"),
    "BUFFER": ("VAR", "STORAGE"),
    "PARAM": ("DESC", "TYPE", "MINIMUM", "MAXIMUM"),
    "HOOK": ("BIND", "SAVE", "DESC", "OFFSET", "WIDTH", "HEIGHT", "WHEN", "COMPONENTS", "COMPUTE"),
}


class Block(NamedTuple):
    """A section of the file, with the arguments of each of its commands."""

    kind: str
    commands: dict[str, list[str]]
    section: Section

    def last(self, command: str) -> str:
        """The argument of a command's last occurrence; empty if the block has no such command."""
        return self.commands.get(command, [""])[-1]


@memo(16)
def read_blocks(name: str, path: str, text: str) -> list[Block]:
    """The blocks of a file. Text above the first is a block of kind "". Raises GlslpackError."""
    headers = list(_HEADER.finditer(text))
    above = text[: headers[0].start()] if headers else text
    blocks = [Block("", {}, Section(name, path, text, body=above))] if above else []
    line, file = 1 + above.count("\n"), Source(name, path, text)
    for header, following in itertools.zip_longest(headers, headers[1:]):
        body = text[header.end() : following.start() if following else None]
        for lines, is_last in _split(header[0]):
            kind, commands = _commands(file, lines, line)
            stage = None if kind != "HOOK" else "comp" if "COMPUTE" in commands else "frag"
            section = Section(name, path, text, None, line, lines, body * is_last, stage)
            blocks.append(Block(kind, commands, section))
            line += lines.count("\n") + section.body.count("\n")
    return blocks


def _split(header: str) -> Iterator[tuple[str, bool]]:
    """Each header in a run of `//!` lines, and whether it is the last, which gets the body."""
    parts = list(filter(None, re.split(r"(?m)^(?=[ \t]*//!(?:TEXTURE|BUFFER|PARAM)\b)", header)))
    return ((part, index == len(parts) - 1) for index, part in enumerate(parts))


def _commands(file: Source, header: str, first_line: int) -> tuple[str, dict[str, list[str]]]:
    found = _COMMAND.findall(header)
    kind = found[0][0] if found[0][0] in _COMMANDS else "HOOK"
    known = (kind, *_COMMANDS[kind])
    commands: dict[str, list[str]] = {}
    for line, (command, argument) in enumerate(found, first_line):
        # mpv needs no space after a command.
        if not (name := next(filter(command.startswith, known), None)):
            near = close_match(word := command or argument.strip().upper(), known)
            help = f"did you mean //!{near}?" if near else f"it takes {', '.join(known)}"
            raise _refusal(file, line, f"a //!{kind} block has no command '{word}'", help)
        commands.setdefault(name, []).append((command[len(name) :] + argument).strip())
        if name == "COMPUTE" and not re.match(r"[1-9]\d*\s+[1-9]", commands[name][-1]):
            message = "//!COMPUTE takes the width and height of a block"
            raise _refusal(file, line, message, "write, for instance, //!COMPUTE 32 8")
    return kind, commands


def _refusal(file: Source, line: int, message: str, help: str) -> GlslpackError:
    return GlslpackError(Inclusion(file).diagnostic(line, Code.HOST_TEXT, message, help=help))
