"""Which extensions a shader enables, line by line."""

import bisect

from glslpack.semantics.builtins import webgl_extensions
from glslpack.semantics.profile import Profile
from glslpack.syntax.outline import Directive
from glslpack.syntax.tokens import TOKEN, is_name
from glslpack.syntax.unit import TranslationUnit, UnitItem

_BEHAVIOURS = ("require", "enable", "warn", "disable")


def parse_extension(directive: Directive) -> tuple[str, str] | None:
    """The name and the behaviour that an `#extension` states, if it is well formed."""
    match TOKEN.findall(directive.argument):
        case [name, ":", behaviour] if is_name(name) and behaviour in _BEHAVIOURS:
            return name, behaviour
    return None


class ProfilesByLine:
    """The profile of each line of a unit, which changes at each `#extension`."""

    def __init__(self, unit: TranslationUnit, target: str) -> None:
        self.first = profile = Profile(unit.version, unit.stage, target)
        """The profile before any `#extension`."""
        self._lines, self._profiles = [0], [profile]
        for directive, line in unit.directives:
            if directive.name == "extension" and (request := parse_extension(directive)):
                (name, behaviour), enabled = request, self._profiles[-1].extensions
                named = frozenset({name})
                if profile.is_webgl:
                    available = webgl_extensions(target, unit.version)
                    named = available if name == "all" else named & available
                enabled = enabled - named if behaviour == "disable" else enabled | named
                self._lines.append(line)
                self._profiles.append(profile._replace(extensions=enabled))

    def at(self, line: int) -> Profile:
        return self._profiles[bisect.bisect_right(self._lines, line) - 1]

    def within(self, item: UnitItem) -> list[tuple[range, Profile]]:
        """The ranges of an item's lines, each with its profile. Usually there is only one."""
        if len(self._lines) == 1:
            return [(range(item.line, item.last_line + 1), self.first)]
        starts = [item.line, *(line for line in self._lines if item.line < line <= item.last_line)]
        ends = [*starts[1:], item.last_line + 1]
        return [
            (range(start, end), self.at(start)) for start, end in zip(starts, ends, strict=True)
        ]
