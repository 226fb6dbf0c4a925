"""What can be typed at a position."""

import itertools
from typing import NamedTuple

from glslpack.diagnostics import Fix, Span
from glslpack.editor.cursor import Cursor
from glslpack.editor.definitions import Definition, of_builtin
from glslpack.editor.includes import next_steps, open_path, unincluded, unincluded_of_host
from glslpack.editor.index import ShaderIndex
from glslpack.editor.modules import required_by
from glslpack.editor.project import Project
from glslpack.link.bundle import GENERATED_PREFIX
from glslpack.semantics.types import SWIZZLE_SETS, Type, field_type
from glslpack.source.glslify import is_glslify
from glslpack.syntax.tokens import is_number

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
    """The `#include` that the candidate needs."""


class Completion(NamedTuple):
    """The candidates, likeliest first, and the text that one of them replaces."""

    span: Span
    candidates: list[Candidate]
    is_partial: bool = False
    """Whether typing more may bring other candidates."""


def complete(project: Project, cursor: Cursor) -> Completion:
    index, word = project.index(cursor.path, cursor.at[0]), cursor.word
    span = cursor.back(len(word))
    if path := open_path(cursor):
        steps = next_steps(project, index, cursor, path)
        files = [Candidate(step, "folder" if step.endswith("/") else "file") for step in steps]
        return Completion(cursor.back(len(path.typed.rpartition("/")[2])), files)
    if cursor.is_in_comment or (word and is_number(word)):
        return Completion(span, [])
    if cursor.line.removesuffix(word).strip() == "#":
        return Completion(span, [Candidate(name, "keyword") for name in _DIRECTIVES.split()])
    if cursor.line[-1:] in ('"', "<", "/"):
        return Completion(span, [])
    if (offered := _in_directive(index, cursor)) is not None:
        return Completion(span, offered)
    known = candidates_at(index, cursor)
    if cursor.base is not None:
        return Completion(span, known, is_partial=any(item.kind == "swizzle" for item in known))
    names = {item.text for item in known}
    offers = itertools.chain(
        unincluded_of_host(project, index, cursor), unincluded(project, index, cursor)
    )
    others = (
        Candidate(offer.name, offer.kind, offer.detail, f"Adds {fix.title}", fix)
        for offer, fix in offers
        if offer.name not in names and cursor.source.written_edit(fix.span, fix.text)
    )
    first = list(itertools.islice(others, _MAX_UNINCLUDED))
    return Completion(span, known + first, is_partial=next(others, None) is not None)


def _in_directive(index: ShaderIndex, cursor: Cursor) -> list[Candidate] | None:
    """What a directive takes at the cursor. None where that is ordinary code."""
    directive = cursor.directive
    if not directive or directive.name == "define" or is_glslify(directive):
        return None
    if directive.name not in ("if", "elif", "ifdef", "ifndef", "undef"):
        return []
    macros = (e for e in index.macros.items() if GENERATED_PREFIX not in e[0])
    operators = [Candidate("defined", "keyword")] * (directive.name in ("if", "elif"))
    return [*(_candidate(name, defs[:1]) for name, defs in macros), *operators]


def candidates_at(index: ShaderIndex, cursor: Cursor) -> list[Candidate]:
    """The names that are valid at the cursor as the shader stands."""
    if (base := cursor.base) is not None:
        return _members(index, index.type_at(base, cursor.path, cursor.at), cursor.word)
    library, line = index.library, index.bundle_line(cursor.path, cursor.at[0])
    scope = index.in_scope(cursor.path, cursor.at)
    others = {e.path for s in index.bundle.sources for e in required_by(index.bundle, s).values()}
    others.discard(cursor.path)
    # A module's names are private: only its export is meant for use, under its alias.
    aliases = index.required(cursor.path)
    named = [e for e in scope.items() if e[0] in aliases or index.file_of(e[1][0]) not in others]
    named.sort(key=lambda pair: pair[1][0].is_global)
    named += [(n, [e]) for n, e in index.macros_at(line).items() if GENERATED_PREFIX not in n]
    builtins = (name for name in (*library.variables, *library.functions) if name not in scope)
    named += [(name, list(of_builtin(name, library))) for name in builtins]
    words = [*sorted(library.qualifiers), *_STATEMENTS.split()]
    words += ["switch", "case", "default"] * library.profile.meets("300+|130+")
    return [
        *(_candidate(name, defs) for name, defs in named if defs),
        *(Candidate(name, "type") for name in sorted(library.types)),
        *(Candidate(word, "keyword") for word in words),
    ]


def _candidate(name: str, overloads: list[Definition]) -> Candidate:
    first, more = overloads[0], len(overloads) - 1
    kind = "constant" if first.symbol and first.symbol.is_constant else first.kind
    return Candidate(name, kind, first.signature + f" (+{more})" * bool(more), first.about)


def _members(index: ShaderIndex, type: Type | None, typed: str) -> list[Candidate]:
    if type is None:
        return []
    if type.sizes:
        has_length = index.library.profile.meets("300+|120+")
        return [Candidate("length", "function", "int length()")] * has_length
    if type.struct:
        members = type.struct.members.items()
        return [
            Candidate(name, "member", f"{member.type or member.foreign_type} {name}")
            for name, member in members
        ]
    swizzles: list[str] = []
    for letters in (full[: type.rows] for full in SWIZZLE_SETS if type.is_vector):
        swizzles += [*letters, *(letters[:end] for end in range(2, type.rows + 1))]
        if typed and not typed.strip(letters) and len(typed) <= 4:
            swizzles += [typed, *(typed + letter for letter in letters if len(typed) < 4)]
    return [Candidate(e, "swizzle", str(field_type(type, e))) for e in dict.fromkeys(swizzles)]
