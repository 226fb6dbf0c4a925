"""A config's text: reading its table, and pointing at a fault in it."""

import functools
import json
import os
import re
from typing import Any, NamedTuple

from glslpack.diagnostics import Code, Diagnostic, GlslpackError
from glslpack.schema import SettingError

_PYPROJECT_TABLE = re.compile(r"""^\s*(\[\s*)?("?tool"?\s*\.\s*)?"?glslpack"?\s*[].=]""", re.M)


class ConfigFile(NamedTuple):
    """A glslpack.toml or pyproject.toml. It has no name if the table was made in code."""

    name: str | None = None
    text: str = ""
    start: int = 0
    """Where the search for a key begins."""

    @classmethod
    def read(cls, path: str, name: str) -> "ConfigFile":
        try:
            with open(path, encoding="utf-8-sig", errors="replace") as file:
                config = cls(name, file.read())
        except OSError as error:
            raise cls(name).fault(f"cannot read the config: {error.strerror}") from None
        header = _PYPROJECT_TABLE.search(config.text) if config._is_pyproject else None
        return cls(name, config.text, header.start()) if header else config

    @property
    def _is_pyproject(self) -> bool:
        return os.path.basename(self.name or "") == "pyproject.toml"

    def table(self) -> dict[str, Any] | None:
        """glslpack's own table; None for a pyproject.toml that has none."""
        if self._is_pyproject and not _PYPROJECT_TABLE.search(self.text):
            return None
        import tomllib

        try:
            table = tomllib.loads(self.text)
        except (ValueError, RecursionError) as error:
            place = re.search(r" \(at line (\d+), column (\d+)\)", str(error))
            message = "not valid TOML: " + str(error).removesuffix(place[0] if place else "")
            help = "save it as UTF-8" if "\0" in self.text else None
            line, column = map(int, place.groups()) if place else (None, None)
            raise self.fault(message, help, line, column) from None
        if not self._is_pyproject and "tool" not in table:
            return table
        section = table["tool"].get("glslpack") if isinstance(table.get("tool"), dict) else None
        if not isinstance(section, dict):
            return None if self._is_pyproject else table
        return section if self._is_pyproject or len(table) == 1 else table

    def within(self, key: str) -> "ConfigFile":
        """The same file, in which keys are looked for from the table of this name on."""
        match = self._find(key)
        return ConfigFile(self.name, self.text, match.start()) if match else self

    def fault_at(self, key: str, message: str, help: str | None = None) -> GlslpackError:
        """An error at the first place where the key is set, since tomllib keeps no places."""
        if not (match := self._find(key)):
            return self.fault(message, help)
        line = self.text.count("\n", 0, match.start()) + 1
        return self.fault(message, help, line, match.start(1) - match.start() + 1, len(key))

    def setting_fault(self, error: SettingError) -> GlslpackError:
        """The error for a setting that does not fit, at its key."""
        *outer, key = (part.partition("[")[0] for part in error.path)
        return functools.reduce(ConfigFile.within, outer, self).fault_at(
            key, str(error), error.help
        )

    def fault(
        self,
        message: str,
        help: str | None = None,
        line: int | None = None,
        column: int | None = None,
        length: int = 1,
    ) -> GlslpackError:
        text = self.text.split("\n")[line - 1] if line else None
        place = (self.name, line, column, length, text)
        return GlslpackError(Diagnostic("error", Code.BAD_CONFIG, message, *place, help=help))

    def _find(self, key: str) -> re.Match[str] | None:
        pattern = re.compile(rf"""^[^#\n]*?(?<![\w-])({re.escape(key)})["']?\s*[]=.]""", re.M)
        return pattern.search(self.text, self.start)


def toml_text(value: object) -> str:
    """A value as TOML. The keys of a table must need no quotes."""
    if isinstance(value, dict):
        return f"{{ {', '.join(f'{key} = {toml_text(item)}' for key, item in value.items())} }}"
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
