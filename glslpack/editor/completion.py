"""What can be typed at a position."""

import itertools
from typing import NamedTuple

from glslpack.diagnostics import Fix, Span
from glslpack.editor.cursor import Cursor
from glslpack.editor.definitions import Definition, of_builtin
from glslpack.editor.include_paths import open_path, path_completions
from glslpack.editor.includes import includable_host_names, includable_names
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
_MAX_INCLUDABLE = 100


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
    index, word = project.index_at(cursor), cursor.word
    span = cursor.back(len(word))
    if path := open_path(cursor):
        steps = path_completions(project, index, cursor, path)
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
        includable_host_names(project, index, cursor), includable_names(project, index, cursor)
    )
    others = (
        Candidate(offer.name, offer.kind, offer.detail, f"Adds {fix.title}", fix)
        for offer, fix in offers
        if offer.name not in names and cursor.source.written_edit(fix.span, fix.text)
    )
    first = list(itertools.islice(others, _MAX_INCLUDABLE))
    return Completion(span, known + first, is_partial=next(others, None) is not None)


def _in_directive(index: ShaderIndex, cursor: Cursor) -> list[Candidate] | None:
    """What a directive takes at the cursor. None where that is ordinary code."""
    directive = cursor.directive
    if not directive or directive.name == "define" or is_glslify(directive):
        return None
    if directive.name not in ("if", "elif", "ifdef", "ifndef", "undef"):
        return []
    macros = (name for name in index.macros if GENERATED_PREFIX not in name)
    operators = [Candidate("defined", "keyword")] * (directive.name in ("if", "elif"))
    return [*(_candidate(name, index.macros[name][:1]) for name in macros), *operators]


def candidates_at(index: ShaderIndex, cursor: Cursor) -> list[Candidate]:
    """The names that are valid at the cursor as the shader stands."""
    if (base := cursor.base) is not None:
        return _members(index, index.type_at(base, cursor.path, cursor.at), cursor.word)
    library, line = index.library, index.bundle_line(cursor.path, cursor.at[0])
    scope = index.in_scope(cursor.path, cursor.at)
    required = (required_by(index.bundle, source).values() for source in index.bundle.sources)
    modules = {module.path for module in itertools.chain(*required)} - {cursor.path}
    # A module's names are private: only its export is meant for use, under its alias.
    aliases = index.required(cursor.path)
    named = [
        (name, defs)
        for name, defs in scope.items()
        if name in aliases or index.file_of(defs[0]) not in modules
    ]
    named.sort(key=lambda pair: pair[1][0].is_global)
    named += [(n, [m]) for n, m in index.macros_at(line).items() if GENERATED_PREFIX not in n]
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
    return [Candidate(s, "swizzle", str(field_type(type, s))) for s in dict.fromkeys(swizzles)]
