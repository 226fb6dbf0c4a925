"""The include graph: what each file includes in any branch, and which names it holds."""

import functools
import os
import re
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import NamedTuple, TypeVar

from glslpack.source.files import Source
from glslpack.source.glslify import MANIFEST, parse_pragma
from glslpack.source.include_syntax import is_include, lookup_target
from glslpack.source.resolver import IncludeResolver, Lookup
from glslpack.syntax.outline import Directive
from glslpack.syntax.tokens import COMMENT, TOKEN, blank_comments, names_in

_Vertex = TypeVar("_Vertex", bound=Hashable)


def reachable(
    roots: Iterable[_Vertex], successors: Callable[[_Vertex], Iterable[_Vertex]]
) -> set[_Vertex]:
    """The roots of a graph and every vertex they lead to. `successors` runs once per vertex."""
    visited: set[_Vertex] = set()
    pending = list(roots)
    while pending:
        if (vertex := pending.pop()) not in visited:
            visited.add(vertex)
            pending += successors(vertex)
    return visited


class FileSummary(NamedTuple):
    """What the graph needs to know of a file's directives. The build cache stores it."""

    targets: Sequence[str] = ()
    """The `lookup_target` of each of the file's includes."""
    in_conditions: Sequence[str] = ()
    """The names in its `#if` and `#elif` lines."""
    switches: Sequence[str] = ()
    """The macros that the file defines or tests for, and whose values it never reads."""


def _summarize(source: Source) -> FileSummary:
    targets: list[str] = []
    in_conditions: set[str] = set()
    tested: set[str] = set()
    read: set[str] = set()
    for piece in source.pieces:
        if not isinstance(piece, Directive):
            read |= piece.names
            continue
        if is_include(piece) and (target := lookup_target(piece)) and "\0" not in target:
            targets.append(target)
        if piece.name in ("if", "elif"):
            in_conditions |= piece.names
        is_tested = piece.name in ("ifdef", "ifndef", "define", "undef")
        for token in TOKEN.findall(piece.argument):
            if token != "(":
                (tested if is_tested else read).add(token)
                is_tested = token == "defined"
    return FileSummary(targets, sorted(in_conditions), sorted(tested - read))


def defines_entry_point(text: str, entry_points: Iterable[str]) -> bool:
    """Whether any branch of `text` defines one of the entry points.

    An entry point is a whole signature, or the name of a function that returns `void` or `vec2`.
    """
    # The shortest name, `main`, is also the likeliest.
    may_have = any(map(text.__contains__, sorted(entry_points, key=len)))
    code = COMMENT.sub(" ", text) if may_have else ""
    for result in ("void", "vec2"):
        for after_result in code.split(result)[1:]:
            name, parenthesis, _ = after_result.partition("(")
            if parenthesis and name[:1].isspace() and name.strip() in entry_points:
                return True
    return any(has_signature(text, entry) for entry in entry_points if entry.endswith(")"))


def has_signature(text: str, signature: str) -> bool:
    """Whether any branch of `text` defines a function such as `vec4 position(mat4, vec4)`."""
    result, name, *types = _words_of(signature)
    if name not in text or not re.search(rf"{name}\s*\(", text):
        return False
    parameters = ",".join(rf"[^,()]*\b{type}\b[^,()]*" for type in types) or r"\s*(?:void\s*)?"
    return bool(re.search(rf"\b{result}\s+{name}\s*\({parameters}\)\s*[{{#]", blank_comments(text)))


@functools.cache
def _words_of(signature: str) -> list[str]:
    return signature.replace("(", " ").replace(",", " ").rstrip(")").split()


class IncludeGraph:
    """Answers questions about files without linking them. A file that cannot be read is empty."""

    def __init__(self, resolver: IncludeResolver, entry_points: Iterable[str]) -> None:
        self.resolver = resolver
        self.saved: dict[str, FileSummary] = {}
        """Summaries from an earlier run, by the digest of their files."""
        self.summaries: dict[str, FileSummary] = {}
        """The summaries in use, by path."""
        self.entry_points = frozenset(entry_points)
        self._has_main: dict[str, bool] = {}
        self._names: dict[str, frozenset[str]] = {}
        self._includes: dict[str, set[str]] = {}

    def invalidate(self, paths: Iterable[str], resolver: IncludeResolver) -> None:
        """Forgets these files. With another resolver, it also resolves every include again."""
        if resolver is not self.resolver:
            self.resolver, self._includes = resolver, {}
        for path in paths:
            if os.path.basename(path) == MANIFEST:  # It may name another file as a module.
                self._includes = {}
            for cache in (self.summaries, self._has_main, self._names, self._includes):
                cache.pop(path, None)

    def set_entry_points(self, entry_points: frozenset[str]) -> None:
        """Changes the functions that count as entry points."""
        if entry_points != self.entry_points:
            self.entry_points, self._has_main = entry_points, {}

    def text(self, path: str) -> str:
        return self.resolver.text(path)

    def has_main(self, path: str) -> bool:
        """Whether the file itself has an entry point. The `main` of a glslify module is not one."""
        if path not in self._has_main:
            is_defined = defines_entry_point(self.text(path), self.entry_points)
            self._has_main[path] = is_defined and not self.is_module(path)
        return self._has_main[path]

    def is_module(self, path: str) -> bool:
        """Whether the file exports, for glslify, something other than an entry point."""
        directives = self.resolver.read(path).directives if "glslify" in self.text(path) else ()
        pragmas = map(parse_pragma, directives)
        return any(p and p.verb == "export" and p.subject not in self.entry_points for p in pragmas)

    def names(self, path: str) -> frozenset[str]:
        """The names in the file itself, outside its comments."""
        if path not in self._names:
            self._names[path] = names_in(blank_comments(self.text(path)))
        return self._names[path]

    def lookups(self, path: str) -> list[Lookup]:
        """Where each of a file's includes leads."""
        return [self.resolver.find(target, path) for target in self._summary(path).targets]

    def includes(self, path: str) -> set[str]:
        """The files that this one includes directly."""
        if path not in self._includes:
            text = self.text(path)
            lookups = self.lookups(path) if "include" in text or "glslify" in text else ()
            self._includes[path] = {hit.path for hit in lookups if hit.path and not hit.is_outside}
        return self._includes[path]

    def reach(self, paths: Iterable[str]) -> set[str]:
        """Every file that these include, directly or not."""
        return reachable((chunk for path in paths for chunk in self.includes(path)), self.includes)

    def mentions(self, entry: str, name: str) -> bool:
        """Whether the name is anywhere in an entry or its chunks."""
        return bool(self._files_with(entry, name))

    def reads_value(self, entry: str, name: str) -> bool:
        """False if the entry and its chunks only ever ask whether `name` is defined."""
        return any(
            name not in self._summary(path).switches for path in self._files_with(entry, name)
        )

    def has_in_condition(self, entry: str, name: str) -> bool:
        """Whether an `#if` or `#elif` of the entry or its chunks has the name."""
        return any(
            name in self._summary(path).in_conditions for path in self._files_with(entry, name)
        )

    def _files_with(self, entry: str, name: str) -> list[str]:
        return [path for path in reachable([entry], self.includes) if name in self.names(path)]

    def _summary(self, path: str) -> FileSummary:
        if path not in self.summaries:
            digest = self.resolver.files.digest(path)
            self.summaries[path] = (
                self.saved.get(digest) or _summarize(self.resolver.read(path))
                if digest
                else FileSummary()
            )
        return self.summaries[path]
