"""The index of one shader: what each name in its files stands for.

Function bodies are resolved only when a request is about them, and the code may be broken.
"""

import itertools
from collections.abc import Iterator, Mapping, Sequence

from glslpack.diagnostics import Span
from glslpack.editor.definitions import Definition, Site, of_builtin, of_macro, of_symbol
from glslpack.editor.lines import directive_on
from glslpack.editor.modules import export_of, required_by
from glslpack.link.bundle import Bundle, BundlePart
from glslpack.link.hosting import as_host_compiles
from glslpack.pipeline import Shader
from glslpack.semantics.analysis import Analysis, Symbol
from glslpack.semantics.library import library
from glslpack.semantics.resolved import ResolvedItem, ResolvedUnit, resolve_expression, value_type
from glslpack.semantics.types import Type
from glslpack.source.files import Inclusion, Source
from glslpack.source.graph import reachable
from glslpack.syntax import tree
from glslpack.syntax.cached import cached_property
from glslpack.syntax.macros import Expander, MacroError
from glslpack.syntax.origins import Extent, Position
from glslpack.syntax.outline import Directive
from glslpack.syntax.qualifiers import INTERFACE_STORAGE
from glslpack.syntax.unit import UnitItem

_SCOPES = (tree.Function, tree.Block, tree.For, tree.While)


class ShaderIndex:
    """The definitions of a shader as its host compiles it."""

    def __init__(self, shader: Shader, bundle: Bundle | None = None) -> None:
        """`bundle` takes the place of the whole shader, to index other branches of it."""
        self.shader, self.bundle = shader, bundle or _whole(shader)
        self.library = library(shader.compiled.profile._replace(version=self.bundle.version))
        self._by_symbol: dict[Symbol, Definition] = {}
        self._by_site: dict[tuple[UnitItem, int], Definition] = {}
        self._members: dict[Definition, list[Definition]] = {}
        self._bodies: dict[UnitItem, ResolvedItem] = {}

    @cached_property
    def sources(self) -> dict[str, Source]:
        """The files of the shader and of its host, by path."""
        sources = (*self.bundle.sources, *(part.inclusion.source for part in self.bundle.parts))
        return {source.path: source for source in sources}

    @cached_property
    def _resolved(self) -> ResolvedUnit:
        # Resolved with no target, so that a built-in which the shader's target lacks has a type.
        return ResolvedUnit(self.bundle.unit, "vulkan" * self.shader.compiled.is_vulkan)

    @property
    def items(self) -> list[UnitItem]:
        return self._resolved.items

    @cached_property
    def globals(self) -> dict[str, list[Definition]]:
        """The variables, structs and overloads, by their names in the bundle."""
        known: dict[str, tuple[Symbol, ...]] = {}
        for item in self.items:
            known |= self._define(item, self._resolved.stub(item)).declared
        return {name: [self._by_symbol[s] for s in symbols] for name, symbols in known.items()}

    @cached_property
    def shared_names(self) -> dict[Definition, tuple[str, ...]]:
        """The definitions that stages match by name, each with that name or (owner, member)."""
        # `globals` has only the last of the blocks with one name, such as an input and an output.
        candidates = [*itertools.chain(*self.globals.values()), *self._members]
        structs = {owner.name: owner for owner in self._members if owner.kind == "struct"}

        def parts(definition: Definition) -> Iterator[Definition]:
            yield from self._members.get(definition, ())
            if (type := definition.symbol and definition.symbol.type) and type.name in structs:
                yield structs[type.name]

        interface = reachable(filter(_is_interface, candidates), parts)
        shared: dict[Definition, tuple[str, ...]] = {entry: (entry.name,) for entry in interface}
        for owner in interface & self._members.keys():
            shared |= {member: (owner.name, member.name) for member in self._members[owner]}
        return shared

    @cached_property
    def macros(self) -> dict[str, list[Definition]]:
        """Each `#define`, in any branch."""
        by_name: dict[str, list[Definition]] = {}
        for part, line in zip(self.bundle.parts, self.bundle.first_lines, strict=False):
            piece = part.piece
            if isinstance(piece, Directive) and (macro := of_macro(piece, line)):
                by_name.setdefault(macro.name, []).append(macro)
        return by_name

    def macros_at(self, line: int) -> dict[str, Definition]:
        """The macros that are defined on a line of the bundle."""
        lines = {name: macro.line for name, macro in self.bundle.unit.macros_at(line).items()}
        defined = (macro for name in lines for macro in self.macros.get(name, ()))
        return {macro.name: macro for macro in defined if macro.sites[0].line == lines[macro.name]}

    def resolve(self, item: UnitItem) -> ResolvedItem:
        """Resolves one of `items`, with its body."""
        if item not in self._bodies:
            self.globals  # noqa: B018 - it defines what the item can see.
            self._bodies[item] = self._define(item, self._resolved.whole(item))
        return self._bodies[item]

    def meanings(self, node: tree.Node, analysis: Analysis) -> tuple[Definition, ...]:
        """What a node declares or refers to. A call that fits no overload has them all."""
        symbols: Sequence[Symbol | None] = [analysis.symbol_of(node)]
        if isinstance(node, tree.Field):
            member = self.members(analysis.type_of(node.base)).get(node.name)
            return (member,) if member else ()
        if isinstance(node, tree.Call):
            symbols, types = analysis.targets_of(node), (*map(analysis.type_of, node.arguments),)
            if not symbols and types not in self.library.overloads(node.name):
                symbols = analysis.meanings.get(id(node), ())
        defined = tuple(self._by_symbol[sym] for sym in symbols if sym in self._by_symbol)
        is_use = isinstance(node, tree.Name | tree.Call)
        return defined or (of_builtin(getattr(node, "name", ""), self.library) if is_use else ())

    def members(self, type: Type | None) -> Mapping[str, Definition]:
        """The members of one of the shader's own structs or blocks."""
        members = type.struct.members.values() if type and type.struct else ()
        return {sym.name: self._by_symbol[sym] for sym in members if sym in self._by_symbol}

    def members_named(self, name: str) -> tuple[Definition, ...]:
        members = itertools.chain(*self._members.values())
        return tuple(entry for entry in members if (entry.kind, entry.name) == ("member", name))

    def span(self, item: UnitItem, extent: Extent) -> Span | None:
        """Where a range of an item is written; None in the code that a host or an override adds."""
        if self.bundle.part_on(item.position(extent[0])[0])[0].is_generated:
            return None
        inclusion, span = self.bundle.locate(item, extent)
        return span._replace(file=inclusion.source.path) if inclusion.source.path else None

    def site_span(self, site: Site) -> Span | None:
        """Where the name of a declaration is written."""
        if not isinstance(site.node, Directive):
            return self.span(site.item, tree.focus(site.node)) if site.item else None
        part, _ = self.bundle.part_on(site.line)
        if part.is_generated or not part.inclusion.source.path:
            return None
        # An override or a module may have rewritten the line, so the written one is searched.
        source = part.inclusion.source
        written = directive_on(source, part.piece.line) or site.node
        span = source.span(written.extent_of(written.subject), written.line)
        return span._replace(file=source.path)

    def bundle_line(self, path: str, line: int) -> int:
        """The line of the bundle that holds a file's line, or is nearest above it."""
        parts = [
            (part.piece.line, -first, part.piece.text.count("\n"))
            for part, first in zip(self.bundle.parts, self.bundle.first_lines, strict=False)
            if part.inclusion.source.path == path and not part.is_generated
        ]
        start, first, height = max((p for p in parts if p[0] <= line), default=(line, -1, 0))
        return min(line - start, height) - first

    def in_scope(self, path: str, at: Position) -> dict[str, list[Definition]]:
        """The user's and the host's variables, functions and structs that a place can use."""
        line = self.bundle_line(path, at[0])
        # Using a name of a later chunk moves that chunk up.
        fixed = (path, self.bundle.entry.source.path)

        def is_above(site: Site) -> bool:
            return site.line <= line or self.bundle.origin(site.line)[0].source.path not in fixed

        visible: dict[str, list[Definition]] = {}
        for definition in itertools.chain(*self.globals.values()):
            if is_above(definition.sites[0]):
                visible.setdefault(definition.name, []).append(definition)
        visible |= self.required(path)
        for item, local in self.locals_on(line):
            if local.scope and self._covers(item, local.scope, (line, at[1])):
                visible[local.name] = [local]
        return visible

    def required(self, path: str) -> dict[str, list[Definition]]:
        """What a file has from glslify's modules, by the names that it gives."""
        by_alias: dict[str, list[Definition]] = {}
        for alias, module in required_by(self.bundle, self.sources[path]).items():
            file, name = export_of(self.bundle, module)
            for definition in itertools.chain(*self.globals.values()):
                if definition.name == name and self.file_of(definition) == file:
                    by_alias.setdefault(alias, []).append(definition)
        return by_alias

    def supplier(self, name: str) -> str:
        """Who defines a name that no file of the shader does: the application or the host."""
        use = self.shader.job.use
        return "the application" if use and name in dict(use.defines) else self.shader.host.product

    def file_of(self, definition: Definition) -> str:
        """The path of the file that first declares a definition."""
        return self.bundle.origin(definition.sites[0].line)[0].source.path

    def locals_on(self, line: int) -> Iterator[tuple[UnitItem, Definition]]:
        """The parameters and local variables of the functions that take up a line of the bundle."""
        for item in (near for near in self.items if near.line <= line <= near.last_line):
            declared = [self._by_symbol[sym] for sym in self.resolve(item).analysis.declarations]
            yield from ((item, local) for local in declared if local.name and local.scope)

    def type_at(self, expression: str, path: str, at: Position) -> Type | None:
        """The type that an expression would have at a place."""
        macros = self.bundle.unit.macros_at(self.bundle_line(path, at[0]))
        try:
            text = Expander({name: item.macro for name, item in macros.items()}).expand(expression)
        except MacroError:
            return None
        scope = self.in_scope(path, at).items()
        visible = {name: symbols for name, defs in scope if (symbols := _symbols(defs))}
        return value_type(resolve_expression(text, self._resolved.profiles.first, visible))

    @cached_property
    def inactive_lines(self) -> dict[str, set[int]]:
        """For each file that is compiled, the lines that its conditions leave out."""
        skipped: dict[Inclusion, set[int]] = {}
        start, is_skipping = 0, False
        for part, read in zip(self.bundle.parts, self.bundle.unit.pieces, strict=False):
            if read.is_live and not part.is_generated:
                lines = skipped.setdefault(part.inclusion, set())
                lines.update(range(start, part.piece.line) if is_skipping else ())
                start = part.piece.line + part.piece.text.count("\n")
            is_skipping = not read.is_live or read.verdict is False
        by_path: dict[str, set[int]] = {}
        for inclusion, lines in skipped.items():
            by_path[inclusion.source.path] = by_path.get(inclusion.source.path, lines) & lines
        return by_path

    def compiles(self, path: str) -> bool:
        """Whether any of a file is in an active branch of this shader."""
        return path in self.inactive_lines

    def _covers(self, item: UnitItem, scope: Extent, at: Position) -> bool:
        first, last = self.bundle.unit.origin(item, scope)
        return first <= at <= last

    def _define(self, item: UnitItem, resolved: ResolvedItem) -> ResolvedItem:
        """Gives each symbol that an item declares its definition, and returns the item."""
        analysis, length = resolved.analysis, len(resolved.declaration.text)
        ends = {id(part): end for node in resolved.nodes for part, end in _scope_ends(node, length)}
        for symbol, node in analysis.declarations.items():
            earlier = analysis.clashes.get(symbol)
            is_repeat = earlier and earlier.kind == symbol.kind and _may_be_declared_ahead(symbol)
            entry = self._by_site.get((item, node.offset))
            if not (entry and entry.kind == symbol.kind):
                name = self.bundle.written_names.get(symbol.name, symbol.name)
                entry = of_symbol(symbol, name)
                entry = self._by_symbol.get(earlier, entry) if earlier and is_repeat else entry
                entry.sites.append(Site(item.position(node.offset)[0], item, node))
            if not symbol.is_global and symbol.kind != "member":
                entry.scope = node.offset, ends[id(node)]
            self._by_symbol[symbol] = self._by_site[item, node.offset] = entry
        for symbol, node in analysis.declarations.items():
            if isinstance(node, tree.TypeName | tree.InterfaceBlock):
                declarators = (d for member in node.members or () for d in member.declarators)
                members = filter(None, map(analysis.symbol_of, declarators))
                self._members[self._by_symbol[symbol]] = [self._by_symbol[m] for m in members]
        return resolved


def _may_be_declared_ahead(symbol: Symbol) -> bool:
    """Whether it is a function, or the type of a buffer reference."""
    struct = symbol.type.struct if symbol.type and symbol.kind == "struct" else None
    return symbol.kind == "function" or bool(struct and struct.kind == "reference")


def _is_interface(definition: Definition) -> bool:
    """Whether it is a block, a uniform, an input or an output. A block's instance is private."""
    symbol = definition.symbol
    if not symbol or (symbol.type and symbol.type.is_block):
        return False
    return symbol.kind == "block" or not INTERFACE_STORAGE.isdisjoint(symbol.qualifiers)


def _symbols(definitions: list[Definition]) -> tuple[Symbol, ...]:
    return tuple(definition.symbol for definition in definitions if definition.symbol)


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
        return shader.compiled.bundle
    inclusions = map(Inclusion, (*linked.sources[1:], *linked.sources[:1]))
    pieces = (BundlePart(piece, file) for file in inclusions for piece in file.source.pieces)
    return as_host_compiles(linked.with_parts([*linked.parts, *pieces]), shader.host)
