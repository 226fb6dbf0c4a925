"""Explains why an include could not be followed."""

import os

from glslpack.diagnostics import Code, Diagnostic
from glslpack.source.files import Inclusion
from glslpack.source.resolver import IncludeResolver, display_path
from glslpack.syntax.outline import Directive


def missing_chunk(
    resolver: IncludeResolver, target: str, include: Directive, at: Inclusion
) -> Diagnostic:
    importer = at.source.path
    folders = resolver.folders(target, os.path.dirname(importer))
    searched = ", ".join(resolver.display(folder) + "/" for folder in folders)
    if near := resolver.near_match(target, importer):
        same_but_for_case = near.casefold() in (target.casefold(), target.casefold() + ".glsl")
        help = f'did you mean "{near}"?' + " Letter case matters." * same_but_for_case
    elif include.argument.startswith("<") and "." not in target:
        help = "if this is a three.js chunk, build with --host three"
    elif target.startswith("lygia/") and not resolver.packages(os.path.dirname(importer)):
        help = "run npm install lygia, or add the folder that holds lygia/ with -I DIR"
    else:
        help = "correct the path, or add the chunk's folder with -I DIR"
    message = f'cannot find "{target}"'
    notes = (f"searched {searched}",)
    return at.diagnostic(
        include.line, Code.MISSING_CHUNK, message, token=target, notes=notes, help=help
    )


def outside_project(path: str, target: str, include: Directive, at: Inclusion) -> Diagnostic:
    help = f"to allow it, add -I {display_path(os.path.dirname(path))}"
    message = f'"{target}" is outside the project'
    return at.diagnostic(include.line, Code.OUTSIDE_PROJECT, message, token=target, help=help)
