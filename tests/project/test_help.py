"""`--help` and `glslpack explain`."""

import re

import click
import pytest

from glslpack.cli import main
from glslpack.diagnostics import Code

COMMANDS = main.list_commands(click.Context(main))


def test_the_common_commands_come_first(project):
    listed = re.findall(r"^  (\w+)  ", project.run("--help").stdout, re.MULTILINE)
    assert listed[:3] == ["check", "build", "serve"]
    assert listed == COMMANDS


@pytest.mark.parametrize("name", COMMANDS)
def test_every_option_is_listed_once(project, name):
    listed = re.findall(r"^  (-[\w-]+)", project.run(name, "--help").stdout, re.MULTILINE)
    parameters = main.get_command(click.Context(main), name).params
    options = [p.opts[0] for p in parameters if isinstance(p, click.Option)]
    assert sorted(listed) == sorted([*options, "-h"])


def test_the_common_options_come_before_the_groups(project):
    text = project.run("build", "--help").stdout
    order = ["Examples:", "\n  -o,", "\n  -D", "Smaller bundles:", "\n  --minify", "\n  --cache"]
    assert sorted(order, key=text.index) == order


@pytest.mark.parametrize("code", Code)
def test_every_code_is_explained_in_plain_text(project, code):
    title, entry = project.run("explain", code.value).stdout.split("\n\n", 1)
    assert title == code
    assert len(entry.split()) > 5
    assert not re.search(r"```|\]\(\S*\.md|\]\(#|^#+ ", entry, re.MULTILINE)


def test_an_entry_has_its_own_example_and_nothing_of_the_next(project):
    entry = project.run("explain", "[reversed-bounds]").stdout
    assert re.search(r"^    .*smoothstep\(", entry, re.MULTILINE)
    assert "out-of-domain" not in entry


def test_without_a_code_all_are_listed(project):
    assert {*Code, "not-linked"} <= {*project.run("explain").stdout.split()}


def test_a_misspelt_code(project):
    assert "did you mean undeclared?" in project.run("explain", "undeclard", status=2).stderr
