"""Hover and go to definition: what the name or the include at the cursor stands for."""

from collections.abc import Sequence
from typing import NamedTuple

from glslpack.diagnostics import Span
from glslpack.editor.cursor import Cursor
from glslpack.editor.definitions import Definition
from glslpack.editor.index import ShaderIndex
from glslpack.editor.lines import comment_on, include_target_on
from glslpack.editor.names import occurrence_at
from glslpack.editor.places import written
from glslpack.editor.project import Project
from glslpack.source.files import Source
from glslpack.source.include_syntax import bare_target


class Hover(NamedTuple):
    """Lines of GLSL about a name, and paragraphs of plain text."""

    span: Span | None
    code: str
    paragraphs: Sequence[str] = ()


def definitions_at(project: Project, cursor: Cursor) -> list[Span]:
    """Where the name at the cursor is defined, or the file that an include there names."""
    index = project.index_at(cursor)
    name = occurrence_at(index, cursor)
    if name and name.definitions:
        # A function's body follows its prototypes.
        sites = (definition.sites[-1] for definition in name.definitions if definition.sites)
        return list(filter(None, map(index.site_span, sites)))
    if not (chunk := _included(project, index, cursor)):
        return []
    line = chunk.text.count("\n", 0, len(chunk.text) - len(chunk.text.lstrip())) + 1
    return [Span(chunk.path, line, 1, line, 1)]


def hover(project: Project, cursor: Cursor) -> Hover | None:
    index = project.index_at(cursor)
    name = occurrence_at(index, cursor)
    if name and name.definitions:
        first = name.definitions[0]
        code = "\n".join(dict.fromkeys(_code(index, meaning) for meaning in name.definitions))
        paragraphs = (comment_of(index, first), _origin(project, index, first, name.span))
        return Hover(name.span, code, list(filter(None, paragraphs)))
    if chunk := _included(project, index, cursor):
        return Hover(None, "", [chunk.name])
    if name and (base := Cursor(cursor.source, name.span.end).base):
        type = index.type_at(f"{base}.{name.name}", cursor.path, cursor.at)
        return Hover(name.span, f"{type} {name.name}") if type else None
    return None


def _included(project: Project, index: ShaderIndex, cursor: Cursor) -> Source | None:
    """The chunk that the cursor's line includes: the host's, or else a file."""
    if not (target := include_target_on(cursor.source, cursor.at[0])):
        return None
    if path := project.session.resolver.find(target, cursor.path).path:
        return project.source(path)
    host = index.shader.host
    chunk = host.adapter.read_chunk(host, bare_target(target)) if host.has_chunks else None
    return chunk if chunk and chunk.path else None


def _code(index: ShaderIndex, definition: Definition) -> str:
    if not (constructor := constructor_of(index, definition)):
        return definition.signature
    members = "".join(f"    {member};\n" for member in constructor.parameters or ())
    return f"{definition.signature} {{\n{members}}}"


def constructor_of(index: ShaderIndex, struct: Definition) -> Definition | None:
    """A struct's constructor; None for any other definition."""
    if struct.kind != "struct" or not struct.symbol:
        return None
    members = tuple(member.head for member in index.members(struct.symbol.type).values())
    return Definition(struct.name, "function", struct.name, members, sites=struct.sites)


def comment_of(index: ShaderIndex, definition: Definition) -> str:
    """The comment that documents a definition, or a built-in's description."""
    # A comment above a parameter's line belongs to the function.
    sites = () if definition.kind == "parameter" else definition.sites
    spans = filter(None, map(index.site_span, sites))
    comments = (comment_on(index.sources[span.file], span.line) for span in spans)
    return next(filter(None, comments), definition.about)


def _origin(project: Project, index: ShaderIndex, definition: Definition, use: Span) -> str:
    """Where a definition or its value comes from, unless that is the file of its use."""
    shader = index.shader
    is_overridden = any(given.name == definition.name for given in shader.job.options.overrides)
    if is_overridden and definition.is_global:
        return f"Set by {shader.job.variant or 'the config'} for {shader.job.name}"
    if not definition.sites:
        return ""
    if not (span := index.site_span(definition.sites[-1])):
        return f"Supplied by {index.supplier(definition.name)}"
    path = written(project, span).file
    file = index.sources.get(path) or project.session.files.read(path)
    return f"In {file.name}" * (path != written(project, use).file)
