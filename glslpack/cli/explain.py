"""`glslpack explain`."""

import re
import textwrap
from collections.abc import Iterator, Mapping

import click

from glslpack.cli.help import Command
from glslpack.diagnostics import Code, close_match, failure
from glslpack.manual import diagnostic_entries

_WIDTH = 80
_CODE_BLOCK = re.compile(r"^```\w*\n(.*?)\n```$", re.MULTILINE | re.DOTALL)
_LINK = re.compile(r"\[([^\]]+)\]\(([^)#]*)(#[^)]*)?\)")


@click.command("explain", cls=Command, epilog="glslpack explain undeclared")
@click.argument(
    "codes",
    nargs=-1,
    metavar="[CODE]...",
    shell_complete=lambda _, __, typed: [c for c in diagnostic_entries() if c.startswith(typed)],
)
def command(codes: tuple[str, ...]) -> None:
    """Say what an error or a warning means, and what to do.

    CODE is the word in brackets at the end of the message. Without one, all codes are listed.
    """
    entries = diagnostic_entries()
    texts = [_entry_text(code, entries) for code in codes]
    click.echo("\n\n\n".join(texts) if codes else "\n".join(sorted(entries)))


def _entry_text(code: str, entries: Mapping[str, str]) -> str:
    if (name := code.strip("[]").lower()) not in entries:
        near = close_match(name, entries)
        help = f"did you mean {near}?" if near else "glslpack explain lists them all"
        raise failure(Code.USAGE, f"there is no diagnostic with the code {code!r}", help)
    return "\n\n".join([click.style(name, bold=True), *_paragraphs(entries[name])])


def _paragraphs(markdown: str) -> Iterator[str]:
    """An entry's paragraphs as plain text: prose is wrapped, and code is indented."""
    for index, text in enumerate(_CODE_BLOCK.split(markdown)):
        if index % 2:
            yield textwrap.indent(text, "    ")
        else:
            prose = _LINK.sub(_plain_link, text)
            yield from map(_wrapped, filter(str.strip, prose.split("\n\n")))


def _plain_link(link: re.Match[str]) -> str:
    words, page, anchor = link.groups("")
    return f"{words} (docs/{page or 'diagnostics.md'}{anchor})"


def _wrapped(paragraph: str) -> str:
    """A paragraph of prose, or a list with each item on lines of its own."""
    return "\n".join(
        textwrap.fill(
            " ".join(item.split()),
            _WIDTH,
            subsequent_indent="  " * item.startswith("- "),
            break_long_words=False,
            break_on_hyphens=False,
        )
        for item in re.split(r"\n(?=- )", paragraph.strip())
    )
