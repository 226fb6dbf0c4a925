"""A quick look at files, without parsing: what they include in any branch, and what they say."""

import re
from collections.abc import Iterable

from glslpack.diagnostics import GlslpackError
from glslpack.source.files import include_target, read_source
from glslpack.source.resolver import IncludeResolver
from glslpack.syntax.outline import directive
from glslpack.syntax.tokens import COMMENT

MAIN = re.compile(r"void\s+main(?:Image)?\s*\(")
_INCLUDE_LINE = re.compile(r"^[ \t]*#[ \t]*(?:pragma[ \t]+)?include\b.*", re.MULTILINE)
_TEST_OR_DEFINITION = r"(?:#\s*(?:ifdef|ifndef|define|undef)\s+|\bdefined\b[\s(]*)"


def read_code(path: str) -> str:
    """A file without its comments; empty if it cannot be read, which the build reports."""
    try:
        return COMMENT.sub(" ", read_source(path, path).text)
    except GlslpackError:
        return ""


def include_targets(code: str) -> list[str]:
    targets = (include_target(directive(line, 1)) for line in _INCLUDE_LINE.findall(code))
    return [target for target in targets if target and "\0" not in target]


class IncludeGraph:
    def __init__(self, resolver: IncludeResolver) -> None:
        self._resolver = resolver
        self._code: dict[str, str] = {}
        self._includes: dict[str, set[str]] = {}
        self._found: dict[tuple[str, str], list[str]] = {}

    def code(self, path: str) -> str:
        if path not in self._code:
            self._code[path] = read_code(path)
        return self._code[path]

    def has_main(self, path: str) -> bool:
        return MAIN.search(self.code(path)) is not None

    def includes(self, path: str) -> set[str]:
        if path not in self._includes:
            lookups = (self._resolver.find(each, path) for each in include_targets(self.code(path)))
            self._includes[path] = {
                each.path for each in lookups if each.path and not each.is_outside
            }
        return self._includes[path]

    def reach(self, paths: Iterable[str]) -> set[str]:
        """Every file that these include, directly or not."""
        reached: set[str] = set()
        pending = list(paths)
        while pending:
            fresh = self.includes(pending.pop()) - reached
            reached |= fresh
            pending += fresh
        return reached

    def mentions(self, entry: str, name: str) -> bool:
        """Whether the name is anywhere in an entry or its chunks."""
        return bool(self._search(entry, name, rf"\b{name}\b"))

    def reads_value(self, entry: str, name: str) -> bool:
        """False if the entry and its chunks only ever ask whether `name` is defined."""
        return "" in self._search(entry, name, rf"({_TEST_OR_DEFINITION})?\b{name}\b")

    def has_in_condition(self, entry: str, name: str) -> bool:
        return bool(self._search(entry, name, rf"#\s*(?:el)?if\b.*\b{name}\b"))

    def _search(self, entry: str, name: str, pattern: str) -> list[str]:
        paths = (entry, *self.reach([entry]))
        for path in paths:
            if (path, pattern) not in self._found:
                code = self.code(path)
                self._found[path, pattern] = re.findall(pattern, code) if name in code else []
        return [found for path in paths for found in self._found[path, pattern]]
