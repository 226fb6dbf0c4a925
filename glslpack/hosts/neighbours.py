"""Evidence from outside a program: the shaders beside it, and its project's manifests."""

import contextlib
import os
import re
from collections.abc import Mapping, Sequence

from glslpack.diagnostics import GlslpackError
from glslpack.source.resolver import IncludeResolver, ancestors, is_within
from glslpack.source.store import is_shader_name
from glslpack.syntax.declarations import declared_names
from glslpack.syntax.tokens import blank_comments, names_in


class Neighbours:
    """Answers questions about a project's other files. Answers are cached: make one a build."""

    def __init__(self, resolver: IncludeResolver) -> None:
        self._resolver = resolver
        self._listings: dict[str, list[str]] = {}
        self._users: dict[tuple[str, ...], str | None] = {}

    def shaders(self, folder: str) -> list[str]:
        """The paths of the shader files in a folder."""
        if folder not in self._listings:
            self._listings[folder] = []
            with contextlib.suppress(OSError):
                paths = (os.path.join(folder, n) for n in os.listdir(folder) if is_shader_name(n))
                self._listings[folder] = sorted(filter(os.path.isfile, paths))
        return self._listings[folder]

    def named(self, folder: str, stem: str) -> str | None:
        """The shader file in a folder that has this name before its suffixes, in any case."""
        start = os.path.join(folder, stem + ".").casefold()
        return next((p for p in self.shaders(folder) if p.casefold().startswith(start)), None)

    def user(self, folder: str, *names: str) -> str | None:
        """The first shader file in a folder that uses one of the names without declaring it."""
        if (key := (folder, *names)) not in self._users:
            users = (path for path in self.shaders(folder) if self._uses(path, names))
            self._users[key] = next(users, None)
        return self._users[key]

    def answer(self, question: Sequence[str]) -> str | None:
        """Asks again what a build asked: the name of a method above, then its arguments."""
        return (self.named if question[0] == "named" else self.user)(*question[1:])

    def manifest(self, folder: str, patterns: Mapping[str, str], tried: list[str]) -> str | None:
        """The nearest manifest whose text matches the pattern for its name. Adds to `tried`.

        The search goes up to the root, and beyond that to the first manifest or repository.
        """
        for each in ancestors(folder) if patterns else ():
            is_last = os.path.exists(os.path.join(each, ".git"))
            for name, pattern in patterns.items():
                tried.append(path := os.path.join(each, name))
                is_last |= os.path.isfile(path)
                if os.path.isfile(path) and re.search(pattern, self._text(path)):
                    return path
            if is_last and not is_within(os.path.dirname(each), self._resolver.root):
                break
        return None

    def _uses(self, path: str, names: Sequence[str]) -> bool:
        text = self._text(path)
        if not any(name in text for name in names):
            return False
        code = blank_comments(text)
        return bool(names_in(code).intersection(names) - declared_names(code))

    def _text(self, path: str) -> str:
        try:
            return self._resolver.read(path).text
        except GlslpackError:
            return ""
