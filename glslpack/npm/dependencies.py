"""The fields of an `Answer` that list the files on which it depends, for caching and watching."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence

from glslpack.application.findings import Findings
from glslpack.hosts.neighbours import Neighbours
from glslpack.hosts.tables import all_uses
from glslpack.npm.importers import import_pattern, importers_folder, module_names
from glslpack.npm.problems import Json
from glslpack.npm.project import BundlerProject
from glslpack.pipeline import Shader
from glslpack.project.session import Session
from glslpack.source.code_files import is_code_file, is_string_name, split_string_name
from glslpack.source.folders import is_shader_name
from glslpack.source.include_syntax import bare_target
from glslpack.syntax.language import SHADER_SUFFIXES

_SHADER_PATH = rf"""(?:{"|".join(map(re.escape, SHADER_SUFFIXES))})["'`?]"""


def shader_dependencies(
    project: BundlerProject,
    own: Sequence[Shader],
    others: Sequence[Shader] = (),
    code: Iterable[str] = (),
    consulted: Iterable[str] = (),
) -> Json:
    """An answer's `missing`, `own` and `stamps`.

    The files of the `own` shaders and the `code` are stamped and watched. The files of the
    `others` and the `consulted` paths are only stamped.
    """
    files, resolver = project.session.files, project.session.resolver
    always = [*project.config_files(), *code]
    inputs = [*always, *consulted]
    inputs += [path for stage in (*own, *others) for path in _inputs(project.session, stage)]
    for path in inputs:
        files.is_file(path)  # This stamps it.
    lookups = (lookup for stage in own for lookup in stage.linked.lookups)
    manifests = (path for stage in own for path in stage.linked.manifests)
    sources = [*(p for stage in own for p in _sources(stage)), *filter(files.is_file, manifests)]
    missing = (lookup for lookup in lookups if not resolver.find(*lookup).path)
    return {
        "missing": [(bare_target(name), split_string_name(at)[0]) for name, at in missing],
        "own": [*always, *sources],
        "stamps": {path: files.stamps[path] for path in inputs},
    }


def file_dependencies(
    project: BundlerProject, own: Sequence[Shader], others: Sequence[Shader]
) -> Json:
    """A shader file's dependencies, without the code, which the answer's `uses` covers."""
    application = project.session.strings.application
    uses = [stage.job.use for stage in own if stage.job.use]
    chunks = [path for use in uses for _, path in use.chunks if not is_string_name(path)]
    code = {*application.read(application.loaders_of([own[0].job.path])).files} if uses else set()
    found = shader_dependencies(project, own, others, chunks)
    return found | {"stamps": {p: seen for p, seen in found["stamps"].items() if p not in code}}


def code_dependencies(
    project: BundlerProject,
    paths: Sequence[str],
    own: Sequence[Shader] = (),
    others: Sequence[Shader] = (),
    searched: Sequence[str] = (),
) -> Json:
    """The dependencies of an answer about code files, with `searched` and `mentions`.

    `searched` has the folders that were searched for the code that loads shader files.
    """
    session = project.session
    found = session.strings.application.read(paths)
    read = [*paths, *found.files]
    tables = {rule.chunks for _, rule in all_uses(session.settings.options.hosts) if rule.chunks}
    mentions = [rf"""(?:/|src=["']){import_pattern(read)}"""] if read else []
    # Any file may register a chunk in a host's table. A table is never called, so skip calls.
    mentions += [rf"{re.escape(table)}(?!\()" for table in sorted(tables)]
    mentions += [rf"\b{name}\b" for name in sorted({n for use in found.uses for n in use.unset})]
    mentions += [_SHADER_PATH] if searched else []
    folders = list(dict.fromkeys([*searched, *(importers_folder(session, path) for path in paths)]))
    tools = session.resolver.tool_aliases
    consulted = [*_loaded(session, found), *(sorted(tools.configs) if tools else ())]
    code = [*read, *_setters(session, found, folders)]
    return {
        **shader_dependencies(project, own, others, code, consulted),
        "searched": folders,
        "mentions": "|".join(mentions),
    }


def _inputs(session: Session, shader: Shader) -> list[str]:
    """Every path whose contents, or absence, can change the shader or its verdict."""
    paths = [*_sources(shader), *shader.host_files]
    if shader.tracked and shader.tracked.answers:
        paths += Neighbours(session.resolver).shaders(os.path.dirname(shader.job.path))
    return paths


def _sources(shader: Shader) -> list[str]:
    """The files of a shader's sources, and the paths at which its includes were looked for."""
    linked, common = shader.linked, shader.host.common
    sources = (*linked.sources, *filter(None, [common]))
    written = (split_string_name(file.path)[0] for source in sources for file in source.files)
    return [*written, *(path for tried in linked.lookups.values() for path in tried)]


def _loaded(session: Session, found: Findings) -> list[str]:
    """The shader files that the code may load, their chunks, and the modules that are missing."""
    stamps = session.files.stamps
    code = " ".join(map(session.strings.application.search.text, found.files))
    stems = {
        os.path.splitext(path)[0] for path, seen in stamps.items() if seen and is_code_file(path)
    }
    lacking = (p for p in stamps if is_code_file(p) and os.path.splitext(p)[0] not in stems)
    shaders = (path for path in stamps if is_shader_name(os.path.basename(path)))
    named = [p for p in (*lacking, *shaders) if any(name in code for name in module_names([p]))]
    stages = [p for use in found.uses for _, p in use.stages if not is_string_name(p)]
    return [*named, *stages, *session.graph.reach(stages), *found.spliced_files]


def _setters(session: Session, found: Findings, folders: Sequence[str]) -> Iterator[str]:
    """For each input that counts as set because unread code mentions it, one such file."""
    search = session.strings.application.search
    names = {n for use in found.uses if use.sets_all for n in use.unbound if n not in use.unset}
    code = {path for folder in folders if names for path in search.files_in(folder)}
    unread = [(path, search.text(path)) for path in sorted(code.difference(found.files))]
    for name in sorted(names):
        spelling = (p for p, text in unread if name in text and re.search(rf"\b{name}\b", text))
        if path := next(spelling, None):
            yield path
