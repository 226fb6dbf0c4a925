"""Adds to an error what the compiler cannot know: other places, and which chunk to include."""

import itertools
import os
import re
from collections.abc import Iterator
from dataclasses import replace

from glslpack.diagnostics import Code, Diagnostic, GlslpackError, close_match
from glslpack.link.bundle import Bundle
from glslpack.semantics.builtins import KEYWORDS, is_reserved
from glslpack.source.files import Source
from glslpack.source.resolver import IncludeResolver, is_within
from glslpack.source.scanning import shader_files
from glslpack.syntax import tree
from glslpack.syntax.declarations import split_declarations
from glslpack.syntax.outline import Directive, Text

_MAX_FILES_SEARCHED = 5000


def advise(diagnostic: Diagnostic, bundle: Bundle, resolver: IncludeResolver) -> Diagnostic:
    quoted = re.search(r"'(\w+)'", diagnostic.message)
    if diagnostic.help:
        return diagnostic
    if diagnostic.code == Code.SYNTAX:
        return _unknown_type(diagnostic, bundle, resolver)
    if quoted and diagnostic.code == Code.UNDECLARED:
        return replace(diagnostic, help=_where_to_get(quoted[1], diagnostic, bundle, resolver))
    if quoted and diagnostic.code == Code.REDEFINED:
        return _with_first_definition(quoted[1], diagnostic, bundle)
    return diagnostic


def _definition_lines(name: str, bundle: Bundle) -> list[int]:
    unit = bundle.unit
    lines = [
        item.position(match.start())[0]
        for item in unit.definers.get(name, ())
        if (match := re.search(rf"\b{name}\b", item.declaration.text))
    ]
    defines = [line for d, line in unit.directives if (d.name, d.subject) == ("define", name)]
    return sorted(lines + defines)


def _with_first_definition(name: str, diagnostic: Diagnostic, bundle: Bundle) -> Diagnostic:
    unit = bundle.unit
    lines = _definition_lines(name, bundle)
    # Of several overloads, only those with one signature clash.
    bodies: dict[object, list[int]] = {}
    for item, node in unit.resolve(unit.definers.get(name, ())).items():
        if isinstance(node, tree.Function) and node.body:
            bodies.setdefault(node.symbol, []).append(item.position(node.offset)[0])
    clashing = [each for each in bodies.values() if len(each) > 1] or [lines]
    for group in clashing:
        for line in group[1:]:
            inclusion, source_line = bundle.origin(line)
            if (
                inclusion.source.name == diagnostic.file
                and 0 <= (diagnostic.line or 0) - source_line <= 8
            ):
                return bundle.diagnostic(
                    line,
                    diagnostic.code,
                    diagnostic.message,
                    token=name,
                    notes=(f"first defined at {bundle.place(group[0])}",),
                    help="rename one of the two, or remove one",
                )
    return diagnostic


def _unknown_type(diagnostic: Diagnostic, bundle: Bundle, resolver: IncludeResolver) -> Diagnostic:
    """To the compiler, a struct that was never declared is a syntax error."""
    for name in re.findall(r"\b([A-Za-z_]\w*)\s+[A-Za-z_]", diagnostic.source_line or ""):
        if is_reserved(name) or not (
            help := _defined_elsewhere(name, diagnostic, bundle, resolver)
        ):
            continue
        column = (diagnostic.source_line or "").index(name) + 1
        message = f"'{name}' is not declared"
        return replace(
            diagnostic,
            code=Code.UNDECLARED,
            message=message,
            column=column,
            length=len(name),
            help=help,
        )
    if "end of file" in diagnostic.message:
        return replace(diagnostic, help="a '}' or a ';' is missing above")
    if "expecting" in diagnostic.message and "';'" in diagnostic.message:
        return replace(diagnostic, help="a ';' may be missing here or on the line before")
    return diagnostic


def _where_to_get(
    name: str, diagnostic: Diagnostic, bundle: Bundle, resolver: IncludeResolver
) -> str:
    if help := _defined_elsewhere(name, diagnostic, bundle, resolver):
        return help
    nearby = {*bundle.unit.definers, *bundle.unit.names} - KEYWORDS - {name, "main", "void"}
    if not re.search(rf"\b{name}\s*\(", diagnostic.source_line or ""):
        # Types and built-in functions can stand only for what is called.
        nearby = {each for each in nearby if each.startswith("gl_") or not is_reserved(each)}
    near = close_match(name, nearby)
    return f"did you mean '{near}'?" if near else "declare it, or include the chunk that does"


def _defined_elsewhere(
    name: str, at: Diagnostic, bundle: Bundle, resolver: IncludeResolver
) -> str | None:
    if lines := _definition_lines(name, bundle):
        used = [
            first + (at.line or 0) - part.piece.line
            for first, part in zip(bundle.first_lines, bundle.parts, strict=True)
            if part.inclusion.source.name == at.file and part.piece.line <= (at.line or 0)
        ]
        if used and lines[0] > used[-1]:
            return f"it is defined later, at {bundle.place(lines[0])}; move that above this use"
        return None
    user = next((each for each in bundle.sources if each.name == at.file), bundle.entry.source)
    for source in _unincluded_chunks(bundle, resolver):
        if name in source.text and _defines(source, name):
            return f'{source.name} defines it; add #include "{_spelling(source, user, resolver)}"'
    return None


def _unincluded_chunks(bundle: Bundle, resolver: IncludeResolver) -> Iterator[Source]:
    included = {source.path for source in bundle.sources}
    beside = [os.path.dirname(source.path) for source in bundle.sources]
    folders = [beside[0], *resolver.given_dirs, *resolver.include_dirs, *beside, resolver.root]
    for packages in resolver.packages(beside[0]):
        used = (os.path.relpath(each, packages) for each in beside if is_within(each, packages))
        folders += [os.path.join(packages, each.split(os.sep)[0]) for each in used]
    paths = (path for folder in dict.fromkeys(folders) for path in shader_files(folder))
    for path in itertools.islice(paths, _MAX_FILES_SEARCHED):
        if path not in included:
            included.add(path)
            try:
                yield resolver.read(path)
            except GlslpackError:
                continue


def _defines(chunk: Source, name: str) -> bool:
    code = "".join(piece.plain for piece in chunk.pieces if isinstance(piece, Text))
    names = {each for declaration in split_declarations(code) for each in declaration.defines}
    directives = (piece for piece in chunk.pieces if isinstance(piece, Directive))
    names.update(each.subject for each in directives if each.name == "define")
    return name in names and not names & {"main", "mainImage"}


def _spelling(chunk: Source, user: Source, resolver: IncludeResolver) -> str:
    """The shortest path by which `user` can include `chunk`."""
    folders = resolver.folders("", os.path.dirname(user.path))
    spellings = (os.path.relpath(chunk.path, folder) for folder in folders)
    return min(spellings, key=len).replace(os.sep, "/")
