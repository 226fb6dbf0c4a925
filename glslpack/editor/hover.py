"""What to show about the code at a position: its definition, its signatures and its parameters."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from glslpack.diagnostics import Span
from glslpack.editor.cursor import Cursor
from glslpack.editor.definitions import Definition, of_builtin, of_constructor
from glslpack.editor.index import ShaderIndex
from glslpack.editor.lines import comment_on, include_target_on
from glslpack.editor.names import occurrence_at, text_at
from glslpack.editor.places import sources_in, written
from glslpack.editor.project import Project
from glslpack.semantics.library import instances_of
from glslpack.semantics.overloads import builtin_targets
from glslpack.semantics.types import Type
from glslpack.source.files import Source
from glslpack.source.include_syntax import bare_target
from glslpack.syntax import tree


class Hover(NamedTuple):
    """Lines of GLSL about a name, and paragraphs of plain text."""

    span: Span | None
    code: str
    paragraphs: Sequence[str] = ()


class Signatures(NamedTuple):
    """The overloads of a call that is being typed, each with its comment."""

    overloads: Sequence[tuple[Definition, str]]
    likeliest: int
    argument: int


def definitions_at(project: Project, cursor: Cursor) -> list[Span]:
    """Where the name at the cursor is defined, or the file that an include there names."""
    index = project.index(cursor.path, cursor.at[0])
    name = occurrence_at(index, cursor.path, cursor.at)
    if name and name.definitions:
        # A function's body follows its prototypes.
        return list(
            filter(None, (index.site_span(e.sites[-1]) for e in name.definitions if e.sites))
        )
    if not (chunk := _included(project, index, cursor)):
        return []
    line = chunk.text.count("\n", 0, len(chunk.text) - len(chunk.text.lstrip())) + 1
    return [Span(chunk.path, line, 1, line, 1)]


def hover(project: Project, cursor: Cursor) -> Hover | None:
    index = project.index(cursor.path, cursor.at[0])
    name = occurrence_at(index, cursor.path, cursor.at)
    if name and name.definitions:
        first = name.definitions[0]
        code = "\n".join(dict.fromkeys(_code(index, meaning) for meaning in name.definitions))
        paragraphs = (_comment(index, first), _origin(project, index, first, name.span))
        return Hover(name.span, code, list(filter(None, paragraphs)))
    if chunk := _included(project, index, cursor):
        return Hover(None, "", [chunk.name])
    if name and (base := Cursor(cursor.source, name.span[3:]).base):
        type = index.type_at(f"{base}.{name.name}", cursor.path, cursor.at)
        return Hover(name.span, f"{type} {name.name}") if type else None
    return None


def signatures(project: Project, cursor: Cursor) -> Signatures | None:
    if cursor.is_in_comment or not (call := cursor.call):
        return None
    index, path, at = project.index(cursor.path, cursor.at[0]), cursor.path, cursor.at
    macro = index.macros_at(index.bundle_line(path, at[0])).get(call.name)
    in_scope = index.in_scope(path, at).get(call.name, ())
    named = [macro] if macro else [*in_scope, *of_builtin(call.name, index.library)]
    named = named or of_constructor(call.name)
    callables = (_constructor(index, meaning) or meaning for meaning in named)
    if not (overloads := [form for form in callables if form.parameters is not None]):
        return None
    types = [index.type_at(argument, path, at) for argument in call.arguments]
    best = max(overloads, key=lambda form: _fit(form, types))
    described = [(form, _comment(index, form)) for form in overloads]
    return Signatures(described, overloads.index(best), len(types) - 1)


def parameter_hints(project: Project, shown: Span) -> list[tuple[Span, str]]:
    """The arguments on some lines of a file, each with its parameter's name, where that helps."""
    hints: dict[Span, str] = {}
    lines = range(shown.line, shown.end_line + 1)
    for source in sources_in(project, shown):
        own = lines if source.path == shown.file else range(1, len(source.lines))
        # The stages of a one-file program each compile their own part of it.
        stages = {index.bundle.stage: index for index in [*project.indexes(source.path)][::-1]}
        found = (hint for index in stages.values() for hint in _hints(index, source.path, own))
        hints |= {written(project, span): name for span, name in found}
    return sorted(
        (s, name) for s, name in hints.items() if s.file == shown.file and s.line in lines
    )


def _hints(index: ShaderIndex, path: str, lines: range) -> Iterator[tuple[Span, str]]:
    source = index.sources[path]
    first, last = (index.bundle_line(path, line) for line in (lines.start, lines.stop))
    for item in (part for part in index.items if part.last_line >= first and part.line <= last):
        resolved = index.resolve(item)
        for call in (node for node in resolved.walk() if isinstance(node, tree.Call)):
            called = index.span(item, tree.focus(call))
            spelt = text_at(source, called) if called and called.file == path else ""
            if not (called and spelt.isidentifier()) or spelt in index.macros:
                continue
            types = [*map(resolved.analysis.type_of, call.arguments)]
            targets = resolved.analysis.targets_of(call) or builtin_targets(
                call.name, types, index.library
            )
            if len(targets) != 1:
                continue
            is_builtin = not resolved.analysis.targets_of(call)
            for argument, parameter in zip(call.arguments, targets[0].parameters, strict=False):
                span, name = index.span(item, argument.extent), parameter.name
                # `sin(angle: t)` and `max(x: a, y: b)` would only be in the way.
                is_plain = is_builtin and (len(types) < 2 or len(name) < 2)
                is_plain |= name in ("", getattr(argument, "name", ""))
                if not span or span.line not in lines or is_plain:
                    continue
                # A spliced argument is written elsewhere, perhaps outside GLSL.
                if source.written_edit(Span(*called[:3], span.line, span.column + 1), ""):
                    yield span, name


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
    if not (constructor := _constructor(index, definition)):
        return definition.signature
    members = "".join(f"    {member};\n" for member in constructor.parameters or ())
    return f"{definition.signature} {{\n{members}}}"


def _constructor(index: ShaderIndex, struct: Definition) -> Definition | None:
    if struct.kind != "struct" or not struct.symbol:
        return None
    members = tuple(member.head for member in index.members(struct.symbol.type).values())
    return Definition(struct.name, "function", struct.name, members, sites=struct.sites)


def _comment(index: ShaderIndex, definition: Definition) -> str:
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


def _fit(overload: Definition, types: Sequence[Type | None]) -> tuple[bool, int, int]:
    """How well an overload suits the arguments so far."""
    parameters = overload.parameters or ()
    pairs = zip(parameters, types, strict=False)
    matches = sum(str(type) in _types_of(parameter) for parameter, type in pairs)
    return len(parameters) >= len(types), matches, -len(parameters)


def _types_of(parameter: str) -> set[str]:
    """The words of a parameter, with each generic type spelt out."""
    return {name for word in parameter.split() for name in instances_of(word)}
