"""Fits a bundle to its host, and puts around it what the host would."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from glslpack.diagnostics import Diagnostic, close_match
from glslpack.hosts import Host
from glslpack.link.bundle import Bundle, Placed, generated
from glslpack.link.sources import include_target, is_include
from glslpack.link.three import chunk_names, chunk_path, chunk_text
from glslpack.syntax.outline import Code, Directive
from glslpack.syntax.tokens import COMMENT

_LOOP_INDEX = re.compile(r"(?<=\[)(\s*)i(?=\s*\])")


def fit_to_host(bundle: Bundle, host: Host) -> Bundle:
    """The bundle as it should be written for this host."""
    if bundle.stated_version and (host.prefix or host.resolves_angle_includes):
        bundle = bundle.with_parts(bundle.parts[1:])
    return hide_in_comments(bundle, *host.searched_texts)


def as_host_compiles(bundle: Bundle, host: Host) -> Bundle:
    """The whole shader that the host hands to the driver."""
    if not (host.prefix or host.suffix):
        return bundle
    definers = bundle.program.definers.get(host.entry_point)
    # A fault in the host's call belongs to the function that it calls.
    suffix = generated(host.suffix, *bundle.origin(definers[0].first_line if definers else 1))
    parts = [*generated(host.prefix, bundle.entry), *bundle.parts, *suffix]
    return bundle.with_parts(
        _as_unrolled(_with_chunks(parts, host)) if host.chunk_folder else parts
    )


def host_names(bundle: Bundle, host: Host) -> frozenset[str]:
    """The names that the host's own code may declare or use."""
    if host.resolves_angle_includes and not host.prefix:
        return frozenset().union(*(part.piece.names for part in bundle.parts))
    if not host.prefix:
        return frozenset()
    around = generated(host.prefix + host.suffix, bundle.entry)
    parts = _with_chunks([*around, *(part for _, part in bundle.directives("include"))], host)
    return host.optional_names.union(*(part.piece.names for part in parts))


def host_files(bundle: Bundle, host: Host) -> tuple[str, ...]:
    """The host's own files on which the result depends."""
    if not host.chunk_folder:
        return host.files
    names: list[str] = []
    list(_with_chunks([*generated(host.prefix, bundle.entry), *bundle.parts], host, names))
    return (*host.files, *(chunk_path(host, name) for name in dict.fromkeys(names)))


def missing_host_chunks(bundle: Bundle, host: Host) -> Iterator[Diagnostic]:
    for include, part in bundle.directives("include") if host.chunk_folder else ():
        if chunk_text(host, name := include_target(include) or "") is None:
            near = close_match(name, chunk_names(host))
            help = (
                f"did you mean <{near}>?" if near else 'write #include "file" for your own chunks'
            )
            message = f"three.js has no chunk <{name}>"
            yield part.inclusion.diagnostic(
                include.line, "missing-chunk", message, token=name, help=help
            )


def hide_in_comments(bundle: Bundle, *texts: str) -> Bundle:
    """Widen a space in each of these texts wherever a comment holds it."""

    def widen(comment: re.Match[str]) -> str:
        widened = comment[0]
        for text in texts:
            widened = widened.replace(text, text.replace(" ", "  ", 1))
        return widened

    parts = list(bundle.parts)
    for index, part in enumerate(parts) if texts else ():
        old = part.piece.text
        if any(text in old for text in texts) and (new := COMMENT.sub(widen, old)) != old:
            parts[index] = part._replace(piece=replace(part.piece, text=new))
    return bundle if parts == list(bundle.parts) else bundle.with_parts(parts)


def _with_chunks(
    parts: Iterable[Placed], host: Host, read: list[str] | None = None
) -> Iterator[Placed]:
    for part in parts:
        piece = part.piece
        if not (isinstance(piece, Directive) and is_include(piece)):
            yield part
        elif text := chunk_text(host, name := include_target(piece) or ""):
            if read is not None:
                read.append(name)
            yield from _with_chunks(generated(text, part.inclusion, piece.line), host, read)


def _as_unrolled(parts: Iterable[Placed]) -> Iterator[Placed]:
    """In a loop that three.js unrolls, `[i]` becomes a constant index."""
    is_inside = False
    for part in parts:
        piece = part.piece
        if isinstance(piece, Directive) and piece.subject.startswith("unroll_loop_"):
            is_inside = piece.subject.endswith("start")
        if is_inside and isinstance(piece, Code):
            part = part._replace(piece=Code(_LOOP_INDEX.sub(r"\g<1>0", piece.text), piece.line))
        yield part
