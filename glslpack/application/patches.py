"""Finds the patches to a host's own shaders that match nothing in its installed release."""

import re
from collections.abc import Iterator

from glslpack.application import strings
from glslpack.application.handovers import Rules
from glslpack.application.loading import TextLoader
from glslpack.application.trace import Search, Trace
from glslpack.application.values import Gap, HostLiteral, Site
from glslpack.diagnostics import Code, Diagnostic
from glslpack.source.files import Inclusion

_INCLUDE = re.compile(r"\s*#include <(\w+)>\s*")


def unmatched_patches(trace: Trace, rules: Rules, loader: TextLoader) -> Iterator[Diagnostic]:
    """A warning for each search that finds nothing, wherever and however it is made."""
    by_site: dict[Site, list[Search]] = {}
    for search in trace.searches:
        if search.text.site and search.text.known:
            by_site.setdefault(search.text.site, []).append(search)
    for site, searches in by_site.items():
        for host, rule in (pair for pair in rules if pair[1].built_in):
            table = loader.table_of(host)
            if any(search.is_found for search in searches) or not loader.is_installed(
                table, site.file
            ):
                continue
            names = (
                f"{name}_{stage}"
                for name in {*rule.built_in.values()}
                for stage in rule.hook_stages
            )
            shaders = (loader.host_chunk(table, name, site) for name in names)
            elsewhere = (strings.characters(text.pieces) for text in shaders if text)
            is_patching = rule.hook.rpartition(".")[2] in site.file.text
            if any(_is_in_vain(s, elsewhere, is_patching, trace, loader, table) for s in searches):
                yield _warning(site, loader.product(table, site.file))


def _is_in_vain(
    search: Search,
    shaders: Iterator[str],
    is_patching: bool,
    trace: Trace,
    loader: TextLoader,
    table: str,
) -> bool:
    sought, within = search.text.known or "", search.within
    if within and any(isinstance(literal, HostLiteral) for literal in within.literals):
        # The rest of a text that is known in part is most likely one of the host's shaders.
        is_known = not any(isinstance(piece, Gap) for piece in within.pieces)
        return is_known or not any(sought in shader for shader in shaders)
    # Whatever the shader is, it cannot include a chunk that does not exist.
    include = _INCLUDE.fullmatch(sought) if is_patching and search.text.site else None
    if not (include and search.text.site) or include[1] in trace.chunks:
        return False
    return not loader.host_chunk(table, include[1], search.text.site)


def _warning(site: Site, product: str) -> Diagnostic:
    return Inclusion(site.file).diagnostic(
        site.file.span(site.extent),
        Code.UNMATCHED_PATCH,
        f"this text is not in the shader of the installed {product}, so nothing is replaced",
        severity="warning",
        help="search for what this release has there",
    )
