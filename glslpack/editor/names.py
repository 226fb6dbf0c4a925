"""Finds a name in a file, and says what it means at each place.

The syntax trees decide where they can. In macros' bodies, inactive branches and code that does not
parse, the tokens around the name decide.
"""

from collections.abc import Iterator

from glslpack.diagnostics import Span
from glslpack.editor.cursor import Cursor
from glslpack.editor.definitions import Definition, Occurrence, of_builtin
from glslpack.editor.index import ShaderIndex
from glslpack.editor.lines import text_at
from glslpack.link.configurations import macros_with
from glslpack.source.files import Source
from glslpack.source.glslify import parse_pragma
from glslpack.source.include_syntax import is_include
from glslpack.syntax import scopes, tree
from glslpack.syntax.memos import memo
from glslpack.syntax.origins import Position
from glslpack.syntax.outline import CodeLines, Directive, OutlinePiece
from glslpack.syntax.tokens import NAME, names_in

_Definitions = tuple[Definition, ...]


def occurrence_at(index: ShaderIndex, cursor: Cursor) -> Occurrence | None:
    """The name that the cursor is in, or at the end of."""
    path, (line, column) = cursor.path, cursor.at
    for word in NAME.finditer("".join(index.sources[path].lines[line - 1 : line])):
        if word.start() < column <= word.end() + 1:
            uses = occurrences(index, path, word[0], line)
            return next((use for use in uses if use.span.column == word.start() + 1), None)
    return None


def occurrences(index: ShaderIndex, path: str, name: str, line: int = 0) -> list[Occurrence]:
    """Each place outside comments where a file, or one line of it, has the name."""
    source = index.sources[path]
    if name not in source.text:
        return []
    # Names in a module's trees are rewritten, so they differ from those in its text.
    has_modules = any("glslify" in file.text for file in index.bundle.sources)
    resolved_names = _resolved_names(
        index, path, None if has_modules else name, 0 if has_modules else line
    )
    uses = []
    for piece, span in _words(source, name):
        if line and span.line != line:
            continue
        spelt, meanings = resolved_names.get(span, ("", ()))
        if spelt != name or not meanings:
            meanings = _macros(index, span, name, piece) or meanings
        if not meanings:
            meanings = _by_tokens(index, span, name, piece, resolved_names)
            if isinstance(piece, Directive) and piece.macro and name in piece.macro.free_tokens:
                meanings = tuple(dict.fromkeys([*meanings, *_where_expanded(index, piece, name)]))
        uses.append(Occurrence(span, name, meanings))
    return uses


def _words(source: Source, name: str) -> Iterator[tuple[OutlinePiece, Span]]:
    """Each place that spells the name, outside comments and the paths of includes."""
    for piece in source.pieces:
        if name not in piece.names:
            continue
        start, path = 0, (0, 0)
        if isinstance(piece, Directive):
            start, pragma = piece.extent[1], parse_pragma(piece)
            if is_include(piece) and not pragma:
                continue
            if pragma and pragma.verb != "export":
                first = piece.masked.find(pragma.subject, piece.masked.find("("))
                path = first, first + len(pragma.subject)
        for word in NAME.finditer(piece.masked, start):
            if word[0] == name and word.start() not in range(*path):
                yield piece, source.span(word.span(), piece.line)._replace(file=source.path)


def _resolved_names(
    index: ShaderIndex, path: str, name: str | None, line: int
) -> dict[Span, tuple[str, _Definitions]]:
    """For each name that the trees have from a file: its spelling there, and its meanings."""
    by_span: dict[Span, tuple[str, _Definitions]] = {}
    lines = index.sources[path].lines
    first, last = (index.bundle_line(path, number) for number in (line or 1, line or len(lines)))
    for item in index.items:
        if line and not item.line <= first <= item.last_line:
            continue
        if name not in item.declaration.names and (name or not item.last_line >= first):
            continue
        if not name and item.line > last:
            break
        resolved = index.resolve(item)
        for node in resolved.walk():
            spelt = getattr(node, "name", "")
            if spelt and name in (None, spelt) and (span := index.span(item, tree.focus(node))):
                # A chunk that is pasted twice may mean something else each time.
                earlier = by_span.get(span, ("", ()))[1]
                meanings = earlier + index.meanings(node, resolved.analysis)
                by_span[span] = spelt, tuple(dict.fromkeys(meanings))
    return by_span


def _where_expanded(index: ShaderIndex, define: Directive, name: str) -> Iterator[Definition]:
    """The locals that a name in a macro's body means where that macro is used."""
    callers = macros_with(index.bundle, {define.subject}) | {define.subject}
    for item in (item for item in index.items if name in item.declaration.names):
        resolved = index.resolve(item)
        for node in (node for node in resolved.walk() if getattr(node, "name", "") == name):
            # What a macro's body brings has the span of the macro's call.
            span = index.span(item, tree.focus(node))
            if span and not callers.isdisjoint(names_in(text_at(index.sources[span.file], span))):
                yield from (one for one in index.meanings(node, resolved.analysis) if one.scope)


def _macros(index: ShaderIndex, span: Span, name: str, piece: OutlinePiece) -> _Definitions:
    """The macro that is defined at this place or, where none is compiled, any of that name."""
    if not (candidates := index.macros.get(name, [])):
        return ()
    here = [macro for macro in candidates if index.site_span(macro.sites[0]) == span]
    active = index.macros_at(index.bundle_line(span.file, span.line)).get(name)
    if here or active:
        return tuple(here or filter(None, [active]))
    is_compiled = span.line not in index.inactive_lines.get(span.file, ())
    is_code = isinstance(piece, CodeLines) and is_compiled and name in index.globals
    return () if is_code else tuple(candidates)


def _by_tokens(
    index: ShaderIndex,
    span: Span,
    name: str,
    piece: OutlinePiece,
    resolved_names: dict[Span, tuple[str, _Definitions]],
) -> _Definitions:
    """What a name means where no tree says so, judged by the tokens around it."""
    source, at = index.sources[span.file], (span.line, span.column)
    before = source.lines[span.line - 1][: span.column - 1].rstrip()
    scope = _scopes(source).get(at)
    if before.endswith(".") or scope == "member":
        # A swizzle in the trees is no member of a struct.
        return () if span in resolved_names else index.members_named(name) if index.globals else ()
    if scope == "local":
        visible = [local for local in index.in_scope(span.file, at).get(name, ()) if local.scope]
        # An inactive branch may declare what a later, active one declares too.
        around = index.locals_on(index.bundle_line(span.file, span.line))
        return tuple(visible or (local for _, local in around if local.name == name))
    if scope != "global" and not (isinstance(piece, Directive) and parse_pragma(piece)):
        return ()
    if required := index.required(span.file).get(name):
        return tuple(required)
    # In a module, a name means what it means in the rest of that file.
    alike = {
        definition: None
        for other, (_, meanings) in resolved_names.items()
        if other.file == span.file and text_at(source, other) == name
        for definition in meanings
        if definition.is_global and name not in (definition.name, *index.macros)
    }
    named = [entry for defs in index.globals.values() for entry in defs if entry.name == name]
    here = [entry for entry in named if index.file_of(entry) == span.file]
    is_module = len({entry.symbol and entry.symbol.name for entry in named}) > 1
    return tuple(alike or (is_module and here) or named) or of_builtin(name, index.library)


@memo(maxsize=16)
def _scopes(source: Source) -> dict[Position, str]:
    """Whether each name is a global, a local, a member or in a condition."""
    pieces = source.pieces
    return {
        source.span(token.extent, pieces[piece].line).start: token.scope
        for piece, token in scopes.names_by_scope(pieces)
    }
