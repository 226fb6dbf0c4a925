"""Expands includes in place: each top-level chunk once, and none under a false condition."""

import re
from collections.abc import Callable, Mapping, Set
from dataclasses import dataclass, field, replace
from typing import Any

from glslpack.diagnostics import Code, Diagnostic, GlslpackError
from glslpack.hosts import unknown_include_help
from glslpack.link.bundle import GENERATED_PREFIX, Bundle, BundlePart, generated, open_world
from glslpack.link.file_faults import faults_of_file, faults_of_late_version
from glslpack.link.macro_overrides import MacroOverrides
from glslpack.link.modules import ModuleTable
from glslpack.link.order import in_dependency_order
from glslpack.source.files import Inclusion, Source, is_include
from glslpack.source.glslify import Pragma, is_glslify
from glslpack.source.resolver import IncludeResolver, lookup_target
from glslpack.syntax.language import parse_version
from glslpack.syntax.macros import MacroLimitError
from glslpack.syntax.outline import CONDITIONALS, OPENERS, CodeLines, Directive, OutlinePiece
from glslpack.syntax.tokens import COMMENT

MAX_BUNDLE_BYTES = 16 * 2**20
MAX_INCLUDE_DEPTH = 100
MAX_INCLUDES = 50_000

_HOST_CHUNK = re.compile(r"<\s*([\w./]+)\s*>", re.ASCII)
_INCLUDE_EXTENSIONS = (
    "GL_GOOGLE_include_directive",
    "GL_GOOGLE_cpp_style_line_directive",
    "GL_ARB_shading_language_include",
)

# The branches, outermost first, that must all be taken for a place in the bundle to be reached.
_Path = tuple[object, ...]


@dataclass
class _PastedChunk:
    """Where a chunk has been pasted so far."""

    paths: list[_Path] = field(default_factory=list)
    unguarded_start: tuple[int, Inclusion] | None = None
    guard: str | None = None


@dataclass
class _Branching:
    """A conditional that is being pasted."""

    opener: Directive
    path: _Path
    depth: int
    depth_after: int | None = None


class IncludeExpander:
    """Expands the includes of one entry, once.

    For each include, `needs` holds the adjacent includes that must come before it.
    """

    def __init__(
        self,
        resolver: IncludeResolver,
        macros: MacroOverrides,
        needs: Mapping[Directive, Set[Directive]],
        is_hosts_chunk: Callable[[str], bool],
        has_open_version: bool,
    ) -> None:
        self._resolver = resolver
        self.macros = macros
        self._needs = needs
        self._is_hosts_chunk = is_hosts_chunk
        self._has_open_version = has_open_version
        self._preprocessor = open_world(macros.closed, None)
        self._parts: list[BundlePart] = []
        self._late_guards: dict[int, list[BundlePart]] = {}
        self._chunks: dict[object, _PastedChunk] = {}
        self._sources: dict[str, Source] = {}
        self._lookups: dict[tuple[str, str], tuple[str, ...]] = {}
        self._version: BundlePart | None = None
        self._path: _Path = ()
        self._depth = self._size = self._includes = self._repeats = 0
        self._seen_code = False
        self.diagnostics: list[Diagnostic] = []
        self.modules = ModuleTable(resolver, self.diagnostics)
        self.has_open_code = False
        """Whether any code stands under an open condition."""

    def expand(self, source: Source, stage: str) -> Bundle:
        """The entry with its chunks in place. Faults are left in `diagnostics`."""
        entry = Inclusion(source)
        self._put_generated(self.macros.injections(entry))
        try:
            self._paste(entry)
        except GlslpackError as error:
            self.diagnostics += error.diagnostics
            self._parts = []
        parts = self._parts
        for index in sorted(self._late_guards, reverse=True) if parts else ():
            parts[index:index] = self._late_guards[index]
        parts[:0] = [self._version] if self._version else []
        return Bundle(
            entry,
            stage,
            tuple(parts),
            self.macros.closed,
            tuple(self._sources.values()),
            self._lookups,
            tuple(self.modules.manifests),
            has_open_version=self._has_open_version,
        )

    def _report(
        self, at: Inclusion, piece: Directive, code: Code, message: str, **details: Any
    ) -> None:
        self.diagnostics.append(at.directive_diagnostic(piece, "", code, message, **details))

    def _placed(self, piece: OutlinePiece, at: Inclusion) -> BundlePart:
        return BundlePart(piece, at, self._preprocessor.live, self._depth)

    def _put(self, part: BundlePart) -> None:
        self._size += len(part.piece.text)
        self._parts.append(part)

    def _put_generated(self, parts: list[BundlePart]) -> None:
        for part in parts:
            self._preprocessor.step(part.piece)
            self._parts.append(part._replace(depth=self._depth))

    def _drop(self, directive: Directive, at: Inclusion) -> None:
        """Leave out a directive, but keep its comments."""
        tail = directive.text.rpartition('"')[2] if is_include(directive) else directive.text
        comments = " ".join(COMMENT.findall(tail))
        if comments or "__LINE__" in at.source.text:
            padding = directive.text.count("\n") - comments.count("\n")
            text = CodeLines(comments + "\n" * max(padding, 1), directive.line)
            self._put(BundlePart(text, at, True, self._depth))

    def _paste(self, at: Inclusion) -> None:
        source = at.source
        if source.path not in self._sources:
            self._sources[source.path] = source
            self.diagnostics += faults_of_file(at)
        open_here: list[_Branching] = []
        for piece in in_dependency_order(source, self._needs):
            is_live = self._preprocessor.live
            if isinstance(piece, CodeLines):
                self._put(BundlePart(piece, at, is_live, self._depth))
                if is_live and not piece.is_blank:
                    self._seen_code = True
                    self.has_open_code |= bool(self._path)
                    self._depth = max(self._depth + piece.balance, 0)
            elif piece.name in CONDITIONALS:
                self._conditional(piece, at, open_here)
            elif is_glslify(piece):
                self._glslify(piece, at)
            elif is_include(piece):
                self._include(piece, at)
            elif piece.name == "version" and is_live and not (open_here and at.parent is None):
                self._state_version(piece, at)
            else:
                self._other_directive(piece, at)
        if open_here:
            opener = open_here[-1].opener
            message = f"#{opener.name} has no #endif in this file"
            raise GlslpackError(at.directive_diagnostic(opener, "", Code.PREPROCESSOR, message))

    def _feed(self, directive: Directive, at: Inclusion) -> None:
        try:
            self._preprocessor.feed(directive, directive.line)
        except MacroLimitError as error:
            raise GlslpackError(at.diagnostic(directive.line, Code.LIMIT, str(error))) from None

    def _conditional(self, piece: Directive, at: Inclusion, open_here: list[_Branching]) -> None:
        was_live = self._preprocessor.live
        if piece.name in OPENERS:
            open_here.append(_Branching(piece, self._path, self._depth))
        elif not open_here:
            message = f"#{piece.name} has no #if in this file"
            raise GlslpackError(at.directive_diagnostic(piece, "", Code.PREPROCESSOR, message))
        branching = open_here[-1]
        # Branches may each open the same brace, so only one of them counts.
        if was_live and piece.name not in OPENERS and branching.depth_after is None:
            branching.depth_after = self._depth
        self._depth, self._path = branching.depth, branching.path
        self._feed(piece, at)
        self._put(BundlePart(piece, at, was_live or self._preprocessor.live, self._depth))
        if piece.name == "endif":
            open_here.pop()
            self._depth = self._depth if branching.depth_after is None else branching.depth_after
            return
        # A repeated chunk may have taken effect in its earlier copy, which shares only its
        # include guards with this one.
        is_open = not piece.guard if self._repeats else self._preprocessor.conditionals[-1].is_open
        if is_open:
            self._path += (object(),)

    def _other_directive(self, piece: Directive, at: Inclusion) -> None:
        if _is_pragma_once(piece) or (
            piece.name == "extension" and piece.subject in _INCLUDE_EXTENSIONS
        ):
            return self._drop(piece, at)
        part = self._placed(piece, at)
        if piece.name == "line" and '"' in piece.argument:
            number = piece.argument.partition('"')[0].strip()
            part = part.edited([(0, len(piece.text) - 1, f"#line {number}")])
        if piece.name == "define":
            try:
                if not (rewritten := self.macros.rewrite(piece, part, self._preprocessor)):
                    return self._drop(piece, at)
                part = rewritten
            except GlslpackError as refusal:
                self.diagnostics += refusal.diagnostics
        assert isinstance(part.piece, Directive)
        self._feed(part.piece, at)
        self._put(part)

    def _state_version(self, piece: Directive, at: Inclusion) -> None:
        version, first = parse_version(piece.argument), self._version
        if version is None:
            help = "write, for instance, #version 300 es"
            return self._report(at, piece, Code.VERSION, "malformed #version", help=help)
        if first is None and not self._seen_code:
            if not self._has_open_version:
                self._preprocessor.state_version(version)
            # Comments above the '#' would push it off line 1.
            start = len(piece.text) - len(piece.masked.lstrip())
            if (above := piece.text[:start]).strip():
                self._put(self._placed(CodeLines(above.rstrip() + "\n", piece.line), at))
            self._version = BundlePart(piece, at)
            if above:
                part = self._version.edited([(0, start, "")])
                line = piece.line + above.count("\n")
                self._version = part._replace(piece=replace(part.piece, line=line))
            return None
        self.diagnostics += faults_of_late_version(piece, at, first)
        return self._drop(piece, at)

    def _glslify(self, piece: Directive, at: Inclusion) -> None:
        pragma = self.modules.read(piece, at, self._preprocessor.live)
        if pragma and pragma.verb != "export":
            return self._include(piece, at, pragma)
        return self._drop(piece, at)

    def _include(self, piece: Directive, at: Inclusion, pragma: Pragma | None = None) -> None:
        self._drop(piece, at)
        if (name := _HOST_CHUNK.match(piece.argument)) and self._is_hosts_chunk(name[1]):
            return self._pass_through(name[1], piece, at)
        if not self._preprocessor.live:
            return None
        self._check_limits(piece, at)
        if not (source := self._find(piece, at)):
            return None
        inclusion = Inclusion(source, at, piece)
        cycle = [ancestor.source for ancestor in inclusion.ancestry()]
        if source.path in [file.path for file in cycle[1:]]:
            return self._report_cycle(cycle, piece, at, bool(pragma and pragma.alias))
        if pragma:
            self.modules.enter(pragma, inclusion, at, bool(self._path))
        if self._depth and not _has_pragma_once(source):
            self._paste(inclusion)
        else:
            self._paste_once(inclusion, piece, at)
        return self.modules.check_export(inclusion, piece, at)

    def _pass_through(self, name: str, piece: Directive, at: Inclusion) -> None:
        """Leave an include to the host, in the one spelling that the host knows."""
        if self._preprocessor.live and (self._depth or self._is_new_here(f"<{name}>")):
            start, end = piece.extent_of(name)
            edits = [(0, start, "#include <"), (start, end, name), (end, len(piece.text), ">\n")]
            self._put(self._placed(piece, at).edited(edits))

    def _is_new_here(self, key: object) -> bool:
        """Whether this place can be reached without passing an earlier copy of the chunk."""
        paths = self._chunks.setdefault(key, _PastedChunk()).paths
        if any(self._path[: len(path)] == path for path in paths):
            return False
        paths.append(self._path)
        return True

    def _check_limits(self, piece: Directive, at: Inclusion) -> None:
        self._includes += 1
        if self._includes > MAX_INCLUDES:
            message = f"the bundle has more than {MAX_INCLUDES:,} includes"
        elif self._size > MAX_BUNDLE_BYTES:
            message = f"the bundle is larger than the limit of {MAX_BUNDLE_BYTES // 2**20} MiB"
        elif sum(1 for _ in at.ancestry()) > MAX_INCLUDE_DEPTH:
            message = f"includes nest more than {MAX_INCLUDE_DEPTH} deep"
        else:
            return
        diagnostic = at.diagnostic(piece.line, Code.LIMIT, message)
        if self._depth:
            diagnostic = replace(diagnostic, help="an include inside a body is pasted every time")
        raise GlslpackError(replace(diagnostic, included_from=diagnostic.included_from[-3:]))

    def _find(self, piece: Directive, at: Inclusion) -> Source | None:
        target = lookup_target(piece)
        if target is None or "\0" in target:
            help = 'write #include "path/to/chunk.glsl"'
            self._report(at, piece, Code.PREPROCESSOR, "malformed #include", help=help)
            return None
        lookup = self._resolver.find(target, at.source.path)
        self._lookups[target, at.source.path] = lookup.tried
        if lookup.path is None:
            self._lookups[target.strip("<>"), at.source.path] = lookup.tried
        self.modules.manifests |= dict.fromkeys(lookup.manifests)
        if lookup.path is None:
            self.diagnostics.append(
                self._resolver.missing_chunk(target, piece, at, unknown_include_help)
            )
        elif lookup.is_outside:
            self.diagnostics.append(self._resolver.outside_project(lookup.path, target, piece, at))
        else:
            try:
                return self._resolver.read(lookup.path)
            except GlslpackError as error:
                here = at.diagnostic(piece.line, Code.UNREADABLE, "")
                chain = (f"{here.file}:{here.line}", *here.included_from)
                self.diagnostics += [replace(d, included_from=chain) for d in error.diagnostics]
        return None

    def _report_cycle(
        self, chain: list[Source], piece: Directive, at: Inclusion, is_required: bool
    ) -> None:
        end = [source.path for source in chain].index(chain[0].path, 1)
        cycle = " -> ".join(source.name for source in chain[end::-1])
        if is_required:
            help = "move what both need to a third module"
            return self._report(at, piece, Code.GLSLIFY, f"require cycle: {cycle}", help=help)
        help = "this include is skipped; remove it, or move what both need to a third chunk"
        message = f"include cycle: {cycle}"
        return self._report(at, piece, Code.INCLUDE_CYCLE, message, severity="warning", help=help)

    def _paste_once(self, inclusion: Inclusion, piece: Directive, at: Inclusion) -> None:
        key = (inclusion.source.path, self.modules.owner(inclusion))
        if not self._is_new_here(key):
            return
        chunk = self._chunks[key]
        if chunk.unguarded_start is None:
            chunk.unguarded_start = (len(self._parts), at)
            self._paste(inclusion)
            return
        if chunk.guard is None:
            chunk.guard = f"{GENERATED_PREFIX}ONCE_{sum(map(len, self._late_guards.values())) + 1}"
            start, first_at = chunk.unguarded_start
            marker = generated(f"#define {chunk.guard}\n", first_at)
            self._late_guards.setdefault(start, []).extend(marker)
        opening = f"#ifndef {chunk.guard}\n#define {chunk.guard}\n"
        self._put_generated(generated(opening, at, piece.line))
        self._repeats += 1
        self._paste(inclusion)
        self._repeats -= 1
        self._put_generated(generated("#endif\n", at, piece.line))


def _has_pragma_once(source: Source) -> bool:
    return "once" in source.text and any(map(_is_pragma_once, source.directives))


def _is_pragma_once(directive: Directive) -> bool:
    return (directive.name, directive.subject) == ("pragma", "once")
