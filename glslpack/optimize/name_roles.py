"""The role of each name in a file, in every branch, as far as its tokens show it."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from glslpack.source.files import Source
from glslpack.syntax.memos import memo
from glslpack.syntax.outline import CONDITIONALS
from glslpack.syntax.scopes import NameToken, names_by_scope
from glslpack.syntax.tokens import names_in

NameTable = defaultdict[str, set[str]]


@dataclass
class NameRoles:
    """The names of some files. One name may have several roles."""

    words: set[str] = field(default_factory=set)
    """Every name outside comments."""
    interface: set[tuple[str, frozenset[str]]] = field(default_factory=set)
    """Each uniform, block, input and output, with the words of its qualifiers and type."""
    parts: NameTable = field(default_factory=lambda: defaultdict(set))
    """For an interface variable, a struct or a member: the names of its type and its members."""
    variables: set[str] = field(default_factory=set)
    """The global variables."""
    declared: set[str] = field(default_factory=set)
    """Whatever is declared, in any scope."""
    used: set[str] = field(default_factory=set)
    """The globals that code or a macro refers to."""
    special: set[str] = field(default_factory=set)
    """The macros, the keys of layouts, and the words of directives such as `#pragma`."""


def roles_in(sources: Iterable[Source]) -> NameRoles:
    """The roles in all of these files."""
    merged = NameRoles()
    for roles in map(_roles_in, sources):
        merged.words |= roles.words
        merged.interface |= roles.interface
        merged.variables |= roles.variables
        merged.declared |= roles.declared
        merged.used |= roles.used
        merged.special |= roles.special
        for name, parts in roles.parts.items():
            merged.parts[name] |= parts
    return merged


@memo(maxsize=8192)
def _roles_in(source: Source) -> NameRoles:
    pieces, roles, owner = source.pieces, NameRoles(), ""
    roles.words.update(*(piece.names for piece in pieces))
    for line in source.directives:
        if line.name not in (*CONDITIONALS, "define", "include"):
            roles.special |= line.names
    for index, token in names_by_scope(pieces):
        if token.declares in ("struct", "block"):
            owner = token.name
        if token.declares and token.declares != "macro":
            specifiers = names_in(pieces[index].masked[slice(*token.specifiers)])
            _add_declaration(roles, token, specifiers, owner)
        elif token.declares or token.scope in ("condition", "member"):
            roles.special.add(token.name)
        elif token.scope == "global" or token.may_be_global:
            roles.used.add(token.name)
    return roles


def _add_declaration(
    roles: NameRoles, token: NameToken, specifiers: frozenset[str], owner: str
) -> None:
    """`owner` is the latest struct or block."""
    roles.declared.add(token.name)
    if token.scope == "global" and token.declares == "variable":
        roles.variables.add(token.name)
    if token.is_interface:
        roles.interface.add((token.name, specifiers))
    if token.scope == "member":
        roles.parts[owner].add(token.name)
    if token.is_interface or token.scope == "member":
        roles.parts[token.name] |= specifiers
