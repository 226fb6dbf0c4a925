"""What a host would refuse or ignore before any compiler sees the shader."""

import os
import re
from collections.abc import Iterator
from typing import Any

from glslpack.diagnostics import Code, Diagnostic, Fix, Severity, close_match
from glslpack.hosts import Host
from glslpack.link.bundle import Bundle
from glslpack.link.hosting import as_host_compiles
from glslpack.semantics.builtins import builtin_type, words
from glslpack.semantics.vulkan import Dialect
from glslpack.source.include_syntax import host_include
from glslpack.syntax.language import parse_version
from glslpack.syntax.tokens import blank_comments


def missing_host_chunks(bundle: Bundle, host: Host) -> Iterator[Diagnostic]:
    """An error for each include that was left to the host, and that it cannot resolve."""
    if host.missing_package or not host.has_chunks:
        return
    for include, part in bundle.directives("include"):
        if host.adapter.read_chunk(host, name := host_include(include)[0]) is None:
            near = close_match(name, host.adapter.chunk_names(host))
            alias = f'if your own code adds it, put {name} = "FILE" under [aliases]'
            first = f"did you mean <{near}>?" if near else 'write #include "file" for your own'
            help = f"{first}\n{alias}"
            message = f"{host.product} has no chunk <{name}>"
            span = part.span(include.extent_of(name))
            fix = Fix(f"Include <{near}>", span, near) if near else None
            yield part.inclusion.diagnostic(
                span, Code.MISSING_CHUNK, message, help=help, symbol=name, fix=fix
            )


def dropped_version(bundle: Bundle, host: Host) -> Iterator[Diagnostic]:
    """A warning for a `#version` line that the host replaces with a different one."""
    stated = bundle.stated_version
    if stated and host.version and not host.keeps_version and stated != parse_version(host.version):
        message = f"#version {stated} is left out: {host.product} writes #version {host.version}"
        help = "remove the line, or name the shader's host with --host"
        yield bundle.diagnostic(1, Code.HOST_VERSION, message, severity="warning", help=help)


def broken_text_rules(bundle: Bundle, host: Host) -> Iterator[Diagnostic]:
    """A diagnostic for each of the host's `text_rules`: an error if the user named the host."""
    severity: Severity = "warning" if host.reason else "error"
    for rule in host.text_rules.values():
        text = bundle.text if rule.sees_comments else blank_comments(bundle.text)
        if match := re.search(rule.pattern, text):
            extent = match.span(1 if match.lastindex else 0)
            details = {"severity": severity, "help": rule.help or None}
            yield diagnostic_in_text(bundle, extent, rule.message, **details)


def refused_by_vulkan(bundle: Bundle, host: Host) -> Iterator[Diagnostic]:
    """An error for what OpenGL accepts, but a host with Vulkan's rules does not."""
    if not host.has_vulkan_rules:
        return
    whole, why = as_host_compiles(bundle, host), f"{host.product} compiles for Vulkan"
    for item in whole.unit.items:
        declaration = item.declaration
        if whole.part_on(item.first_line)[0].is_generated:
            continue
        for name in sorted(declaration.names.intersection(words("types"))):
            if not builtin_type(name):
                inclusion, span = whole.locate(item, item.find(name)[0].extent or (0, 0))
                message = f"'{name}' is a reserved word, because {why}"
                yield inclusion.diagnostic(span, Code.RESERVED_WORD, message, symbol=name)
        is_uniform = "uniform" in declaration.names
        is_unbound = is_uniform and declaration.names.isdisjoint(("binding", "push_constant"))
        is_refused = is_unbound or Dialect(None, [], [declaration]).needs_opengl
        if is_refused and not declaration.function:
            what = "a uniform outside a block or without a binding"
            what = what if is_uniform else "an input or an output without a layout"
            message = f"{why}, which refuses {what}"
            help = f"{host.product} feeds only its own variables; make this a constant"
            yield whole.diagnostic(item.first_line, Code.QUALIFIER, message, help=help)


def missing_inputs(bundle: Bundle, host: Host) -> Iterator[Diagnostic]:
    """An error for each input that the host's own vertex shader does not write."""
    if not (host.inputs and bundle.stage == "frag"):
        return
    from glslpack.semantics.reflection import read_interface

    functions = [item.declaration for item in bundle.unit.items if item.declaration.function]
    supplied = ", ".join(f"{type} {name}" for name, type in host.inputs.items())
    for given in read_interface(bundle.unit).inputs:
        is_needed = given.name in host.inputs or any(given.name in f.names for f in functions)
        if is_needed and host.inputs.get(given.name) != given.type_text:
            message = f"a {host.title} has no input '{given.type_text} {given.name}'"
            help = f"its vertex shader writes {supplied}"
            yield bundle.diagnostic(given.line, Code.LINK, message, help=help, symbol=given.name)


def unwritten_overrides(host: Host) -> list[Diagnostic]:
    """An error for each override that changed the common file, which is part of no bundle."""
    if not (common := host.common):
        return []
    why = f"{host.product} gets it from this file, which is not part of any bundle"
    include = f'#include "{os.path.basename(common.path)}"'
    help = f"change it in that file, or start each pass with {include} to bundle the two"
    return [
        Diagnostic("error", Code.BAD_OVERRIDE, f"cannot set {name}: {why}", common.name, help=help)
        for name in host.common_overrides
    ]


def diagnostic_in_text(
    bundle: Bundle, extent: tuple[int, int], message: str, **details: Any
) -> Diagnostic:
    """A diagnostic about the host, for a range of `bundle.text`."""
    start, end = extent
    for part in bundle.parts:
        if start < (length := len(part.piece.text)):
            span = part.span((start, min(end, length)))
            return part.inclusion.diagnostic(span, Code.HOST_TEXT, message, **details)
        start, end = start - length, end - length
    return bundle.entry.diagnostic(1, Code.HOST_TEXT, message, **details)
