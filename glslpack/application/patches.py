"""Finds the patches to a host's own shaders that match nothing in its installed release."""

import re
from collections.abc import Iterator

from glslpack.application import strings
from glslpack.application.handovers import Rules
from glslpack.application.loading import TextLoader
from glslpack.application.trace import ReplaceCall, Trace
from glslpack.application.values import HostLiteral, Site
from glslpack.diagnostics import Code, Diagnostic, is_typo
from glslpack.hosts.uses import UseRule
from glslpack.source.files import Inclusion

_INCLUDE = re.compile(r"\s*#include <(\w+)>\s*")


def unmatched_patches(trace: Trace, rules: Rules, loader: TextLoader) -> Iterator[Diagnostic]:
    """Yields a warning for each text that the code tries to replace, and that is never found."""
    by_site: dict[Site, list[ReplaceCall]] = {}
    for search in trace.replacements:
        if search.text.site and search.text.known:
            by_site.setdefault(search.text.site, []).append(search)
    hosts = [_InstalledHost(host, rule, trace, loader) for host, rule in rules if rule.built_in]
    for site, searches in by_site.items():
        if not any(search.is_found for search in searches):
            lacking = (h for h in hosts if any(h.lacks(search, site) for search in searches))
            yield from (host.warning(searches[0].text.known or "", site) for host in lacking)


class _InstalledHost:
    """The shaders and chunks of a host, as it is installed for the code at some site."""

    def __init__(self, host: str, rule: UseRule, trace: Trace, loader: TextLoader) -> None:
        self._rule, self._trace, self._loader = rule, trace, loader
        self._table = loader.table_of(host)

    def lacks(self, search: ReplaceCall, site: Site) -> bool:
        """Whether a `replace` that found nothing was surely meant for this host's shaders."""
        sought, within = search.text.known or "", search.within
        if not self._loader.is_installed(self._table, site.file):
            return False
        if within and within.holds(HostLiteral):
            # The rest of a text that is known in part is most likely one of the host's shaders.
            return not (within.has_gap and any(sought in shader for shader in self._shaders(site)))
        # Whatever the shader is, it cannot include a chunk that does not exist.
        include = _INCLUDE.fullmatch(sought)
        if not include or self._rule.hook.rpartition(".")[2] not in site.file.text:
            return False
        is_registered = include[1] in self._trace.chunks
        return not (is_registered or self._loader.host_chunk(self._table, include[1], site))

    def warning(self, sought: str, site: Site) -> Diagnostic:
        include = _INCLUDE.fullmatch(sought)
        names = self._loader.chunk_names(self._table, site.file) if include else []
        similar = (name for name in names if include and is_typo(include[1], name))
        near = next((name for name in similar if f"<{name}>" not in sought), None)
        product = self._loader.product(self._table, site.file)
        return Inclusion(site.file).diagnostic(
            site.file.span(site.extent),
            Code.UNMATCHED_PATCH,
            f"this text is not in the shader of the installed {product}, so nothing is replaced",
            severity="warning",
            help=f"did you mean <{near}>?" if near else "search for what this release has there",
        )

    def _shaders(self, site: Site) -> Iterator[str]:
        rule = self._rule
        names = {name for call in rule.built_in for name in rule.built_in_chunks(call).values()}
        for name in names:
            if text := self._loader.host_chunk(self._table, name, site):
                yield strings.characters(text.pieces)
