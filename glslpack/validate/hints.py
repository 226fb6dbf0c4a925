"""Adds to an error what the compiler cannot know: other places, and which chunk to include."""

import itertools
import os
from collections.abc import Iterator, Sequence
from dataclasses import replace

from glslpack.diagnostics import (
    Code,
    Diagnostic,
    Fix,
    GlslpackError,
    Related,
    Span,
    close_match,
    is_typo,
)
from glslpack.hosts import DEFAULT_HOST, entry_points
from glslpack.link.bundle import Bundle
from glslpack.semantics.builtins import is_reserved
from glslpack.semantics.features import feature_declaring, uses_undeclared
from glslpack.semantics.library import library
from glslpack.semantics.resolved import ResolvedUnit
from glslpack.source.file_paths import is_within, relative_path
from glslpack.source.files import Source
from glslpack.source.folders import shader_files
from glslpack.source.resolver import IncludeResolver
from glslpack.source.top_level import declared_in
from glslpack.syntax.branches import with_tests
from glslpack.syntax.faults import Fault, Location
from glslpack.syntax.outline import CodeLines, Directive
from glslpack.syntax.scopes import declarations_in
from glslpack.syntax.tokens import KEYWORDS, NAME
from glslpack.syntax.unit import UnitItem
from glslpack.validate.causes import find_cause
from glslpack.validate.compiled import CompiledUnit
from glslpack.validate.places import definitions, items_on, tokens_on
from glslpack.validate.porting import other_language_help, with_porting_hint
from glslpack.validate.reporting import (
    WHOLE_SHADER,
    as_diagnostic,
    defines_setting,
    injection_help,
    span_of,
)
from glslpack.validate.targets import LOADER_VERSION_NOTE

# A hint searches the whole shader and its folders, so the number of hints is capped.
_MAX_HINTED = 20
_MAX_FILES_SEARCHED = 5000
_MAX_HEADER_LINES = 8
_CLASHES = (Code.REDEFINED, Code.COMPILER, Code.SYNTAX)


def with_hints(
    faults: Sequence[Fault[Location]], compiled: CompiledUnit, resolver: IncludeResolver
) -> Iterator[Diagnostic]:
    """The diagnostics of one shader's faults, the first few with what to do about them."""
    explained: set[UnitItem] = set()
    may_lack_version = compiled.host.name == DEFAULT_HOST and not compiled.bundle.stated_version
    for index, fault in enumerate(faults):
        at, error = fault.at, as_diagnostic(fault, compiled.bundle)
        if at == WHOLE_SHADER or not fault.is_error or index >= _MAX_HINTED:
            yield error
        elif at.item not in explained:
            # The other errors of a declaration follow from its cause too.
            if (cause := find_cause(error, at, compiled.bundle)) and at.item:
                explained.add(at.item)
            hinted = cause or _with_help(error, at, compiled, resolver)
            if may_lack_version and hinted.code == Code.WRONG_VERSION:
                may_lack_version = False  # Once is enough.
                hinted = replace(hinted, notes=(*hinted.notes, LOADER_VERSION_NOTE))
            yield _with_host_hints(hinted, at.line, compiled)


def _with_help(
    error: Diagnostic, at: Location, compiled: CompiledUnit, resolver: IncludeResolver
) -> Diagnostic:
    bundle = compiled.bundle
    if ported := with_porting_hint(error.symbol or at.text, error, compiled):
        return ported
    if help := other_language_help(error):
        error = replace(error, help=help, fix=None)
    if (name := error.symbol) and error.code == Code.UNDECLARED:
        hinted = _defined_elsewhere(name, error, at, bundle, resolver)
        return hinted or _with_undeclared_help(name, error, at, compiled, resolver)
    if error.code == Code.PREPROCESSOR and (macro := _demanded_macro(at.line, bundle)):
        path = relative_path(bundle.entry.source.path, resolver.root)
        help = f"define {macro} above this line, or with -D {macro}=VALUE\n"
        return replace(
            error, symbol=macro, help=help + injection_help(path, defines_setting([macro]))
        )
    if name and error.code == Code.NO_OVERLOAD:
        return _with_later_overload(name, error, at, bundle)
    if name and error.code == Code.REDEFINED:
        error = error if error.related else _with_first_definition(name, error, at, bundle)
        if any(span == error.span for _, span in error.related):
            help = "this chunk is pasted twice; guard what must not repeat, or add #pragma once"
            return replace(error, help=help)
    return error


def _demanded_macro(line: int, bundle: Bundle) -> str | None:
    """The macro that an `#ifndef` tests, if the line is an `#error` for the lack of it."""
    steps = bundle.unit.pieces
    for step, (piece, tests) in zip(steps, with_tests(s.piece for s in steps), strict=True):
        if step.line == line and isinstance(piece, Directive) and piece.name == "error" and tests:
            test, holds = tests[-1]
            return test.subject if test.name == ("ifndef" if holds else "ifdef") else None
    return None


def _with_host_hints(diagnostic: Diagnostic, line: int, compiled: CompiledUnit) -> Diagnostic:
    """Adds help for an error that comes from what the host puts around the shader."""
    bundle, host = compiled.bundle, compiled.host
    is_declared_elsewhere = diagnostic.code == Code.UNDECLARED and diagnostic.related
    if (note := host.notes.get(diagnostic.code)) and not is_declared_elsewhere:
        return replace(diagnostic, notes=(*diagnostic.notes, note))
    is_users = bundle.origin(line)[0].source in bundle.sources
    if not (host.has_chunks and is_users and diagnostic.code in _CLASHES):
        return diagnostic
    declared = (name for item in items_on(line, bundle.unit) for name in item.declaration.defines)
    written = NAME.findall(diagnostic.source_line or "")
    for name in filter(written.__contains__, (diagnostic.symbol or "", *declared)):
        for place in definitions(name, bundle.unit):
            if bundle.origin(place.line)[0].source not in bundle.sources:
                return replace(
                    diagnostic,
                    notes=(f"{host.product} has its own '{name}', at {bundle.place(place.line)}",),
                    related=(Related("first defined", span_of(place, bundle)),),
                    help=host.help.get(Code.REDEFINED, diagnostic.help),
                )
    return diagnostic


def _with_undeclared_help(
    name: str, error: Diagnostic, use: Location, compiled: CompiledUnit, resolver: IncludeResolver
) -> Diagnostic:
    """Adds the macros that would declare a name, or else a close match, or how to declare it."""
    bundle, host = compiled.bundle, compiled.host
    path = relative_path(bundle.entry.source.path, resolver.root)
    if feature := feature_declaring(bundle.unit, name, lambda _, macro: _is_open(macro, compiled)):
        macros = " and ".join(feature.macros)
        help = f"{bundle.place(feature.line)} declares it only with {macros} defined"
        turned_off = {macro for macro, text in host.macros.items() if text is None}
        if turned_off.union(bundle.closed_macros).isdisjoint(feature.macros):
            help += "\n" + injection_help(path, defines_setting(feature.macros, "1"))
        declared = Related("defined", span_of(Location(feature.line), bundle))
        return replace(error, help=help, related=(declared,))
    near = None if error.help else _close_match(name, use, compiled)
    help = error.help or "declare it, or include the chunk that does"
    help = f"did you mean '{near}'?" if near else help
    # Any loader may define a macro. Other names are injected mostly where there is a host.
    may_be_macro = name.isupper() and not (near and is_typo(name, near))
    if may_be_macro or (host.name != DEFAULT_HOST and (not near or error.code in host.notes)):
        help += "\n" + injection_help(path, _setting_that_declares(name, use, compiled))
    if near and (span := error.span) and not error.fix:
        is_spelt = (error.source_line or "")[span.column - 1 : span.end_column - 1] == name
        error = replace(error, fix=Fix(f"Change to '{near}'", span, near) if is_spelt else None)
    return replace(error, help=help)


def _setting_that_declares(name: str, use: Location, compiled: CompiledUnit) -> str:
    """A line of config for a name, which is a macro, a function or a variable by its use."""
    if name.isupper():
        return defines_setting([name])
    if _is_followed_by("(", name, use, compiled):
        return f'prepend = "THE FILE THAT DEFINES {name}"'
    qualifier = "" if _is_followed_by("=", name, use, compiled) else "uniform "
    return f'declare = "{qualifier}TYPE {name};"'


def _is_followed_by(mark: str, name: str, use: Location, compiled: CompiledUnit) -> bool:
    words = (token.text for token in tokens_on(use.line, compiled.unit))
    return (name, mark) in itertools.pairwise(words)


def _is_open(macro: str, compiled: CompiledUnit) -> bool:
    """Whether it is up to a project to define the macro."""
    is_settled = macro in compiled.unit.macros or macro in compiled.unit.predefined
    return not (is_settled or macro.startswith(("GL_", "__")))


def _close_match(name: str, use: Location, compiled: CompiledUnit) -> str | None:
    unit = compiled.unit
    nearby = {*unit.definers, *(word for word in unit.names if is_reserved(word))}
    nearby.update(*(item.declaration.names for item in items_on(use.line, unit)))
    # The host's chunks declare more once the shader uses it.
    inactive = (read.piece for read in unit.pieces if compiled.host.has_chunks and not read.is_live)
    for code in (piece.plain for piece in inactive if isinstance(piece, CodeLines)):
        nearby.update(token.name for token in declarations_in(code) if token.scope == "global")
    nearby -= {*KEYWORDS, name, "main", "void"}
    if use.item and not use.item.declaration.has_body:
        # In `const int passes = PASSES;`, the value cannot mean the constant itself.
        nearby -= {*use.item.declaration.defines}
    functions = library(compiled.profile).functions.keys()
    if _is_followed_by("(", name, use, compiled):
        nearby.update(functions - {name})
    else:
        # Types and built-in functions can stand only for what is called.
        nearby = {word for word in nearby if word.startswith("gl_") or not is_reserved(word)}
    while near := close_match(name, nearby):
        if near in functions or is_reserved(near) or not uses_undeclared(unit, near):
            break
        nearby.remove(near)  # It is not declared either.
    return near


def _with_later_overload(name: str, error: Diagnostic, use: Location, bundle: Bundle) -> Diagnostic:
    if not (later := [place for place in definitions(name, bundle.unit) if place.line > use.line]):
        return error
    at = bundle.place(later[0].line)
    return replace(error, help=f"another overload comes later, at {at}; if it fits, move it up")


def _with_first_definition(
    name: str, error: Diagnostic, at: Location, bundle: Bundle
) -> Diagnostic:
    unit, places = bundle.unit, definitions(name, bundle.unit)
    # Of several overloads, only those with one signature clash.
    bodies: dict[object, list[Location]] = {}
    parsed = ResolvedUnit(unit).parsed(unit.definers.get(name, ()))
    for place in places:
        if place.item and (resolved := parsed.get(place.item)) and place.item.declaration.has_body:
            symbol = resolved.analysis.symbol_of(resolved.nodes[0])
            bodies.setdefault(symbol and symbol.signature, []).append(place)
    for first, *later in filter(None, [g for g in bodies.values() if len(g) > 1] or [places]):
        # glslang names the line on which a function's header ends.
        for place in reversed(later):
            if 0 <= at.line - place.line <= _MAX_HEADER_LINES:
                help, related = "rename one of the two, or remove one", ("first defined", first)
                fault = Fault(place, error.code, error.message, help, name, related=(related,))
                return as_diagnostic(fault, bundle)
    return error


def _defined_elsewhere(
    name: str, error: Diagnostic, use: Location, bundle: Bundle, resolver: IncludeResolver
) -> Diagnostic | None:
    """The error with the definition of `name`, if that comes later or is in another chunk."""
    if places := definitions(name, bundle.unit):
        if places[0].line <= use.line:
            return None
        help = f"it is defined later, at {bundle.place(places[0].line)}; move that above this use"
        return replace(
            error, help=help, related=(Related("defined later", span_of(places[0], bundle)),)
        )
    user = next((file for file in bundle.sources if file.name == error.file), bundle.entry.source)
    for chunk in _unincluded_chunks(bundle, resolver):
        if name in chunk.text and (span := _definition_in(chunk, name)):
            include = f'#include "{include_path(chunk, user, resolver)}"'
            at = _include_position(use, user, bundle)
            return replace(
                error,
                help=f"{chunk.name} defines it; add {include}",
                related=(Related("defined", span),),
                fix=at and Fix(f"Add {include}", at, include + "\n"),
            )
    return None


def _include_position(use: Location, user: Source, bundle: Bundle) -> Span | None:
    """Where an #include goes: above the use's declaration and its comment; None if mid-line."""
    if use.item is None or items_on(use.item.first_line, bundle.unit)[0] is not use.item:
        return None
    inclusion, line = bundle.origin(use.item.first_line)
    if inclusion.source is not user or "*/" in user.lines[line - 1]:
        return None
    line = user.above_comments(line)
    return Span(user.name, line, 1, line, 1)


def chunk_folders(bundle: Bundle, resolver: IncludeResolver) -> list[str]:
    """Where to look for a chunk that a bundle could use, nearest first."""
    beside = [os.path.dirname(source.path) for source in bundle.sources]
    folders = [beside[0], *resolver.given_dirs, *resolver.include_dirs, *beside, resolver.root]
    for packages in resolver.packages(beside[0]):
        used = (os.path.relpath(path, packages) for path in beside if is_within(path, packages))
        folders += [os.path.join(packages, path.split(os.sep)[0]) for path in used]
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
    """Where a chunk defines a name, in any branch; None if the file is an entry."""
    declared = declared_in(chunk)
    if any(top.kind == "function" and top.name in entry_points() for top in declared):
        return None
    return next((top.span._replace(file=chunk.name) for top in declared if top.name == name), None)


def include_path(chunk: Source, user: Source, resolver: IncludeResolver) -> str:
    """The shortest path by which `user` can include `chunk`."""
    folders = resolver.folders("", os.path.dirname(user.path))
    spellings = (relative_path(chunk.path, folder) for folder in folders)
    return min(spellings, key=len)
