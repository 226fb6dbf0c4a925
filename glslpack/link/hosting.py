"""Fits a bundle to its host, and puts around it what the host would."""

import re
from dataclasses import replace

from glslpack.hosts import Host
from glslpack.link.bundle import Bundle, generated
from glslpack.syntax.tokens import COMMENT


def fit_to_host(bundle: Bundle, host: Host) -> Bundle:
    """The bundle as it should be written for this host."""
    if bundle.stated_version and (host.prefix or host.resolves_angle_includes):
        bundle = bundle.with_parts(bundle.parts[1:])
    for text in host.searched_texts:
        bundle = _hide_in_comments(bundle, text)
    return bundle


def as_host_compiles(bundle: Bundle, host: Host) -> Bundle:
    """The whole shader that the host hands to the driver."""
    if not (host.prefix or host.suffix):
        return bundle
    definers = [item.first_line for item in bundle.program.definers.get(host.entry_point, ())] or [
        1
    ]
    # A fault in the host's call belongs to the function that it calls.
    suffix = generated(host.suffix, *bundle.origin(definers[0]))
    return bundle.with_parts([*generated(host.prefix, bundle.entry), *bundle.parts, *suffix])


def _hide_in_comments(bundle: Bundle, text: str) -> Bundle:
    def widen(comment: re.Match[str]) -> str:
        return comment[0].replace(text, text.replace(" ", "  ", 1))

    parts = list(bundle.parts)
    for index, part in enumerate(parts):
        if text in (old := part.piece.text) and (new := COMMENT.sub(widen, old)) != old:
            parts[index] = part._replace(piece=replace(part.piece, text=new))
    return bundle if parts == list(bundle.parts) else bundle.with_parts(parts)
