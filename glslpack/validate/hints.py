"""Adds to an error what the compiler cannot know: other places, and which chunk to include."""

import itertools
import os
from collections.abc import Iterator, Sequence
from dataclasses import replace

from glslpack.diagnostics import Code, Diagnostic, Fix, GlslpackError, Related, Span, close_match
from glslpack.hosts import entry_points
from glslpack.link.bundle import Bundle
from glslpack.semantics.builtins import is_reserved
from glslpack.semantics.resolver import analyse
from glslpack.source.files import Source
from glslpack.source.resolver import IncludeResolver, is_within
from glslpack.source.store import relative_path, shader_files
from glslpack.syntax import tree
from glslpack.syntax.declarations import split_declarations
from glslpack.syntax.language import ES_100, ES_300
from glslpack.syntax.outline import Directive, Text
from glslpack.syntax.tokens import KEYWORDS, NAME
from glslpack.syntax.unit import Item
from glslpack.validate.causes import find_cause
from glslpack.validate.places import Located, Place, definitions, items_on, tokens_on
from glslpack.validate.porting import other_language_help, with_porting_hint
from glslpack.validate.rules.context import RuleContext

# A hint searches the whole shader and its folders, so their number must not grow with the shader.
_MAX_HINTED = 20
_MAX_FILES_SEARCHED = 5000
_MAX_HEADER_LINES = 8
_CLASHES = (Code.REDEFINED, Code.COMPILER, Code.SYNTAX)


def with_hints(
    found: Sequence[Located], context: RuleContext, resolver: IncludeResolver
) -> list[Diagnostic]:
    """The diagnostics of one shader, the first few with what to do about them."""
    hinted: list[Diagnostic] = []
    explained: set[Item] = set()
    for index, (each, place) in enumerate(found):
        if not (place and each.is_error) or index >= _MAX_HINTED:
            hinted.append(each)
        elif place.item not in explained:
            # The other errors of a declaration follow from its cause too.
            if (cause := find_cause(each, place)) and place.item:
                explained.add(place.item)
            error = cause or _with_help(each, place, context, resolver)
            hinted.append(_with_host_hints(error, place.line, context))
    return hinted


def _with_help(
    error: Diagnostic, place: Place, context: RuleContext, resolver: IncludeResolver
) -> Diagnostic:
    if ported := with_porting_hint(error.symbol or place.text, error, context):
        return ported
    if help := other_language_help(error):
        error = replace(error, help=help, fix=None)
    if (name := error.symbol) and error.code == Code.UNDECLARED:
        found = _defined_elsewhere(name, error, place, resolver)
        return found or replace(error, help=error.help or _spelling_help(name, place))
    if name and error.code == Code.NO_OVERLOAD:
        return _with_later_overload(name, error, place)
    if name and error.code == Code.REDEFINED and not error.related:
        return _with_first_definition(name, error, place)
    return error


def _with_host_hints(diagnostic: Diagnostic, line: int, context: RuleContext) -> Diagnostic:
    """Adds help for an error that comes from what the host puts around the shader."""
    bundle, host = context.bundle, context.host
    is_declared_elsewhere = diagnostic.code == Code.UNDECLARED and diagnostic.related
    if (note := host.notes.get(diagnostic.code)) and not is_declared_elsewhere:
        return replace(diagnostic, notes=(*diagnostic.notes, note))
    is_users = bundle.origin(line)[0].source in bundle.sources
    if not (host.has_chunks and is_users and diagnostic.code in _CLASHES):
        return diagnostic
    declared = (name for item in items_on(line, bundle) for name in item.declaration.defines)
    written = NAME.findall(diagnostic.source_line or "")
    for name in filter(written.__contains__, (diagnostic.symbol or "", *declared)):
        for place in definitions(name, bundle):
            if bundle.origin(place.line)[0].source not in bundle.sources:
                return replace(
                    diagnostic,
                    notes=(f"{host.product} has its own '{name}', at {bundle.place(place.line)}",),
                    related=(Related("first defined", place.span),),
                    help=host.help.get(Code.REDEFINED, diagnostic.help),
                )
    return diagnostic


def _spelling_help(name: str, use: Place) -> str:
    unit = use.bundle.unit
    nearby = {*unit.definers, *unit.names} - KEYWORDS - {name, "main", "void"}
    tokens = (each.text for each in tokens_on(use.line, use.bundle))
    if (name, "(") in itertools.pairwise(tokens):
        from glslpack.semantics.library import library

        version = ES_100 if unit.version == ES_100 else ES_300
        nearby.update(library(version, "frag", frozenset()).functions.keys() - {name})
    else:
        # Types and built-in functions can stand only for what is called.
        nearby = {each for each in nearby if each.startswith("gl_") or not is_reserved(each)}
    near = close_match(name, nearby)
    return f"did you mean '{near}'?" if near else "declare it, or include the chunk that does"


def _with_later_overload(name: str, error: Diagnostic, use: Place) -> Diagnostic:
    if not (later := [each for each in definitions(name, use.bundle) if each.line > use.line]):
        return error
    at = use.bundle.place(later[0].line)
    return replace(error, help=f"another overload comes later, at {at}; if it fits, move it up")


def _with_first_definition(name: str, diagnostic: Diagnostic, place: Place) -> Diagnostic:
    unit, places = place.bundle.unit, definitions(name, place.bundle)
    # Of several overloads, only those with one signature clash.
    bodies: dict[object, list[Place]] = {}
    analysis = analyse(unit, unit.definers.get(name, ()))
    for each in places:
        node = analysis.trees.get(each.item) if each.item else None
        if isinstance(node, tree.Function) and node.body:
            bodies.setdefault(analysis.symbol_of(node), []).append(each)
    for first, *later in filter(None, [g for g in bodies.values() if len(g) > 1] or [places]):
        # glslang names the line on which a function's header ends.
        for each in reversed(later):
            if 0 <= place.line - each.line <= _MAX_HEADER_LINES:
                return each.diagnostic(
                    diagnostic.code,
                    diagnostic.message,
                    symbol=name,
                    related=(Related("first defined", first.span),),
                    help="rename one of the two, or remove one",
                )
    return diagnostic


def _defined_elsewhere(
    name: str, error: Diagnostic, use: Place, resolver: IncludeResolver
) -> Diagnostic | None:
    """The error with the definition of `name`, if that comes later or is in another chunk."""
    bundle = use.bundle
    if places := definitions(name, bundle):
        if places[0].line <= use.line:
            return None
        help = f"it is defined later, at {bundle.place(places[0].line)}; move that above this use"
        return replace(error, help=help, related=(Related("defined later", places[0].span),))
    user = next((each for each in bundle.sources if each.name == error.file), bundle.entry.source)
    for chunk in _unincluded_chunks(bundle, resolver):
        if name in chunk.text and (span := _definition_in(chunk, name)):
            include = f'#include "{include_path(chunk, user, resolver)}"'
            at = _include_position(use, user)
            return replace(
                error,
                help=f"{chunk.name} defines it; add {include}",
                related=(Related("defined", span),),
                fix=at and Fix(f"Add {include}", at, include + "\n"),
            )
    return None


def _include_position(use: Place, user: Source) -> Span | None:
    """Above the declaration that holds the use, and its comment; None if it starts mid-line."""
    if use.item is None or items_on(use.item.first_line, use.bundle)[0] is not use.item:
        return None
    inclusion, line = use.bundle.origin(use.item.first_line)
    if inclusion.source is not user or "*/" in user.lines[line - 1]:
        return None
    while line > 1 and user.lines[line - 2].lstrip().startswith("//"):
        line -= 1
    return Span(user.name, line, 1, line, 1)


def chunk_folders(bundle: Bundle, resolver: IncludeResolver) -> list[str]:
    """Where to look for a chunk that a bundle could use, nearest first."""
    beside = [os.path.dirname(source.path) for source in bundle.sources]
    folders = [beside[0], *resolver.given_dirs, *resolver.include_dirs, *beside, resolver.root]
    for packages in resolver.packages(beside[0]):
        used = (os.path.relpath(each, packages) for each in beside if is_within(each, packages))
        folders += [os.path.join(packages, each.split(os.sep)[0]) for each in used]
    return list(dict.fromkeys(folders))


def _unincluded_chunks(bundle: Bundle, resolver: IncludeResolver) -> Iterator[Source]:
    included = {source.path for source in bundle.sources}
    paths = (path for folder in chunk_folders(bundle, resolver) for path in shader_files(folder))
    for path in itertools.islice(paths, _MAX_FILES_SEARCHED):
        if path not in included:
            included.add(path)
            try:
                yield resolver.read(path)
            except GlslpackError:
                continue


def _definition_in(chunk: Source, name: str) -> Span | None:
    """Where a chunk defines a name, in any branch. An entry is no chunk."""
    blanked = (p.plain if isinstance(p, Text) else "\n" * p.text.count("\n") for p in chunk.pieces)
    code = "".join(blanked)
    declarations = split_declarations(code)
    if any(each.function in entry_points() for each in declarations):
        return None
    starts = itertools.accumulate((len(each.text) for each in declarations), initial=0)
    pairs = zip(declarations, starts, strict=False)
    texts = [(1, code, start) for each, start in pairs if name in each.defines]
    directives = (each for each in chunk.pieces if isinstance(each, Directive))
    texts += [(d.line, d.text, 0) for d in directives if (d.name, d.subject) == ("define", name)]
    for line, text, start in texts:
        for word in NAME.finditer(text, start):
            if word[0] == name:
                line += text.count("\n", 0, word.start())
                column = word.start() - text.rfind("\n", 0, word.start())
                return Span(chunk.name, line, column, line, column + len(name))
    return None


def include_path(chunk: Source, user: Source, resolver: IncludeResolver) -> str:
    """The shortest path by which `user` can include `chunk`."""
    folders = resolver.folders("", os.path.dirname(user.path))
    spellings = (relative_path(chunk.path, folder) for folder in folders)
    return min(spellings, key=len)
