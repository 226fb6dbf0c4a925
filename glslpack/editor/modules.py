"""Resolves the names that glslify's `require` gives to the exports of modules."""

import os
from collections.abc import Iterator

from glslpack.link.bundle import Bundle
from glslpack.source.files import Source
from glslpack.source.glslify import SCHEME, Pragma, parse_pragma


def pragmas_in(source: Source) -> Iterator[Pragma]:
    return filter(None, map(parse_pragma, source.directives))


def required_by(bundle: Bundle, source: Source) -> dict[str, Source]:
    """The modules that a file requires, by the names that it gives to their exports."""
    paths = {
        pragma.alias: os.path.realpath(tried[-1])
        for pragma in pragmas_in(source)
        if pragma.alias and (tried := bundle.lookups.get((SCHEME + pragma.subject, source.path)))
    }
    return {name: s for name, path in paths.items() for s in bundle.sources if s.path == path}


def export_of(bundle: Bundle, module: Source) -> tuple[str, str]:
    """The file and name of what a module exports, which it may have from another module."""
    for _ in bundle.sources:  # Modules may require one another in a circle.
        exports = (pragma.subject for pragma in pragmas_in(module) if pragma.verb == "export")
        export = module.path, next(exports, "")
        module = required_by(bundle, module).get(export[1], module)
    return export
