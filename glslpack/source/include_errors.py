"""The errors for an include that cannot be followed, with help on how to correct it."""

import contextlib
import os
import re
from collections.abc import Callable
from pathlib import Path

from glslpack.diagnostics import Code, Diagnostic, Fix, close_match
from glslpack.source.files import Inclusion
from glslpack.source.folders import is_shader_name
from glslpack.source.glslify import SCHEME
from glslpack.source.include_syntax import bare_target
from glslpack.source.resolver import IncludeResolver
from glslpack.syntax.outline import Directive

ALIAS_LIKE = re.compile(r":\w+:|[@~#$][\w-]*(?=/)")
"""The start of an include that is likely to stand for a folder, such as `@shaders`."""


def missing_chunk(
    resolver: IncludeResolver,
    target: str,
    include: Directive,
    at: Inclusion,
    host_help: Callable[[], str | None],
) -> Diagnostic:
    """The error for an include whose file is not found. `host_help` gives the help for `<name>`."""
    if target.startswith(SCHEME):
        return _missing_module(resolver, target.removeprefix(SCHEME), include, at)
    beside = os.path.dirname(at.source.path)
    tool_folders = [path for path, _ in resolver.tool_aliased(bare_target(target), beside)]
    folders = dict.fromkeys([*resolver.folders(target, beside), *tool_folders])
    searched = ", ".join(resolver.display(folder) + "/" for folder in folders)
    target = bare_target(target)
    help: str | None = "correct the path, or add the chunk's folder with -I DIR"
    fix = None
    if near := _near_match(resolver, target, at.source.path):
        same_but_for_case = near.casefold() in (target.casefold(), target.casefold() + ".glsl")
        help = f'did you mean "{near}"?' + " Letter case matters." * same_but_for_case
        span = at.source.span(include.extent_of(target), include.line)
        fix = Fix(f'Include "{near}"', span, near) if target in include.text else None
    elif include.argument.startswith("<") and "." not in target:
        help = host_help() or help
    elif resolver.aliased(target) or (tool_folders and ALIAS_LIKE.match(target)):
        help = "correct the path, or its alias"
    elif prefix := ALIAS_LIKE.match(target):
        help = f'if it stands for a folder, put "{prefix[0]}" = "DIR" under [aliases]'
    elif empty := _empty_folder_on(target, beside):
        help = (
            f"{resolver.display(empty)}/ is empty; if it is a submodule, "
            "run git submodule update --init"
        )
    elif target.startswith("lygia/") and not resolver.packages(beside):
        help = "run npm install lygia, or add the folder that holds lygia/ with -I DIR"
    message, notes = f'cannot find "{target}"', (f"searched {searched}",)
    return at.directive_diagnostic(
        include, target, Code.MISSING_CHUNK, message, notes=notes, help=help, fix=fix
    )


def _empty_folder_on(target: str, beside: str) -> str | None:
    """An empty folder on the way to `target`, as git leaves for a submodule."""
    for parent in Path(target).parents[:-1]:
        folder = os.path.normpath(os.path.join(beside, parent))
        with contextlib.suppress(OSError, ValueError):
            if not os.listdir(folder):
                return folder
    return None


def _missing_module(
    resolver: IncludeResolver, target: str, pragma: Directive, at: Inclusion
) -> Diagnostic:
    package = "/".join(target.split("/")[: 1 + target.startswith("@")])
    packages = resolver.packages(os.path.dirname(at.source.path))
    is_installed = any(os.path.isdir(os.path.join(folder, package)) for folder in packages)
    is_package = package not in ("", ".", "..")
    help = f"run npm install {package}" if is_package and not is_installed else None
    if resolver.find(f"{SCHEME}./{target}", at.source.path).path:
        help = f'did you mean "./{target}"? Without the "./", it names a package.'
    help, fix = help or "correct the path", None
    if (near := _near_match(resolver, target, at.source.path)) and (is_installed or not is_package):
        help = f'did you mean "{near}"?'
        fix = Fix(f'Require "{near}"', at.source.span(pragma.extent_of(target), pragma.line), near)
    message = f'cannot find the module "{target}"'
    return at.directive_diagnostic(pragma, target, Code.MISSING_CHUNK, message, help=help, fix=fix)


def outside_project(
    resolver: IncludeResolver, path: str, target: str, include: Directive, at: Inclusion
) -> Diagnostic:
    """The error for an include of a file outside the folders that includes may reach."""
    target = bare_target(target.removeprefix(SCHEME))
    help = f"to allow it, add -I {resolver.display(os.path.dirname(path))}"
    message = f'"{target}" is outside the project'
    return at.directive_diagnostic(include, target, Code.OUTSIDE_PROJECT, message, help=help)


def _near_match(resolver: IncludeResolver, target: str, importer: str) -> str | None:
    """The path of an existing file that `target` may be a misspelling of."""
    beside = os.path.dirname(importer)
    own = [(folder, resolver.below_folder(target)) for folder in resolver.folders(target, beside)]
    for folder, rest in (*own, *resolver.tool_aliased(target, beside)):
        parts: list[str] = []
        for part in rest.strip("/").split("/"):
            here = os.path.join(folder, *parts)
            names = os.listdir(here) if os.access(here, os.R_OK) and os.path.isdir(here) else []
            match = part if part in (".", "..", *names) else _closest_file(part, names)
            if match is None:
                break
            parts.append(match)
        else:
            path = os.path.join(folder, *parts)
            if os.path.isfile(path) and os.path.realpath(path) != importer:
                return target.removesuffix(rest) + "/".join(parts)
    return None


def _closest_file(name: str, names: list[str]) -> str | None:
    # A shared ".glsl" would make any two short names look alike.
    suffixes = ("", os.path.splitext(name)[1])
    names = [
        file for file in names if is_shader_name(file) or os.path.splitext(file)[1] in suffixes
    ]
    chunks_last = sorted(names, key=lambda file: file.lower().endswith(".glsl"))
    by_stem = {os.path.splitext(file)[0]: file for file in chunks_last}
    stem = close_match(os.path.splitext(name)[0], by_stem)
    return by_stem[stem] if stem else None
