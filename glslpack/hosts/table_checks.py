"""Checks the user's `[hosts]` against the fields of `Host`."""

import dataclasses
from collections.abc import Mapping, Sequence
from typing import Any

from glslpack.hosts.schema import Evidence, Host, Pattern, StageName
from glslpack.hosts.uses import InputRules, UseRule
from glslpack.schema import SettingError, check_value, one_of


def check_tables(tables: Mapping[str, Any], built_in: Sequence[str]) -> None:
    """Raises SettingError for the first fault in the tables. `built_in` starts with the default."""
    keys = {field.name: field.type for field in dataclasses.fields(Host) if not field.metadata}
    extends = one_of([*built_in, *tables])
    whole = {
        **keys,
        "extends": extends,
        "stages": Mapping[StageName, Any],
        "evidence": Sequence[Evidence],
        "uses": Sequence[UseRule],
        **InputRules.__annotations__,
    }
    for name, table in tables.items():
        if name in built_in:
            message = f'hosts.{name} is built in; use another name, and extends = "{name}"'
            raise SettingError(("hosts", name), message)
        check_value(table, whole, ("hosts", name))
        for stage, layer in table.get("stages", {}).items():
            check_value(layer, keys, ("hosts", name, "stages", stage))
        for layer in (table, *table.get("stages", {}).values()):
            for pattern in layer.get("translations", ()):
                check_value(pattern, Pattern, ("hosts", name, "translations", pattern))
    for name in tables:
        chain = [name]
        while (base := tables[chain[-1]].get("extends", built_in[0])) not in built_in:
            if base in chain:
                message = f"hosts.{base} extends itself: {' -> '.join([*chain, base])}"
                raise SettingError(("hosts", base), message)
            chain.append(base)
