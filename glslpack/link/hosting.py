"""Fits a bundle to its host, and puts around it what the host would."""

import itertools
from collections.abc import Iterable, Iterator
from dataclasses import replace

from glslpack.diagnostics import Code, Diagnostic, Fix, close_match
from glslpack.hosts import Host
from glslpack.link.bundle import Bundle, Placed, generated
from glslpack.link.overrides import Override
from glslpack.source.files import Inclusion, Source, include_target, is_include
from glslpack.syntax.outline import Directive
from glslpack.syntax.tokens import COMMENT

# Hosts' chunks nest only a few deep; a chunk that includes itself would never end.
_MAX_CHUNK_DEPTH = 10


def fit_to_host(bundle: Bundle, host: Host) -> Bundle:
    """The bundle as it should be written for this host."""
    if host.version and bundle.stated_version:
        bundle = bundle.with_parts(bundle.parts[1:])
    return hide_in_comments(bundle, *host.searched_texts)


def specialised(host: Host, bundle: Bundle, assumed: Iterable[Override]) -> Host:
    """The host as it treats this bundle, with the `assumed` values for its own macros."""
    if host.missing_package:
        return host
    if macros := {each.name: each.value for each in assumed}:
        host = replace(host, macros={**host.macros, **macros})
    return host.adapter.specialise(host, bundle, lambda: as_host_compiles(bundle, host).unit)


def as_host_compiles(bundle: Bundle, host: Host) -> Bundle:
    """The whole shader that the host hands to the driver."""
    if host.missing_package or not (host.preamble or host.suffix or host.has_chunks):
        return bundle
    rewritten = host.adapter.rewrite(host, ((p.piece, p) for p in _surrounded(bundle, host)))
    return bundle.with_parts(
        part if piece is part.piece else Placed(piece, part.inclusion) for piece, part in rewritten
    )


def host_names(bundle: Bundle, host: Host) -> frozenset[str]:
    """The names that the host's own code may declare or use."""
    parts: Iterable[Placed] = bundle.parts
    if not host.missing_package:
        own = {part.piece for part in parts}
        parts = (part for part in _surrounded(bundle, host) if part.piece not in own)
    return frozenset(host.open_macros).union(*(part.piece.names for part in parts))


def host_files(bundle: Bundle, host: Host) -> tuple[str, ...]:
    """The host's own files on which the result depends, whether or not they exist."""
    if host.missing_package or not host.has_chunks:
        return tuple(host.files)
    includes = {part.inclusion.via for part in _surrounded(bundle, host)}
    includes.update(include for include, _ in bundle.directives("include"))
    names = (include_target(each) for each in includes if each and each.argument[0] == "<")
    paths = (host.adapter.chunk_file(host, name) for name in names if name)
    return (*host.files, *sorted(filter(None, paths)))


def missing_host_chunks(bundle: Bundle, host: Host) -> Iterator[Diagnostic]:
    """An error for each include that was left to the host, and that it cannot resolve."""
    if host.missing_package or not host.has_chunks:
        return
    for include, part in bundle.directives("include"):
        if host.adapter.read_chunk(host, name := include_target(include) or "") is None:
            near = close_match(name, host.adapter.chunk_names(host))
            help = f"did you mean <{near}>?" if near else 'write #include "file" for your own'
            message = f"{host.product} has no chunk <{name}>"
            span = part.span(include.extent_of(name))
            fix = Fix(f"Include <{near}>", span, near) if near else None
            yield part.inclusion.diagnostic(
                span, Code.MISSING_CHUNK, message, help=help, symbol=name, fix=fix
            )


def hide_in_comments(bundle: Bundle, *texts: str) -> Bundle:
    """Put a space into each of these texts wherever a comment holds it."""
    edits: dict[int, list[tuple[int, int, str]]] = {}
    for text, (index, part) in itertools.product(texts, enumerate(bundle.parts)):
        code = part.piece.text
        for comment in COMMENT.finditer(code) if text in code else ():
            start = comment.start()
            while (start := code.find(text, start, comment.end())) >= 0:
                start += max(text.find(" "), 1)
                edits.setdefault(index, []).append((start, start, " "))
    return bundle.edited(edits)


def _surrounded(bundle: Bundle, host: Host) -> Iterable[Placed]:
    """The bundle between the host's preamble and suffix, with the host's chunks in place."""
    suffix = []
    if host.suffix:
        # A fault in the host's call belongs to the function that it calls.
        called = (item for name in host.entry_points for item in bundle.unit.definers.get(name, ()))
        suffix = generated(host.suffix, *bundle.origin(next((i.first_line for i in called), 1)))
    if not host.has_chunks:
        return [*generated(host.preamble, bundle.entry), *bundle.parts, *suffix]
    # The preamble includes chunks too, and so needs lines of its own.
    preamble = Inclusion(Source(f"{host.product}'s prefix", "", host.preamble))
    return _resolved([*_parts_of(preamble), *bundle.parts, *suffix], host, _MAX_CHUNK_DEPTH)


def _parts_of(inclusion: Inclusion) -> list[Placed]:
    return [Placed(piece, inclusion) for piece in inclusion.source.pieces]


def _resolved(parts: Iterable[Placed], host: Host, levels: int) -> Iterator[Placed]:
    for part in parts:
        piece = part.piece
        if not (isinstance(piece, Directive) and is_include(piece) and levels):
            yield part
        elif chunk := host.adapter.read_chunk(host, include_target(piece) or ""):
            inclusion = Inclusion(chunk, part.inclusion, piece)
            yield from _resolved(_parts_of(inclusion), host, levels - 1)
