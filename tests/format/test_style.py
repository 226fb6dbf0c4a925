"""The style, as texts before and after in cases.txt. A case of one text must stay as it is."""

import random
import re
from pathlib import Path

import pytest

from glslpack.format import Indent, format_text
from glslpack.syntax.tokens import TOKEN, join_tokens
from support.needs import REPOSITORY

_PARTS = re.split(r"(?m)^=== (.*)\n", Path(__file__).with_name("cases.txt").read_text("utf-8"))
CASES = {name: text.split("---\n") for name, text in zip(_PARTS[1::2], _PARTS[2::2], strict=True)}
SCRAMBLED = [
    "spaces around operators",
    "signs",
    "declarations",
    "initializer lists",
    "bodies without braces",
    "switch",
    "both arms open a brace",
]


@pytest.mark.parametrize("name", CASES)
def test_style(name):
    before, after = CASES[name][0], CASES[name][-1]
    assert format_text(before) == after
    assert format_text(after) == after


@pytest.mark.parametrize("indent", [Indent("\t"), Indent("  ", 2), Indent("\t", 8)], ids=repr)
def test_a_second_run_changes_nothing_with_any_indent(indent):
    for before, *_ in CASES.values():
        once = format_text(before, indent)
        assert format_text(once, indent) == once


def scrambled(line, chance):
    if line.lstrip().startswith(("#", "//")):
        return line
    code = line.lstrip()
    text, *tokens = TOKEN.findall(code)
    for left, right in zip([text, *tokens], tokens, strict=False):
        least = " " in join_tokens([left, right])
        text += chance.choice(["", " ", "  ", "\t", "    "][least:]) + right
    return line.removesuffix(code) + text + " " * chance.randrange(3)


@pytest.mark.parametrize("name", SCRAMBLED)
def test_scrambled_spaces_give_the_same_result(name):
    after, chance = CASES[name][-1], random.Random(name)
    for _ in range(20):
        text = "".join(scrambled(line, chance) + "\n" for line in after.splitlines())
        assert format_text(text) == after, text


def test_the_manuals_examples_are_formatted():
    manual = (REPOSITORY / "docs" / "formatting.md").read_text("utf-8")
    for example in re.findall(r"(?s)```glsl\n(.*?)```", manual):
        assert format_text(example) == example
