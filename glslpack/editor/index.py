"""The index of one shader: what each name in its files stands for.

Function bodies are bound only when a question is about them, and the code may be broken.
"""

import bisect
import contextlib
import itertools
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from glslpack.diagnostics import Span
from glslpack.editor.definitions import Definition, Site, of_builtin, of_macro, of_symbol
from glslpack.editor.modules import export_of, required_by
from glslpack.editor.outline import piece_on
from glslpack.link.bundle import Bundle, Placed
from glslpack.link.hosting import as_host_compiles
from glslpack.pipeline import Shader
from glslpack.semantics.analysis import Symbol
from glslpack.semantics.builtins import result_type
from glslpack.semantics.checker.binder import Binder
from glslpack.semantics.checker.regions import regions
from glslpack.semantics.library import Library, library
from glslpack.semantics.types import Struct, Type, builtin_type
from glslpack.source.files import Inclusion, Source
from glslpack.syntax import tree
from glslpack.syntax.language import ES_100, ES_300, Version
from glslpack.syntax.macros import Expander, MacroError, parse_macro
from glslpack.syntax.origins import Extent, Position
from glslpack.syntax.outline import Directive
from glslpack.syntax.parser import NestingError, ParseError, parse_expression
from glslpack.syntax.recovery import recover
from glslpack.syntax.unit import Item, closed_preprocessor

_SCOPES = (tree.Function, tree.Block, tree.For, tree.While)
_Globals = Mapping[str, list[Symbol]]


class _Binder(Binder):
    """A binder for any version: what WebGL lacks gets the resolver's looser types."""

    def __init__(self, library: Library, version: Version, visible: _Globals) -> None:
        super().__init__(library)
        self._version = version
        self.globals.update(visible)
        self.members: dict[Struct, list[tree.Declarator]] = {}

    def _type(self, node: tree.TypeName) -> Type | None:
        return super()._type(node) or self._sized(builtin_type(node.name), node.sizes)

    def _struct(self, members: list[tree.Variables]) -> Struct:
        struct = super()._struct(members)
        self.members[struct] = [each for row in members for each in row.declarators]
        return struct

    def _builtin_result(self, name: str, types: list[Type | None]) -> Type | None:
        return super()._builtin_result(name, types) or result_type(name, types)


class BoundItem(NamedTuple):
    """A declaration's trees, with the binder that knows their types and symbols."""

    item: Item
    nodes: Sequence[tree.Node]
    binder: Binder


class Index:
    """The definitions of a shader as its host compiles it."""

    def __init__(self, shader: Shader) -> None:
        self.shader, self.bundle = shader, _whole(shader)
        version = self.bundle.version
        nearest = ES_300 if version.number >= 130 else ES_100
        self.library = library(nearest, self.bundle.stage, shader.context.profile.extensions)
        self._by_symbol: dict[Symbol, Definition] = {}
        self._by_site: dict[tuple[Item, int], Definition] = {}
        self._members: dict[Struct, dict[str, Definition]] = {}
        self._visible: dict[Item, _Globals] = {}
        self._bodies: dict[Item, BoundItem] = {}

    @cached_property
    def sources(self) -> dict[str, Source]:
        """The files of the shader and of its host, by path."""
        sources = (*self.bundle.sources, *(part.inclusion.source for part in self.bundle.parts))
        return {source.path: source for source in sources}

    @cached_property
    def items(self) -> list[Item]:
        return regions(self.bundle.unit.items)

    @cached_property
    def globals(self) -> dict[str, list[Definition]]:
        """The variables, structs and overloads, by their names in the bundle."""
        known: dict[str, list[Symbol]] = {}
        for item in self.items:
            text = item.declaration.text
            self._visible[item] = {n: known[n] for n in item.declaration.names if n in known}
            is_balanced = text.count("{") == text.count("}")
            known |= self._bind(item, item.outward_text if is_balanced else text).binder.globals
        return {name: [self._by_symbol[s] for s in symbols] for name, symbols in known.items()}

    @cached_property
    def macros(self) -> dict[str, list[Definition]]:
        """Each `#define`, in any branch."""
        found: dict[str, list[Definition]] = {}
        for part, line in zip(self.bundle.parts, self.bundle.first_lines, strict=False):
            piece = part.piece
            if isinstance(piece, Directive) and (macro := of_macro(piece, line)):
                found.setdefault(macro.name, []).append(macro)
        return found

    def macros_at(self, line: int) -> dict[str, Definition]:
        """The macros that are defined on a line of the bundle."""
        lines: dict[str, int] = {}
        for each, at in itertools.takewhile(lambda d: d[1] <= line, self.bundle.unit.directives):
            if each.name == "define":
                lines[each.subject] = at
            elif each.name == "undef" and at < line:
                lines.pop(each.subject, None)
        defined = (each for name in lines for each in self.macros.get(name, ()))
        return {each.name: each for each in defined if each.sites[0].line == lines[each.name]}

    def bound(self, item: Item) -> BoundItem:
        """One of `items`, with its body."""
        if item not in self._bodies:
            self.globals  # noqa: B018 - it records what each item can see.
            self._bodies[item] = self._bind(item, item.declaration.text)
        return self._bodies[item]

    def meanings(self, node: tree.Node, binder: Binder) -> tuple[Definition, ...]:
        """What a node declares or refers to. A call that fits no overload has them all."""
        analysis = binder.analysis
        symbols: Sequence[Symbol | None] = [analysis.symbol_of(node)]
        if isinstance(node, tree.Field):
            member = self.members(analysis.type_of(node.base)).get(node.name)
            return (member,) if member else ()
        if isinstance(node, tree.Call):
            is_builtin = self.library.overload(node.name, [*map(analysis.type_of, node.arguments)])
            symbols = analysis.targets_of(node) or ([] if is_builtin else binder.meanings(node))
        found = tuple(self._by_symbol[each] for each in symbols if each in self._by_symbol)
        is_use = isinstance(node, tree.Name | tree.Call)
        return found or (of_builtin(getattr(node, "name", ""), self.library) if is_use else ())

    def members(self, type: Type | None) -> Mapping[str, Definition]:
        return self._members.get(type.struct, {}) if type and type.struct else {}

    def members_named(self, name: str) -> tuple[Definition, ...]:
        return tuple({each[name]: None for each in self._members.values() if name in each})

    def siblings(self, member: Definition) -> Mapping[str, Definition]:
        """All the members of a member's struct."""
        return next((each for each in self._members.values() if member in each.values()), {})

    def span(self, item: Item, extent: Extent) -> Span | None:
        """Where a range of an item is written; None in the code that a host or an override adds."""
        if self._part_on(item.position(extent[0])[0]).is_generated:
            return None
        inclusion, span = self.bundle.locate(item, extent)
        return span._replace(file=inclusion.source.path) if inclusion.source.path else None

    def site_span(self, site: Site) -> Span | None:
        """Where the name of a declaration is written."""
        if not isinstance(site.node, Directive):
            return self.span(site.item, tree.focus(site.node)) if site.item else None
        part = self._part_on(site.line)
        if part.is_generated or not part.inclusion.source.path:
            return None
        # An override or a module may have rewritten the line, so the written one is searched.
        source = part.inclusion.source
        written = piece_on(source, part.piece.line) or site.node
        span = source.span(written.extent_of(written.subject), written.line)
        return span._replace(file=source.path)

    def bundle_line(self, path: str, line: int) -> int:
        """The line of the bundle that holds a file's line, or is nearest above it."""
        own = [
            (part.piece.line, -first, part.piece.text.count("\n"))
            for part, first in zip(self.bundle.parts, self.bundle.first_lines, strict=False)
            if part.inclusion.source.path == path and not part.is_generated
        ]
        start, first, height = max((e for e in own if e[0] <= line), default=(line, -1, 0))
        return min(line - start, height) - first

    def in_scope(self, path: str, at: Position) -> dict[str, list[Definition]]:
        """The user's and the host's variables, functions and structs that a place can use."""
        line = self.bundle_line(path, at[0])
        # Using a name of a later chunk moves that chunk up.
        fixed = (path, self.bundle.entry.source.path)

        def is_above(site: Site) -> bool:
            return site.line <= line or self.bundle.origin(site.line)[0].source.path not in fixed

        found: dict[str, list[Definition]] = {}
        for each in itertools.chain(*self.globals.values()):
            if is_above(each.sites[0]):
                found.setdefault(each.name, []).append(each)
        found |= self.required(path)
        for item, local in self.locals_on(line):
            if local.scope and self._covers(item, local.scope, (line, at[1])):
                found[local.name] = [local]
        return found

    def required(self, path: str) -> dict[str, list[Definition]]:
        """What a file has from glslify's modules, by the names that it gives."""
        found: dict[str, list[Definition]] = {}
        for alias, module in required_by(self.bundle, self.sources[path]).items():
            file, name = export_of(self.bundle, module)
            for each in itertools.chain(*self.globals.values()):
                if each.name == name and self.file_of(each) == file:
                    found.setdefault(alias, []).append(each)
        return found

    def file_of(self, definition: Definition) -> str:
        """The path of the file that first declares it."""
        return self.bundle.origin(definition.sites[0].line)[0].source.path

    def locals_on(self, line: int) -> Iterator[tuple[Item, Definition]]:
        """The parameters and local variables of the functions that take up a line of the bundle."""
        for item in (each for each in self.items if each.line <= line <= each.last_line):
            declared = [self._by_symbol[each] for each in self.bound(item).binder.places]
            yield from ((item, each) for each in declared if each.name and each.scope)

    def type_at(self, expression: str, path: str, at: Position) -> Type | None:
        """The type that an expression would have at a place."""
        defines = (e.sites[0].node for e in self.macros_at(self.bundle_line(path, at[0])).values())
        macros = (parse_macro(each.argument) for each in defines if isinstance(each, Directive))
        try:
            node = parse_expression(Expander({e.name: e for e in macros if e}).expand(expression))
        except (ParseError, MacroError):
            return None
        scope = self.in_scope(path, at)
        visible = {name: [e.symbol for e in found if e.symbol] for name, found in scope.items()}
        binder = _Binder(self.library, self.bundle.version, visible)
        binder.resolve(node)
        return binder.analysis.type_of(node)

    @cached_property
    def inactive_lines(self) -> dict[str, set[int]]:
        """For each file that is compiled, the lines that its conditions leave out."""
        preprocessor = closed_preprocessor(self.bundle.version, self.bundle.driver_macros)
        skipped: dict[Inclusion, set[int]] = {}
        start = 0
        with contextlib.suppress(MacroError):
            for part in self.bundle.parts:
                piece, was_live = part.piece, preprocessor.live
                preprocessor.step(piece)
                if part.is_generated or not (was_live or preprocessor.live):
                    continue
                lines = skipped.setdefault(part.inclusion, set())
                if not was_live:
                    lines.update(range(start, piece.line))
                start = piece.line + piece.text.count("\n")
        found: dict[str, set[int]] = {}
        for inclusion, lines in skipped.items():
            found[inclusion.source.path] = found.get(inclusion.source.path, lines) & lines
        return found

    def _part_on(self, line: int) -> Placed:
        return self.bundle.parts[max(bisect.bisect_right(self.bundle.first_lines, line) - 1, 0)]

    def _covers(self, item: Item, scope: Extent, at: Position) -> bool:
        first, last = self.bundle.unit.origin(item, scope)
        return first <= at <= last

    def _bind(self, item: Item, text: str) -> BoundItem:
        binder = _Binder(self.library, self.bundle.version, self._visible[item])
        nodes: Sequence[tree.Node] = ()
        with contextlib.suppress(NestingError):
            nodes = recover(text, self.library.types).nodes
        for node in nodes:
            binder.resolve(node)
        ends = {id(each): end for node in nodes for each, end in _scope_ends(node, len(text))}
        for symbol, node in binder.places.items():
            earlier = binder.clashes.get(symbol)
            is_repeat = earlier and earlier.kind == symbol.kind == "function"
            found = self._by_site.get((item, node.offset))
            if not (found and found.kind == symbol.kind):
                name = self.bundle.written_names.get(symbol.name, symbol.name)
                found = of_symbol(symbol, name)
                found = self._by_symbol.get(earlier, found) if earlier and is_repeat else found
                found.sites.append(Site(item.position(node.offset)[0], item, node))
            if not symbol.is_global and symbol.kind != "member":
                found.scope = node.offset, ends[id(node)]
            self._by_symbol[symbol] = self._by_site[item, node.offset] = found
        for struct, declarators in binder.members.items():
            self._members[struct] = {e.name: self._by_site[item, e.offset] for e in declarators}
        return BoundItem(item, nodes, binder)


def _scope_ends(node: tree.Node, end: int) -> Iterator[tuple[tree.Node, int]]:
    """Each node that can declare something, with the end of the scope that it stands in."""
    yield node, end
    for child in tree.children(node):
        if not isinstance(child, tree.Expression):
            yield from _scope_ends(child, node.extent[1] if isinstance(node, _SCOPES) else end)


def _whole(shader: Shader) -> Bundle:
    """The shader with its host's code or, if it could not be linked, its files as they are."""
    linked = shader.linked
    if shader.ok or len(linked.parts) > bool(linked.stated_version):
        return shader.context.bundle
    inclusions = map(Inclusion, (*linked.sources[1:], *linked.sources[:1]))
    pieces = (Placed(piece, each) for each in inclusions for piece in each.source.pieces)
    return as_host_compiles(linked.with_parts([*linked.parts, *pieces]), shader.host)
