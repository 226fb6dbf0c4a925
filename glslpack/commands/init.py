"""The engine of `glslpack init`: a first config, from what is in the project."""

import os
import posixpath
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

from glslpack.config.file import toml_text
from glslpack.config.globs import matches
from glslpack.config.loading import load_settings
from glslpack.config.schema import CONFIG_VERSION
from glslpack.config.settings import CONFIG_NAMES, Settings
from glslpack.diagnostics import (
    Code,
    Diagnostic,
    GlslpackError,
    failure,
    has_errors,
    listed,
    merge_repeats,
)
from glslpack.hosts import DEFAULT_HOST
from glslpack.output.results import BuildRequest
from glslpack.pipeline import Shader
from glslpack.project.remedies import Remedies
from glslpack.project.search_paths import project_files, search_paths
from glslpack.project.session import Session
from glslpack.project.tools import choose_compiler
from glslpack.project.trials import ConfigTrial
from glslpack.source.code_files import split_string_name

_MAX_STUBS = 5
_MAX_NAMES = 4
# One shader that lacks something may just be wrong.
_MIN_ALIKE = 2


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
    folders, aliases = search_paths(settings, session.graph, [job.path for job in jobs])
    settings = replace(settings, include_dirs=tuple(folders), aliases=aliases)
    shaders, diagnostics = Session(settings).compile(jobs) if jobs else ([], [])
    if chunks := _registered_chunks(diagnostics, project_files(settings)):
        aliases |= chunks
        settings = replace(settings, aliases=aliases)
        shaders, diagnostics = Session(settings).compile(jobs)
    trial = _with_loader(Session(settings), shaders)
    folders, aliases = trial.keys.get("include", folders), {**aliases, **trial.aliases}
    names = {job.name for job in jobs}
    top = posixpath.commonpath(list(map(posixpath.dirname, names))) if names else "shaders"
    has_only_strings = any(job.is_string for job in jobs)
    lines = [
        f"version = {CONFIG_VERSION}",
        "",
        "# The files, folders and globs that hold the shaders, and those to leave out.",
        f"entries = [{toml_text(top or '.')}]",
        *([] if has_only_strings else _strings_left_out(session, top)),
        '# exclude = ["**/old"]',
        "",
        "# Where glslpack build writes the bundles.",
        *["# Of shaders in strings, it takes those whose file is named."] * has_only_strings,
        f"output = {toml_text(settings.output)}",
        "# minify = true",
        *_hosts(shaders),
    ]
    if folders:
        lines += ["", "# Some includes start here.", f"include = {toml_text(folders)}"]
    if aliases:
        lines += ["", "# What includes, or their prefixes, stand for.", "[aliases]"]
        lines += [
            f"{toml_text(prefix)} = {toml_text(folder)}" for prefix, folder in aliases.items()
        ]
    if trial.tables:
        wants = listed(trial.wants, _MAX_NAMES)
        lines += ["", f"# These shaders lack {wants}. Keep this if your code adds the same."]
        lines += replace(trial, keys={}, aliases={}).lines()
    verdicts = {**{shader.job: shader.diagnostics for shader in shaders}, **trial.verdicts}
    lines += _stubs(merge_repeats(chain(*verdicts.values())))
    failing = {job.name for job, found in verdicts.items() if has_errors(found)}
    return Draft("\n".join(lines) + "\n", len(names), len(failing), has_only_strings)


def _with_loader(session: Session, shaders: Sequence[Shader]) -> ConfigTrial:
    """The shader files, with what their loader must add to them."""
    settings = session.settings
    request = BuildRequest(session.validator(), compiler=choose_compiler(settings))
    verdicts = {s.job: s.diagnostics for s in shaders if not s.job.is_string}
    trial = ConfigTrial(settings, session.resolver, request, verdicts)
    return Remedies(session.graph, _MIN_ALIKE).certain(trial)


def _strings_left_out(session: Session, top: str) -> Iterator[str]:
    """A comment on the shaders in strings that are not in the entries' folder."""
    found = session.strings.find(["."], with_partners=False).entries
    files = [split_string_name(entry.name)[0] for entry in found if not matches(entry.name, top)]
    if files:
        names = listed(map(toml_text, files), _MAX_NAMES)
        yield f"# There are also shaders in strings, in {names}."
        yield "# Add their folder here, and glslpack check covers them."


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
    yield f"# host = {toml_text(ranked[0] if ranked else DEFAULT_HOST)}"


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
        yield f"# [files.{toml_text(entry)}]"
        if macros := [f"{name} = 1" for name in names if name.isupper()]:
            yield f"# defines = {{ {', '.join(macros)} }}"
        if uniforms := [f"uniform float {name};" for name in names if not name.isupper()]:
            yield f"# declare = {toml_text(' '.join(uniforms))}"
