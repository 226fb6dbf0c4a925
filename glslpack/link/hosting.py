"""Adapts a bundle to its host, and wraps it in the host's code to get the whole shader."""

import itertools
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase

from glslpack.hosts import Host
from glslpack.hosts.adapter import Adapter
from glslpack.link.bundle import Bundle, BundlePart, generated
from glslpack.link.sections import HostLines
from glslpack.semantics.features import declared_conditionally, feature_declaring, uses_undeclared
from glslpack.source.files import Inclusion, Source
from glslpack.source.include_syntax import host_include, is_include
from glslpack.syntax.outline import Directive
from glslpack.syntax.tokens import COMMENT, names_in

# Hosts' chunks nest only a few deep; a chunk that includes itself would never end.
_MAX_CHUNK_DEPTH = 10


def fit_to_host(bundle: Bundle, host: Host) -> Bundle:
    """The bundle as it should be written for this host."""
    if host.version and bundle.stated_version and not host.keeps_version:
        bundle = bundle.with_parts(bundle.parts[1:])
    if host.header and bundle.stage == "frag" and host.header not in bundle.text:
        bundle = bundle.with_parts([*generated(host.header + "\n", bundle.entry), *bundle.parts])
    if host.first_line:
        first = [part for line, part in bundle.directives() if re.match(host.first_line, line.text)]
        bundle = bundle.with_parts([*first, *(part for part in bundle.parts if part not in first)])
    return hide_in_comments(bundle, *host.searched_texts)


def specialised(program: Sequence[tuple[Host, Bundle]]) -> list[Host]:
    """The host of each stage, specialised for its bundle.

    A feature that one stage needs, such as USE_FOG, is turned on in all of them.
    """
    features: dict[str, str] = {}
    while True:
        hosts = [_specialised(host, bundle, features) for host, bundle in program]
        needs = map(_needed_feature, hosts, (bundle for _, bundle in program))
        if not (more := {name for macros in needs for name in macros} - features.keys()):
            return hosts
        features |= dict.fromkeys(sorted(more), "")


def _needed_feature(host: Host, bundle: Bundle) -> Iterator[str]:
    """The macros under which the host's code would declare a name that the bundle is missing."""
    if host.missing_package or not (host.open_macros and host.adds_code):
        return
    own = {part.piece for part in with_common(bundle, host).parts}
    added = (part.piece for part in _wrapped(bundle, host) if part.piece not in own)
    # The host's own chunks may need a feature too.
    has_chunks = any(bundle.directives("include"))
    unit = as_host_compiles(bundle, host).unit if has_chunks else bundle.unit
    names = declared_conditionally(added, unit.names - unit.definers.keys())
    if not (missing := sorted(name for name in names if uses_undeclared(unit, name))):
        return
    whole = unit if has_chunks else as_host_compiles(bundle, host).unit

    def may_define(test: Directive, macro: str) -> bool:
        is_off = host.macros.get(macro, "0") == "0"
        return is_off and macro in host.open_macros and test not in own

    found = (feature_declaring(whole, n, may_define) for n in missing if uses_undeclared(whole, n))
    # One at a time, as a feature brings others with it.
    if feature := next(filter(None, found), None):
        yield from feature.macros


def _specialised(host: Host, bundle: Bundle, features: Mapping[str, str]) -> Host:
    if host.missing_package:
        # A user who named the host is told to install its package.
        if not (host.reason and host.adapter.can_do_without_package(host, bundle)):
            return host
        prefix = _code_in_use(host.stand_in, bundle) + host.prefix
        host = replace(host, missing_package="", adapter=Adapter(), prefix=prefix)
        host = replace(host, uses_stand_in=bool(host.stand_in))
    if features:
        host = replace(host, macros={**features, **host.macros})
    if host.prefixes or host.suffixes:
        called = next((name for name in host.entry_points if name in bundle.unit.definers), "")
        prefix = host.prefixes.get(called, host.prefix)
        host = replace(host, prefix=prefix, suffix=host.suffixes.get(called, host.suffix))
    if used := _code_in_use(host.on_use, with_common(bundle, host)):
        host = replace(host, prefix=f"{host.prefix}\n{used}")
    return host.adapter.specialise(host, bundle, lambda: as_host_compiles(bundle, host).unit)


def as_host_compiles(bundle: Bundle, host: Host) -> Bundle:
    """The whole shader that the host hands to the driver."""
    if host.missing_package or not host.adds_code:
        return bundle
    bundle = _replaced(bundle, host)
    if isinstance(host.linked_common, Bundle):
        host = replace(host, linked_common=_replaced(host.linked_common, host))
    rewritten = host.adapter.rewrite(host, ((p.piece, p) for p in _wrapped(bundle, host)))
    parts = (
        part if piece is part.piece else BundlePart(piece, part.inclusion)
        for piece, part in rewritten
    )
    return bundle.with_parts((_translated(p, host) for p in parts) if host.translations else parts)


def with_common(bundle: Bundle, host: Host) -> Bundle:
    """All of the user's code: the bundle, below the common file that its host puts above it."""
    if not isinstance(common := host.linked_common, Bundle):
        return bundle
    return replace(bundle.with_preamble(common.parts), sources=(*bundle.sources, *common.sources))


def host_names(bundle: Bundle, host: Host) -> frozenset[str]:
    """The names that the host's own code may declare or use."""
    parts: Iterable[BundlePart] = bundle.parts
    if not host.missing_package:
        pieces = {part.piece for part in parts}
        parts = (part for part in _wrapped(bundle, host) if part.piece not in pieces)
    return frozenset(host.open_macros).union(*(part.piece.names for part in parts))


def searched_names(bundle: Bundle, host: Host) -> frozenset[str]:
    """The names in the bundle that the host looks for."""
    names = {name for part in bundle.parts if host.searched_names for name in part.piece.names}
    globs = host.searched_names
    searched = (name for name in names if any(fnmatchcase(name, glob) for glob in globs))
    return frozenset([*searched, *host.pass_macros(bundle.code_names).values()])


def host_files(bundle: Bundle, host: Host) -> tuple[str, ...]:
    """The host's own files on which the result depends, whether or not they exist."""
    if host.missing_package or not host.has_chunks:
        return tuple(host.files)
    includes = {part.inclusion.via for part in _wrapped(bundle, host)}
    includes.update(include for include, _ in bundle.directives("include"))
    names = (host_include(line)[0] for line in includes if line and line.argument[0] == "<")
    paths = (host.adapter.chunk_file(host, name) for name in names if name)
    return (*host.files, *sorted(filter(None, paths)))


def hide_in_comments(bundle: Bundle, *texts: str) -> Bundle:
    """Puts a space into each of these texts in a comment, so that the host does not find it."""
    edits: dict[int, list[tuple[int, int, str]]] = {}
    for text, (index, part) in itertools.product(texts, enumerate(bundle.parts)):
        code = part.piece.text
        for comment in COMMENT.finditer(code) if text in code else ():
            start = comment.start()
            while (start := code.find(text, start, comment.end())) >= 0:
                start += max(text.find(" "), 1)
                edits.setdefault(index, []).append((start, start, " "))
    return bundle.edited(edits)


def _code_in_use(by_name: Mapping[str, str], bundle: Bundle) -> str:
    """The host's code for each name that the bundle uses without declaring it, and for `main`."""
    named = (name for name in by_name if name == "main" or bundle.mentions(name))
    used = (name for name in named if name == "main" or uses_undeclared(bundle.unit, name))
    return "".join(by_name[name] + "\n" for name in used)


def _replaced(bundle: Bundle, host: Host) -> Bundle:
    """The bundle after the host has replaced its texts."""
    edits: dict[int, list[tuple[int, int, str]]] = {}
    for (old, new), (index, part) in itertools.product(
        host.replacements.items(), enumerate(bundle.parts)
    ):
        for match in re.finditer(re.escape(old), part.piece.text) if old else ():
            edits.setdefault(index, []).append((*match.span(), new))
    return bundle.edited(edits)


def _translated(part: BundlePart, host: Host) -> BundlePart:
    edits = [
        (*match.span(), new)
        for old, new in host.translations.items()
        for match in re.finditer(old, part.piece.masked)
    ]
    return part.edited(sorted(edits)) if edits else part


def _wrapped(bundle: Bundle, host: Host) -> Iterable[BundlePart]:
    """The bundle between the host's preamble and suffix, with the host's chunks in place."""
    own = with_common(bundle, host).parts
    body = [part.blanked() if isinstance(part.piece, HostLines) else part for part in own]
    above = [body.pop(0)] if bundle.stated_version else []
    if host.version or not above:
        version = host.version or host.default_version
        above = generated(f"#version {version}\n" if version else "", bundle.entry)
    if host.has_chunks:
        # The preamble includes chunks too, and so needs lines of its own.
        above += _parts_of(Inclusion(Source(f"{host.product}'s prefix", "", host.preamble)))
    else:
        above += generated(host.preamble, bundle.entry)
    parts = [*above, *body, *_suffix(bundle, body, host)]
    return _with_host_chunks(parts, host, _MAX_CHUNK_DEPTH) if host.has_chunks else parts


def _suffix(bundle: Bundle, own: Iterable[BundlePart], host: Host) -> list[BundlePart]:
    if not host.suffix:
        return []
    macros = bundle.with_parts(own).defined_macros
    undone = "".join(f"#undef {name}\n" for name in sorted(macros & names_in(host.suffix)))
    # A fault in the host's call belongs to the function that it calls.
    called = (item for name in host.entry_points for item in bundle.unit.definers.get(name, ()))
    line = next((item.first_line for item in called), 1)
    return generated(f"{undone}{host.suffix.rstrip()}\n", *bundle.origin(line))


def _parts_of(inclusion: Inclusion) -> list[BundlePart]:
    return [BundlePart(piece, inclusion) for piece in inclusion.source.pieces]


def _with_host_chunks(parts: Iterable[BundlePart], host: Host, levels: int) -> Iterator[BundlePart]:
    for part in parts:
        piece = part.piece
        if not (isinstance(piece, Directive) and is_include(piece) and levels):
            yield part
        elif chunk := host.adapter.read_chunk(host, host_include(piece)[0]):
            chunk = host.adapter.with_arguments(chunk, host_include(piece)[1])
            inclusion = Inclusion(chunk, part.inclusion, piece)
            yield from _with_host_chunks(_parts_of(inclusion), host, levels - 1)
