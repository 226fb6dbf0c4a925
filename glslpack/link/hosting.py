"""Fits a bundle to its host, and puts around it what the host would."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from glslpack.diagnostics import Code, Diagnostic, close_match
from glslpack.hosts import Host
from glslpack.hosts.three import chunk_names, chunk_path, read_chunk
from glslpack.hosts.unrolling import unrolled
from glslpack.link.bundle import Bundle, Placed, generated
from glslpack.source.files import Inclusion, Source, include_target, is_include
from glslpack.syntax.outline import Directive
from glslpack.syntax.tokens import COMMENT

# three.js's own chunks nest two deep at most; a chunk that includes itself would never end.
_MAX_CHUNK_DEPTH = 10


def fit_to_host(bundle: Bundle, host: Host) -> Bundle:
    """The bundle as it should be written for this host."""
    if bundle.stated_version and (host.prefix or host.resolves_angle_includes):
        bundle = bundle.with_parts(bundle.parts[1:])
    return hide_in_comments(bundle, *host.searched_texts)


def as_host_compiles(bundle: Bundle, host: Host) -> Bundle:
    """The whole shader that the host hands to the driver."""
    if not (host.prefix or host.suffix):
        return bundle
    if host.chunk_folder:
        counts = dict(re.findall(r"#define (NUM_\w+|UNION_\w+) (\d+)", host.prefix))
        return bundle.with_parts(unrolled(_with_chunks(bundle, host), counts))
    definers = bundle.unit.definers.get(host.entry_point)
    # A fault in the host's call belongs to the function that it calls.
    suffix = generated(host.suffix, *bundle.origin(definers[0].first_line if definers else 1))
    return bundle.with_parts([*generated(host.prefix, bundle.entry), *bundle.parts, *suffix])


def host_names(bundle: Bundle, host: Host) -> frozenset[str]:
    """The names that the host's own code may declare or use."""
    if host.chunk_folder:
        own = {part.inclusion for part in bundle.parts}
        parts = [part for part in _with_chunks(bundle, host) if part.inclusion not in own]
    elif host.resolves_angle_includes:
        parts = list(bundle.parts)
    else:
        parts = generated(host.prefix + host.suffix, bundle.entry)
    return host.optional_names.union(*(part.piece.names for part in parts))


def host_files(bundle: Bundle, host: Host) -> tuple[str, ...]:
    """The host's own files on which the result depends, whether or not they exist."""
    if not host.chunk_folder:
        return host.files
    includes = {part.inclusion.via for part in _with_chunks(bundle, host)}
    includes.update(include for include, _ in bundle.directives("include"))
    names = (include_target(each) for each in includes if each and each.argument[0] == "<")
    return (*host.files, *sorted(chunk_path(host, name) for name in names if name))


def missing_host_chunks(bundle: Bundle, host: Host) -> Iterator[Diagnostic]:
    for include, part in bundle.directives("include") if host.chunk_folder else ():
        if read_chunk(host, name := include_target(include) or "") is None:
            near = close_match(name, chunk_names(host))
            help = f"did you mean <{near}>?" if near else 'write #include "file" for your own'
            message = f"three.js has no chunk <{name}>"
            yield part.inclusion.diagnostic(
                include.line, Code.MISSING_CHUNK, message, token=name, help=help
            )


def hide_in_comments(bundle: Bundle, *texts: str) -> Bundle:
    """Put a space into each of these texts wherever a comment holds it."""

    def widen(comment: re.Match[str]) -> str:
        widened = comment[0]
        for text in texts:
            spaced = text.replace(" ", "  ", 1) if " " in text else f"{text[0]} {text[1:]}"
            widened = widened.replace(text, spaced)
        return widened

    parts = list(bundle.parts)
    for index, part in enumerate(parts) if texts else ():
        old = part.piece.text
        if any(text in old for text in texts) and (new := COMMENT.sub(widen, old)) != old:
            parts[index] = part._replace(piece=replace(part.piece, text=new))
    return bundle if parts == list(bundle.parts) else bundle.with_parts(parts)


def _with_chunks(bundle: Bundle, host: Host) -> Iterator[Placed]:
    """three's prefix and then the bundle, with three's chunks in place of their includes."""
    prefix = Inclusion(Source("three.js's prefix", "", host.prefix))
    return _resolved([*_parts_of(prefix), *bundle.parts], host, _MAX_CHUNK_DEPTH)


def _parts_of(inclusion: Inclusion) -> list[Placed]:
    return [Placed(piece, inclusion) for piece in inclusion.source.pieces]


def _resolved(parts: Iterable[Placed], host: Host, levels: int) -> Iterator[Placed]:
    for part in parts:
        piece = part.piece
        if not (isinstance(piece, Directive) and is_include(piece) and levels):
            yield part
        elif chunk := read_chunk(host, include_target(piece) or ""):
            inclusion = Inclusion(chunk, part.inclusion, piece)
            yield from _resolved(_parts_of(inclusion), host, levels - 1)
