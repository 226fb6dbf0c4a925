"""The macros that the application's code gives a program, as in three.js's `defines`."""

import re
from collections.abc import Mapping

from glslpack.application import strings
from glslpack.application.handovers import Handover
from glslpack.application.readings import table_readings
from glslpack.application.values import Record, Site, Value, leaves
from glslpack.source.embedded import UNKNOWN_NAME

MAX_MACRO_SETS = 4

_MACRO_NAME = re.compile(r"[A-Za-z_]\w*(?:\([\w\s,]*\))?", re.ASCII)
Macros = Mapping[str, str]


def macro_sets(handover: Handover) -> list[Macros]:
    """Returns the largest sets of macros that the code's conditions allow, without false macros.

    Their subsets are left out, since those may never occur: one of two unrelated tests may always
    hold.
    """
    fullest: list[Macros] = []
    for fields in table_readings(handover.defines, handover.decisions):
        macros = {
            name: _text(value, handover.site)
            for name, value in fields.items()
            if value is not False and value is not None and _MACRO_NAME.fullmatch(name)
        }
        if not any(_covers(other, macros) for other in fullest):
            fullest = [*(other for other in fullest if not _covers(macros, other)), macros]
    return [{**handover.macros, **macros} for macros in fullest[:MAX_MACRO_SETS]]


def are_macros_known(handover: Handover) -> bool:
    """Whether the name of every macro is known."""
    tables = (leaf for table in handover.defines for leaf in leaves(table) if leaf is not None)
    return all(isinstance(table, Record) and not table.is_open for table in tables)


def _covers(whole: Macros, part: Macros) -> bool:
    """Whether `whole` has every macro of `part`, with the same value where that is known."""
    return all(name in whole and part[name] in (whole[name], UNKNOWN_NAME) for name in part)


def _text(value: Value, site: Site) -> str:
    if isinstance(value, Record) and value.made_by and value.made_by.name == "toFixed":
        # It is some float, and any will do to check the shader and to draw it.
        return "1.0" if value.made_by.arguments.fields.get("0") else UNKNOWN_NAME
    text = strings.as_text(value, site).known
    return UNKNOWN_NAME if text is None or "\n" in text else text
