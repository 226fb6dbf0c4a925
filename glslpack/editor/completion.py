"""What can be typed at a position."""

import contextlib
import os
from collections.abc import Iterator
from typing import NamedTuple

from glslpack.diagnostics import Fix, Span
from glslpack.editor.cursor import Cursor
from glslpack.editor.definitions import Definition, of_builtin
from glslpack.editor.index import Index
from glslpack.editor.outline import declared_in
from glslpack.editor.project import Project
from glslpack.link.bundle import GENERATED_PREFIX
from glslpack.semantics.types import SWIZZLE_SETS, Type, field_type
from glslpack.source.files import Source, is_include
from glslpack.source.store import is_shader_name
from glslpack.syntax.language import ES_100
from glslpack.syntax.outline import OPENERS, Directive, Text
from glslpack.syntax.tokens import is_number
from glslpack.validate.hints import chunk_folders, include_path

_STATEMENTS = "if else for while do break continue return discard struct precision true false"
_DIRECTIVES = (
    "include define undef if ifdef ifndef elif else endif version extension pragma error line"
)
_MAX_UNINCLUDED = 100


class Candidate(NamedTuple):
    """A word or a path to offer."""

    text: str
    kind: str
    detail: str = ""
    about: str = ""
    include: Fix | None = None
    """The `#include` that it needs."""


class Completion(NamedTuple):
    """The candidates, likeliest first, and the text that one of them replaces."""

    span: Span
    candidates: list[Candidate]
    is_partial: bool = False
    """Whether typing more may bring others."""


def complete(project: Project, cursor: Cursor) -> Completion:
    index, word = project.index(cursor.path, cursor.at[0]), cursor.word
    span = cursor.back(len(word))
    if cursor.directive and "include" in (cursor.directive.name, cursor.directive.subject):
        for quote in '"<':
            if cursor.line.count(quote) == 1 and ">" not in cursor.line:
                return _paths(project, index, cursor, quote)
    if cursor.is_in_comment or (word and is_number(word)):
        return Completion(span, [])
    if cursor.line.removesuffix(word).strip() == "#":
        return Completion(span, [Candidate(each, "keyword") for each in _DIRECTIVES.split()])
    if cursor.line[-1:] in ('"', "<", "/") or (cursor.directive and is_include(cursor.directive)):
        return Completion(span, [])
    known = candidates_at(index, cursor)
    if cursor.base is not None:
        return Completion(span, known, is_partial=any(each.kind == "swizzle" for each in known))
    others = _unincluded(project, index, cursor, {each.text for each in known})
    return Completion(span, known + others[:_MAX_UNINCLUDED], len(others) > _MAX_UNINCLUDED)


def candidates_at(index: Index, cursor: Cursor) -> list[Candidate]:
    """The names that are valid at the cursor as the shader stands."""
    if (base := cursor.base) is not None:
        return _members(index, index.type_at(base, cursor.path, cursor.at), cursor.word)
    library, line = index.library, index.bundle_line(cursor.path, cursor.at[0])
    scope = index.in_scope(cursor.path, cursor.at)
    named = sorted(scope.values(), key=lambda each: each[0].is_global)
    named += [[e] for e in index.macros_at(line).values() if GENERATED_PREFIX not in e.name]
    builtins = (name for name in (*library.variables, *library.functions) if name not in scope)
    named += [list(of_builtin(name, library)) for name in builtins]
    words = [*sorted(library.qualifiers), *_STATEMENTS.split()]
    words += ["switch", "case", "default"] * (library.version != ES_100)
    return [
        *(_candidate(each) for each in named if each),
        *(Candidate(each, "type") for each in sorted(library.types)),
        *(Candidate(each, "keyword") for each in words),
    ]


def _candidate(overloads: list[Definition]) -> Candidate:
    first, more = overloads[0], len(overloads) - 1
    kind = "constant" if first.symbol and first.symbol.is_constant else first.kind
    return Candidate(first.name, kind, first.signature + f" (+{more})" * bool(more), first.about)


def _members(index: Index, type: Type | None, typed: str) -> list[Candidate]:
    if type is None:
        return []
    if type.sizes:
        has_length = index.library.version != ES_100
        return [Candidate("length", "function", "int length()")] * has_length
    if type.struct:
        members = type.struct.members.items()
        return [Candidate(name, "member", f"{own} {name}") for name, own in members]
    swizzles: list[str] = []
    for letters in (each[: type.rows] for each in SWIZZLE_SETS if type.is_vector):
        swizzles += [*letters, *(letters[:end] for end in range(2, type.rows + 1))]
        if typed and not typed.strip(letters) and len(typed) <= 4:
            swizzles += [typed, *(typed + each for each in letters if len(typed) < 4)]
    return [Candidate(e, "swizzle", str(field_type(type, e))) for e in dict.fromkeys(swizzles)]


def _paths(project: Project, index: Index, cursor: Cursor, quote: str) -> Completion:
    """The chunks and folders that can follow what an include has so far."""
    typed, resolver = cursor.line.partition(quote)[2], project.session.resolver
    folder, slash, name = typed.rpartition("/")
    found = {}
    for place in resolver.places(folder + slash, os.path.dirname(cursor.path)):
        with contextlib.suppress(OSError, ValueError):
            for entry in sorted(os.scandir(place), key=lambda each: each.name):
                if entry.is_dir() and entry.name[0] != "." and entry.name != "node_modules":
                    found[entry.name + "/"] = "folder"
                elif is_shader_name(entry.name) and entry.path != cursor.path:
                    found[entry.name] = "file"
    if quote == "<" and not slash:
        host = index.shader.host
        found = dict.fromkeys(host.adapter.chunk_names(host), "file") | found
    return Completion(cursor.back(len(name)), [Candidate(*each) for each in found.items()])


def chunks_near(project: Project, index: Index) -> Iterator[Source]:
    """The chunks that a shader could include and does not: the project's, and its packages'."""
    graph, seen = project.session.graph, set(index.sources)
    for folder in chunk_folders(index.shader.linked, graph.resolver):
        for path in project.files_in(folder):
            if path not in seen and not graph.has_main(path) and (source := project.source(path)):
                seen.add(path)
                yield source


def _unincluded(project: Project, index: Index, cursor: Cursor, known: set[str]) -> list[Candidate]:
    """The functions of other chunks that start like the word, each with its include."""
    typed, at = cursor.word.lower(), _include_position(cursor)
    found: list[Candidate] = []
    for chunk in chunks_near(project, index):
        functions = {
            each.name: each.detail
            for each in reversed(declared_in(chunk))
            if each.kind == "function" and each.name.lower().startswith(typed)
            if each.name not in known
        }
        if functions and not project.session.graph.is_module(chunk.path):
            line = f'#include "{include_path(chunk, cursor.source, project.session.resolver)}"'
            fix = Fix(line, at, line + "\n")
            found += [
                Candidate(n, "function", d, f"Adds {line}", fix) for n, d in functions.items()
            ]
        if len(found) > _MAX_UNINCLUDED:
            break
    return found


def _include_position(cursor: Cursor) -> Span:
    """After the last include that is sure to be read, or else above the first function."""
    source, line = cursor.source, cursor.at[0]
    functions = (each.whole.line for each in declared_in(source) if each.kind == "function")
    first = min([line, *functions])
    while first > 1 and source.lines[first - 2].lstrip().startswith("//"):
        first -= 1
    opened: list[Directive] = []
    depth, after = 0, None
    for piece in (each for each in source.pieces if each.line < first):
        if isinstance(piece, Text):
            depth += piece.balance
        elif piece.name in OPENERS:
            opened.append(piece)
        elif piece.name == "endif":
            del opened[-1:]
        elif is_include(piece) and not depth:
            is_sure = all(each.guard for each in opened)
            after = piece.line + piece.text.count("\n") if is_sure else after
    return Span(source.path, after or first, 1, after or first, 1)
