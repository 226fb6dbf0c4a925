"""The engine of `glslpack init`: a first config, from what is in the project."""

import json
import os
import posixpath
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from glslpack.config.globs import matches
from glslpack.config.loading import CONFIG_VERSION, load_settings
from glslpack.config.settings import CONFIG_NAMES, Settings
from glslpack.diagnostics import Code, Diagnostic, GlslpackError, failure, listed
from glslpack.hosts import DEFAULT_HOST
from glslpack.pipeline import Shader
from glslpack.project.session import Session
from glslpack.source.code_files import split_string_name
from glslpack.source.files import include_target, is_include
from glslpack.source.resolver import ALIAS_LIKE
from glslpack.source.store import shader_files
from glslpack.syntax.outline import Directive

_MAX_STUBS = 5
_MAX_NAMES = 4


class Draft(NamedTuple):
    """A first config, and how many shader files it covers and how many of them have errors."""

    text: str
    shaders: int
    failing: int
    has_only_strings: bool = False


def write_first_config(folder: str, validator: str | None = None) -> Draft:
    """Writes glslpack.toml in the folder. Raises GlslpackError if there is a config already."""
    path = os.path.join(folder, CONFIG_NAMES[0])
    existing = CONFIG_NAMES[0] if os.path.lexists(path) else load_settings(folder, (), {}).config
    if existing and not os.path.dirname(existing):
        help = "edit it, or remove it and run glslpack init again"
        raise failure(Code.USAGE, f"{existing} already holds this folder's config", help)
    draft = _draft(Settings(paths=(".",), base=folder, validator=validator))
    try:
        with open(path, "x", encoding="utf-8", errors="replace") as file:
            file.write(draft.text)
    except OSError as error:
        message = f"cannot write {CONFIG_NAMES[0]}: {error.strerror}"
        raise failure(Code.CANNOT_WRITE, message) from None
    return draft


def _draft(settings: Settings) -> Draft:
    session = Session(settings)
    try:
        jobs = session.jobs()
    except GlslpackError as error:
        if error.diagnostics[0].code != Code.USAGE:
            raise
        jobs = []
    everything = shader_files(settings.base, settings.real(settings.output))
    files = ["./" + settings.display(path) for path in everything]
    folders, aliases = _search_paths(session, [job.path for job in jobs], files)
    settings = replace(settings, include_dirs=tuple(folders), aliases=aliases)
    shaders, diagnostics = Session(settings).compile(jobs) if jobs else ([], [])
    if chunks := _registered_chunks(diagnostics, files):
        aliases |= chunks
        shaders, diagnostics = Session(replace(settings, aliases=aliases)).compile(jobs)
    names = {job.name for job in jobs}
    top = posixpath.commonpath(list(map(posixpath.dirname, names))) if names else "shaders"
    has_only_strings = any(job.use for job in jobs)
    lines = [
        f"version = {CONFIG_VERSION}",
        "",
        "# The files, folders and globs that hold the shaders, and those to leave out.",
        f"entries = [{_quoted(top or '.')}]",
        *([] if has_only_strings else _strings_left_out(session, top)),
        '# exclude = ["**/old"]',
        "",
        "# Where glslpack build writes the bundles.",
        *["# Of shaders in strings, it takes those whose file is named."] * has_only_strings,
        f"output = {_quoted(settings.output)}",
        "# minify = true",
        *_hosts(shaders),
    ]
    if folders:
        lines += ["", "# Some includes start here.", f"include = {_quoted(folders)}"]
    if aliases:
        lines += ["", "# What includes, or their prefixes, stand for.", "[aliases]"]
        lines += [f"{_quoted(prefix)} = {_quoted(folder)}" for prefix, folder in aliases.items()]
    lines += _stubs(diagnostics)
    failing = {shader.job.name for shader in shaders if not shader.ok}
    return Draft("\n".join(lines) + "\n", len(names), len(failing), has_only_strings)


def _strings_left_out(session: Session, top: str) -> Iterator[str]:
    """A comment on the shaders in strings that are not in the entries' folder."""
    found = session.strings.find(["."], with_partners=False).entries
    files = [split_string_name(entry.name)[0] for entry in found if not matches(entry.name, top)]
    if files:
        names = listed(map(_quoted, files), _MAX_NAMES)
        yield f"# There are also shaders in strings, in {names}."
        yield "# Add their folder here, and glslpack check covers them."


def _quoted(value: str | list[str]) -> str:
    """The value as TOML, which writes strings and lists as JSON does."""
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")


def _search_paths(
    session: Session, entries: list[str], files: list[str]
) -> tuple[list[str], dict[str, str]]:
    """The include folders and aliases that resolve missing includes, where just one file fits."""
    graph = session.graph
    missing = {
        target
        for path in filter(graph.text, {*entries, *graph.reach(entries)})
        for piece in session.resolver.read(path).pieces
        if isinstance(piece, Directive) and is_include(piece) and piece.argument[:1] != "<"
        if (target := include_target(piece)) and "\0" not in target
        if not session.resolver.find(target, path).path
    }
    folders, aliases = set(), {}
    for target in sorted(missing):
        prefix = match[0] if (match := ALIAS_LIKE.match(target)) else ""
        rest = target.removeprefix(prefix).removeprefix("/") if prefix else target
        ends = (f"/{rest}", f"/{rest}.glsl")
        fitting = [file.removesuffix(end) for file in files for end in ends if file.endswith(end)]
        if len(fitting) == 1 and prefix:
            aliases[prefix] = posixpath.normpath(fitting[0])
        elif len(fitting) == 1:
            folders.add(posixpath.normpath(fitting[0]))
    return sorted(folders), aliases


def _registered_chunks(diagnostics: Sequence[Diagnostic], files: list[str]) -> dict[str, str]:
    """An alias for each `#include <name>` that is missing, if just one file has that name."""
    by_stem: dict[str, list[str]] = {}
    for file in files:
        by_stem.setdefault(posixpath.basename(file).partition(".")[0], []).append(file)
    missing = {d.symbol or "" for d in diagnostics if d.code == Code.MISSING_CHUNK}
    unique = (name for name in sorted(missing) if len(by_stem.get(name, ())) == 1)
    return {name: posixpath.normpath(by_stem[name][0]) for name in unique}


def _hosts(shaders: Sequence[Shader]) -> Iterator[str]:
    counts = Counter(host for _, host in {(s.job.path, s.host.name) for s in shaders})
    ranked = sorted(counts, key=lambda name: (-counts[name], name))
    yield ""
    yield "# What compiles the shaders. Without this key, it is recognised for each program."
    if ranked:
        yield f"# Found: {', '.join(f'{name} ({counts[name]})' for name in ranked)}."
    yield f"# host = {_quoted(ranked[0] if ranked else DEFAULT_HOST)}"


def _stubs(diagnostics: Sequence[Diagnostic]) -> Iterator[str]:
    """Tables to fill in for the shaders that use names which only the project's code may know."""
    undeclared: dict[str, dict[str, None]] = {}
    for diagnostic in diagnostics:
        if diagnostic.code == Code.UNDECLARED and diagnostic.entry and diagnostic.symbol:
            undeclared.setdefault(diagnostic.entry, {})[diagnostic.symbol] = None
    for entry, symbols in list(undeclared.items())[:_MAX_STUBS]:
        names = list(symbols)[:_MAX_NAMES]
        yield ""
        yield f"# Not declared: {', '.join(names)}."
        yield "# If your code adds them, correct the types and values here. They are never written."
        yield f"# [files.{_quoted(entry)}]"
        if macros := [f"{name} = 1" for name in names if name.isupper()]:
            yield f"# defines = {{ {', '.join(macros)} }}"
        if uniforms := [f"uniform float {name};" for name in names if not name.isupper()]:
            yield f"# declare = {_quoted(' '.join(uniforms))}"
