"""Lays out a command's `--help`: its common options first, and the others under headings."""

import inspect
from collections.abc import Callable
from enum import Enum
from typing import Any, TypeVar

import click

_Function = TypeVar("_Function", bound=Callable[..., Any])


class Section(Enum):
    """The headings of the options, in the order in which they are shown."""

    COMMON = "Options"
    OUTPUT = "What is written"
    VIEW = "What is drawn"
    SIZE = "Smaller bundles"
    REPORT = "Errors and warnings"
    HOST = "Host and language (recognised unless you name them)"
    RARE = "Other options"


class _SectionOption(click.Option):
    def __init__(self, *args: Any, section: Section, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.section = section


def option(section: Section, *names: str, **settings: Any) -> Callable[[_Function], _Function]:
    """A `click.option` that is listed under a heading. A plain one is listed as common."""
    return click.option(*names, cls=_SectionOption, section=section, **settings)


class Command(click.Command):
    """A command that lists its options by section. Each line of its epilog is an example."""

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        rows: dict[Section, list[tuple[str, str]]] = {section: [] for section in Section}
        for parameter in self.get_params(ctx):
            if isinstance(parameter, click.Option) and (row := parameter.get_help_record(ctx)):
                rows[getattr(parameter, "section", Section.COMMON)].append(row)
        if self.epilog:
            with formatter.section("Examples"):
                for example in inspect.cleandoc(self.epilog).splitlines():
                    formatter.write(f"  {example}\n")
        for section in filter(rows.__getitem__, Section):
            with formatter.section(section.value):
                formatter.write_dl(rows[section], col_max=24)

    def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """Writes nothing, since the examples stand above the options."""
