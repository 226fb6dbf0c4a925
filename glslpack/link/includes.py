"""Expands includes in place: each top-level chunk once, and none under a false condition."""

import re
from collections.abc import Callable, Mapping, Set
from dataclasses import dataclass, replace
from typing import NamedTuple

from glslpack.diagnostics import Code, Diagnostic, GlslpackError
from glslpack.link.branches import Branch, Branches
from glslpack.link.bundle import MAX_BUNDLE_BYTES, Bundle, BundlePart, generated, open_world
from glslpack.link.chunk_finder import ChunkFinder
from glslpack.link.copies import ChunkCopies
from glslpack.link.file_faults import faults_of_file, faults_of_late_version
from glslpack.link.macro_overrides import MacroOverrides
from glslpack.link.modules.macro_owners import MacroOwners
from glslpack.link.modules.table import ModuleTable
from glslpack.link.order import in_dependency_order
from glslpack.link.templates import Instance, Templates, has_pragma_once, is_pragma_once
from glslpack.source.files import Inclusion, Source
from glslpack.source.glslify import Pragma, is_glslify
from glslpack.source.include_syntax import host_include, is_include
from glslpack.source.resolver import IncludeResolver
from glslpack.syntax.language import parse_version
from glslpack.syntax.macros import MacroLimitError
from glslpack.syntax.outline import CONDITIONALS, OPENERS, CodeLines, Directive, OutlinePiece
from glslpack.syntax.tokens import COMMENT

MAX_INCLUDE_DEPTH = 100
MAX_INCLUDES = 50_000

_HOST_CHUNK = re.compile(r"<\s*([\w./]+)\s*>", re.ASCII)
_INCLUDE_EXTENSIONS = (
    "GL_GOOGLE_include_directive",
    "GL_GOOGLE_cpp_style_line_directive",
    "GL_ARB_shading_language_include",
)


class HostRules(NamedTuple):
    """What linking has to know about the host. The defaults are for no host."""

    resolves: Callable[[str], bool] = lambda name: False
    """Whether `#include <name>` is left in the bundle, for the host."""
    is_option: Callable[[Directive, Inclusion], bool] = lambda define, at: False
    """Whether the host may edit a `#define`, which therefore decides no condition."""
    states_precision: bool = False
    rewrites_version: bool = False


@dataclass(eq=False, repr=False)
class _Conditional:
    """A conditional that is being pasted."""

    opener: Directive
    branches: Branches
    depth: int
    depth_after: int | None = None


class IncludeExpander:
    """Makes one expansion of an entry's includes. `link` may need several.

    `needs` holds, for each include, the adjacent includes that must come before it. `repeats` holds
    the copies of templates that earlier expansions rejected.
    """

    def __init__(
        self,
        resolver: IncludeResolver,
        macros: MacroOverrides,
        needs: Mapping[Directive, Set[Directive]],
        repeats: dict[Instance, Instance],
        host: HostRules,
    ) -> None:
        self.macros = macros
        self._needs = needs
        self._host = host
        self._preprocessor = open_world(macros.closed, None)
        self._parts: list[BundlePart] = []
        self._copies = ChunkCopies()
        self.templates = Templates(repeats, self._preprocessor)
        self._sources: dict[str, Source] = {}
        self._version: BundlePart | None = None
        self._branches: Branches = ()
        self._depth = self._size = self._includes = 0
        self._guarded_copies = 0
        """How many repeated, and therefore guarded, chunks are being pasted."""
        self._has_seen_code = self._is_in_initialiser = False
        self.diagnostics: list[Diagnostic] = []
        self._finder = ChunkFinder(resolver, self.diagnostics)
        self.modules = ModuleTable(resolver, self.diagnostics)
        self.macro_owners = MacroOwners(self.modules)
        self.has_open_code = False
        """Whether any code stands under an open condition."""

    def expand(self, source: Source, stage: str) -> Bundle:
        """The entry with its chunks in place. Faults are left in `diagnostics`."""
        entry = Inclusion(source)
        self._put_generated(self.macros.injections(entry))
        try:
            self._paste(entry)
            self._copies.define_guards(self._parts)
        except GlslpackError as error:
            self.diagnostics += error.diagnostics
            self._parts = []
        parts = self._parts
        parts[:0] = [self._version] if self._version else []
        return Bundle(
            entry,
            stage,
            tuple(parts),
            self.macros.closed,
            tuple(self._sources.values()),
            self._finder.lookups,
            tuple(self._finder.manifests | self.modules.manifests),
            has_host_precision=self._host.states_precision,
            has_open_version=self._host.rewrites_version,
        )

    def _placed(self, piece: OutlinePiece, at: Inclusion) -> BundlePart:
        return BundlePart(piece, at, self._preprocessor.live, self._depth, branches=self._branches)

    def _put(self, part: BundlePart) -> None:
        self._size += len(part.piece.text)
        self._parts.append(part)

    def _put_generated(self, parts: list[BundlePart]) -> None:
        for part in parts:
            self._preprocessor.step(part.piece)
            self._parts.append(part._replace(depth=self._depth))

    def _drop(self, directive: Directive, at: Inclusion) -> None:
        """Leaves out a directive, but keeps its comments."""
        tail = directive.text.rpartition('"')[2] if is_include(directive) else directive.text
        comments = " ".join(COMMENT.findall(tail))
        if comments or "__LINE__" in at.source.text:
            padding = directive.text.count("\n") - comments.count("\n")
            text = CodeLines(comments + "\n" * max(padding, 1), directive.line)
            self._put(self._placed(text, at)._replace(is_live=True))

    def _paste(self, at: Inclusion) -> None:
        source = at.source
        if source.path not in self._sources:
            self._sources[source.path] = source
            self.diagnostics += faults_of_file(at)
        open_here: list[_Conditional] = []
        for piece in in_dependency_order(source, self._needs):
            is_live = self._preprocessor.live
            if self.modules.instances:
                self.macro_owners.meet(piece, at, is_live)
            if isinstance(piece, CodeLines):
                self._put(self._placed(piece, at))
                if is_live and not piece.is_blank:
                    self._has_seen_code = True
                    self.has_open_code |= bool(self._branches)
                    self._depth = max(self._depth + piece.balance, 0)
                    self._is_in_initialiser = piece.ends_in_initialiser(self._is_in_initialiser)
            elif piece.name in CONDITIONALS:
                self._paste_conditional(piece, at, open_here)
            elif piece.name not in ("include", "pragma", "version"):
                self._other_directive(piece, at)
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

    def _feed(self, written: OutlinePiece, at: Inclusion) -> None:
        """Gives the preprocessor a directive."""
        assert isinstance(written, Directive)
        preprocessor, has_modules = self._preprocessor, self.modules.instances
        directive = self.macro_owners.unambiguous(written, at) if has_modules else written
        sets_macro = directive.name in ("define", "undef")
        before = preprocessor.state(directive.subject) if sets_macro else None
        try:
            preprocessor.feed(directive, directive.line)
        except MacroLimitError as error:
            raise GlslpackError(at.diagnostic(directive.line, Code.LIMIT, str(error))) from None
        if sets_macro and preprocessor.state(directive.subject) != before:
            self.templates.note_change(written)
            if directive.name == "define":
                self.macro_owners.defined.add(directive.subject)

    def _paste_conditional(
        self, piece: Directive, at: Inclusion, open_here: list[_Conditional]
    ) -> None:
        was_live = self._preprocessor.live
        if piece.name in OPENERS:
            open_here.append(_Conditional(piece, self._branches, self._depth))
        elif not open_here:
            message = f"#{piece.name} has no #if in this file"
            raise GlslpackError(at.directive_diagnostic(piece, "", Code.PREPROCESSOR, message))
        conditional = open_here[-1]
        # Branches may each open the same brace, so only one of them counts.
        if was_live and piece.name not in OPENERS and conditional.depth_after is None:
            conditional.depth_after = self._depth
        self._depth, self._branches = conditional.depth, conditional.branches
        test: OutlinePiece = piece
        origins = None
        if self.modules.instances:
            test, origins = self.macro_owners.without_bound_tests(piece, at)
        self._feed(test, at)
        if piece.name == "endif":
            open_here.pop()
            if conditional.depth_after is not None:
                self._depth = conditional.depth_after
        # A repeated chunk may have taken effect in its earlier copy, which shares only its
        # include guards with this one.
        elif (
            not piece.guard if self._guarded_copies else self._preprocessor.conditionals[-1].is_open
        ):
            self._branches += (Branch(conditional, piece),)
        is_live, depth = was_live or self._preprocessor.live, conditional.depth
        self._put(BundlePart(test, at, is_live, depth, origins=origins, branches=self._branches))

    def _other_directive(self, piece: Directive, at: Inclusion) -> None:
        is_for_includes = piece.name == "extension" and piece.subject in _INCLUDE_EXTENSIONS
        if is_for_includes or is_pragma_once(piece) or self.macro_owners.is_bound(piece, at):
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
        self._feed(part.piece, at)
        if piece.name == "define" and self._preprocessor.live and self._host.is_option(piece, at):
            self._preprocessor.forget_definition(piece)
        self._put(part)

    def _state_version(self, piece: Directive, at: Inclusion) -> None:
        version, first = parse_version(piece.argument), self._version
        if version is None:
            help = "write, for instance, #version 300 es"
            fault = at.directive_diagnostic(
                piece, "", Code.VERSION, "malformed #version", help=help
            )
            return self.diagnostics.append(fault)
        if first is None and not self._has_seen_code:
            if not self._host.rewrites_version:
                self._preprocessor.set_version(version)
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
        if (name := _HOST_CHUNK.match(piece.argument)) and self._host.resolves(name[1]):
            return self._pass_through(name[1], piece, at)
        if not self._preprocessor.live:
            return None
        self._check_limits(piece, at)
        is_required = bool(pragma and pragma.alias)
        if not (inclusion := self._finder.find(piece, at, is_required)):
            return None
        self.templates.note_include(inclusion.source, at)
        if not pragma:
            self.modules.check_chunk(inclusion)
        view, is_open = self.macro_owners.view, bool(self._branches)
        if pragma and self.modules.enter(pragma, inclusion, view, is_open):
            # Marks the place for the `#define` of an alias that depends on the branch.
            self._put(BundlePart(CodeLines("", 1), inclusion, is_generated=True))
        if (self._depth or self._is_in_initialiser) and not has_pragma_once(inclusion.source):
            self._paste(inclusion)
        elif is_required:
            self._paste_once(self.modules.owner(inclusion), inclusion, piece, at)
        else:
            chunk = (inclusion.source.path, self.modules.owner(inclusion))
            instance = self.templates.enter(chunk, inclusion, self._branches)
            self._paste_once((chunk, instance), inclusion, piece, at)
            self.templates.leave(chunk)
        if pragma and is_required:
            self.macro_owners.leave(inclusion)
            self.modules.leave(pragma, inclusion)
        return None

    def _pass_through(self, name: str, piece: Directive, at: Inclusion) -> None:
        """Leaves an include to the host, in the one spelling that the host knows."""
        rest = ">" + host_include(piece)[1] + "\n"
        is_live = self._preprocessor.live
        if is_live and (self._depth or self._copies.is_new(name + rest, self._branches)):
            start, end = piece.extent_of(name)
            edits = [(0, start, "#include <"), (start, end, name), (end, len(piece.text), rest)]
            self._put(self._placed(piece, at).edited(edits))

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

    def _paste_once(
        self, key: object, inclusion: Inclusion, piece: Directive, at: Inclusion
    ) -> None:
        """Pastes a top-level chunk, under a guard if an earlier copy may have taken effect."""
        if not self._copies.is_new(key, self._branches):
            return
        if guard := self._copies.guard(key, len(self._parts), at):
            self._put_generated(generated(f"#ifndef {guard}\n#define {guard}\n", at, piece.line))
            self._guarded_copies += 1
            self._paste(inclusion)
            self._guarded_copies -= 1
            self._put_generated(generated("#endif\n", at, piece.line))
        else:
            self._paste(inclusion)
