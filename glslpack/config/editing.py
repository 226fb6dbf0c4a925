"""Adds overrides to the text of a config, and keeps its comments, layout and line ends."""

import contextlib
import glob
import os
import tomllib
from collections.abc import Mapping, Sequence, Set
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import InlineTable

from glslpack.config.schema import CONFIG_VERSION
from glslpack.diagnostics import Code, failure
from glslpack.link.overrides import Override


def with_overrides(
    text: str, name: str, by_file: Mapping[str, Sequence[Override]], switches: Set[str]
) -> str:
    """The text of the config `name`, with `[overrides."FILE"]` added. Raises GlslpackError.

    `switches` are the macros that are only defined or not.
    """
    body = text.removeprefix("\ufeff")
    is_crlf = 0 < body.count("\r\n") == body.count("\n")
    try:
        plain = body.replace("\r\n", "\n") if is_crlf else body
        document = tomlkit.parse(plain or f"version = {CONFIG_VERSION}\n")
        is_shared = os.path.basename(name) == "pyproject.toml" or "tool" in document
        for file, overrides in by_file.items():
            keys = (*["tool", "glslpack"] * is_shared, "overrides", glob.escape(file))
            table = _table(document, keys)
            is_new = not (table or isinstance(table, InlineTable))
            for item in overrides:
                is_on = item.value is not None
                table[item.name] = is_on if item.name in switches else _value(item.value or "")
            if is_new and not document.as_string().endswith(table.as_string()):
                table.add(tomlkit.nl())
        edited = document.as_string()
        tomllib.loads(edited)
    except (TOMLKitError, ValueError, TypeError) as error:
        raise failure(Code.BAD_CONFIG, f"cannot add overrides to {name}: {error}") from None
    return text[: len(text) - len(body)] + (edited.replace("\n", "\r\n") if is_crlf else edited)


def _table(table: Any, keys: Sequence[str]) -> Any:
    """The table at these keys, which is made if need be."""
    for index, key in enumerate(keys, 1):
        if key not in table:
            is_inline = isinstance(table, InlineTable)
            table[key] = tomlkit.inline_table() if is_inline else tomlkit.table(index < len(keys))
        table = table[key]
    return table


def _value(text: str) -> object:
    """Numbers and booleans as TOML's own, and any other expression as a string."""
    with contextlib.suppress(ValueError):
        items = tomllib.loads(f"items = [{text}]")["items"]
        if items and all(isinstance(item, int | float) for item in items):
            return items if len(items) > 1 else items[0]
    return text
