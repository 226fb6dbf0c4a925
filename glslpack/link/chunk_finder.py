"""Reads the file that an include names, or says why it cannot be pasted."""

from dataclasses import replace
from typing import Any

from glslpack.diagnostics import Code, Diagnostic, GlslpackError
from glslpack.hosts import unknown_include_help
from glslpack.source.files import Inclusion
from glslpack.source.include_errors import missing_chunk, outside_project
from glslpack.source.include_syntax import lookup_target
from glslpack.source.resolver import IncludeResolver
from glslpack.syntax.outline import Directive


class ChunkFinder:
    """Finds the chunks of one expansion of an entry. Faults are added to `diagnostics`."""

    def __init__(self, resolver: IncludeResolver, diagnostics: list[Diagnostic]) -> None:
        self._resolver, self._diagnostics = resolver, diagnostics
        self.lookups: dict[tuple[str, str], tuple[str, ...]] = {}
        """As in `Bundle`."""
        self.manifests: dict[str, None] = {}
        """The paths at which the package.json of a module's folder was looked for."""

    def find(self, include: Directive, at: Inclusion, is_required: bool) -> Inclusion | None:
        """The inclusion that a directive makes; None if there is a fault or a cycle."""
        target = lookup_target(include)
        if target is None or "\0" in target:
            help = 'write #include "path/to/chunk.glsl"'
            self._report(at, include, Code.PREPROCESSOR, "malformed #include", help=help)
            return None
        resolver, lookup = self._resolver, self._resolver.find(target, at.source.path)
        self.lookups[target, at.source.path] = lookup.tried
        self.manifests |= dict.fromkeys(lookup.manifests)
        if lookup.path is None:
            self._diagnostics += [
                missing_chunk(resolver, target, include, at, unknown_include_help)
            ]
        elif lookup.is_outside:
            self._diagnostics += [outside_project(resolver, lookup.path, target, include, at)]
        elif any(outer.source.path == lookup.path for outer in at.ancestry()):
            self._report_cycle(lookup.path, include, at, is_required)
        else:
            try:
                return Inclusion(resolver.read(lookup.path), at, include)
            except GlslpackError as error:
                here = at.diagnostic(include.line, Code.UNREADABLE, "")
                chain = (f"{here.file}:{here.line}", *here.included_from)
                self._diagnostics += [replace(d, included_from=chain) for d in error.diagnostics]
        return None

    def _report_cycle(
        self, path: str, include: Directive, at: Inclusion, is_required: bool
    ) -> None:
        chain = [outer.source for outer in at.ancestry()]
        files = chain[[source.path for source in chain].index(path) :: -1]
        cycle = " -> ".join(source.name for source in [*files, files[0]])
        if is_required:
            help = "move what both need to a third module"
            return self._report(at, include, Code.GLSLIFY, f"require cycle: {cycle}", help=help)
        help = "this include is skipped; remove it, or move what both need to a third chunk"
        message = f"include cycle: {cycle}"
        return self._report(at, include, Code.INCLUDE_CYCLE, message, severity="warning", help=help)

    def _report(
        self, at: Inclusion, include: Directive, code: Code, message: str, **details: Any
    ) -> None:
        self._diagnostics.append(at.directive_diagnostic(include, "", code, message, **details))
