"""Detects the host and the target of a program for which the user has stated none."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from glslpack.hosts import DEFAULT_HOST, Host, load_host
from glslpack.hosts.evidence import Recognition, UnhostedStage, recognise
from glslpack.hosts.neighbours import TrackedLookups, shows_es
from glslpack.link.bundle import Bundle
from glslpack.link.hosting import as_host_compiles
from glslpack.link.linker import Linked
from glslpack.options import Job
from glslpack.semantics.builtins import needs_extension, webgl1_extensions
from glslpack.semantics.vulkan import Dialect, dialect_of_unit, lowest_vulkan
from glslpack.source.file_paths import relative_path
from glslpack.source.files import Source
from glslpack.source.include_syntax import bare_target, is_include, lookup_target
from glslpack.source.resolver import IncludeResolver
from glslpack.syntax.branches import with_tests
from glslpack.syntax.language import ES_100, RAY_STAGES, fits_vulkan, parse_version
from glslpack.syntax.outline import Directive
from glslpack.syntax.tokens import names_in
from glslpack.validate.compiled import as_target_compiles


class LoadedJob(NamedTuple):
    """A job whose source has been read, and whose stage is known."""

    job: Job
    source: Source
    stage: str
    resolver: IncludeResolver


def detect_host(
    loaded_jobs: Sequence[LoadedJob], links: Sequence[Linked], tracked: TrackedLookups
) -> Recognition:
    """The host that a program's evidence points to. `links` are its stages, linked without one."""
    jobs = [loaded.job for loaded in loaded_jobs]
    is_one_file = len({loaded.source.path for loaded in loaded_jobs}) < len(loaded_jobs)
    unhosted = [_unhosted(*pair, is_one_file) for pair in zip(loaded_jobs, links, strict=True)]
    found = recognise(unhosted, tracked, jobs[0].options.hosts)
    # A native shader may well use the names of a library for the web.
    is_for_web = load_host(found.name, user_tables=jobs[0].options.hosts).packages
    if is_for_web and _native_project_file(jobs, [linked.bundle for linked in links], tracked):
        found = Recognition(DEFAULT_HOST)
    # The application may edit a file to suit another host, so the file's own evidence comes first.
    context = next((job.context for job in jobs if job.context and job.context.host), None)
    if context and found.name == DEFAULT_HOST != context.host:
        return Recognition(context.host, context.reason)
    return found


def detect_target(
    jobs: Sequence[Job], stages: Sequence[tuple[Host, Bundle]], tracked: TrackedLookups
) -> tuple[str | None, str]:
    """A program's target, and the reason if it is assumed. None leaves it to each `#version`."""
    stated = next(filter(None, (job.options.target for job in jobs)), None)
    if stated and stated != "vulkan":
        return stated, ""
    reason = "" if stated else _why_vulkan(jobs, stages, tracked)
    if stated or reason:
        return lowest_vulkan(_dialect_under_vulkan(*stage) for stage in stages), reason
    if reason := _why_desktop(jobs, stages, tracked):
        return "gl", reason
    for host, bundle in stages:
        if host.version or parse_version(host.default_version) not in (None, ES_100):
            continue
        may_ask = "#extension" in host.prefix or any(bundle.directives("extension"))
        if may_ask and (extension := _needed_webgl1_extension(as_host_compiles(bundle, host))):
            return "webgl1", f"{_file_name(bundle)} needs {extension}"
    return None, ""


def _why_desktop(
    jobs: Sequence[Job], stages: Sequence[tuple[Host, Bundle]], tracked: TrackedLookups
) -> str:
    """The evidence that a program without a `#version` is for desktop OpenGL, if there is any."""
    for host, _ in stages:
        above = (host.injected_code, host.common.text if host.common else "")
        if host.name != DEFAULT_HOST or host.default_version or any(map(shows_es, above)):
            return ""
    bundles = [bundle for _, bundle in stages]
    if not (sign := _native_project_file(jobs, bundles, tracked)):
        return ""
    name = next(_file_name(bundle) for bundle in bundles if not _has_version(bundle))
    return f"{name} has no #version, and {os.path.basename(sign)} shows a native project"


def _native_project_file(
    jobs: Sequence[Job], bundles: Sequence[Bundle], tracked: TrackedLookups
) -> str | None:
    """The file that shows a native project, if the program says nothing of its own platform."""
    if any(job.use or job.text is not None for job in jobs):
        return None
    if all(map(_has_version, bundles)):
        return None
    for bundle in bundles:
        # A library's chunk serves every platform, so only its active code counts.
        if shows_es(bundle.entry.source.text) or (bundle.sources[1:] and bundle.unit.precisions):
            return None
    return tracked.ask("for_desktop", os.path.dirname(jobs[0].path))


def _has_version(bundle: Bundle) -> bool:
    lines = bundle.entry.source.directives
    return bool(bundle.stated_version) or any(line.name == "version" for line in lines)


def _why_vulkan(
    jobs: Sequence[Job], stages: Sequence[tuple[Host, Bundle]], tracked: TrackedLookups
) -> str:
    """The evidence that a program is for Vulkan, if there is any: its own, then its neighbours'."""
    # A host such as Flutter takes some of Vulkan's syntax, under rules of its own.
    # A host that adds only a version, macros or the application's code has no such rules.
    plain = [as_host_compiles(bundle, host) for host, bundle in stages if not host.has_own_code]
    dialects = {whole: dialect_of_unit(whole.unit) for whole in plain if fits_vulkan(whole.version)}
    for bundle, dialect in dialects.items():
        if sign := dialect.vulkan_sign:
            return f"{_file_name(bundle)} has '{sign}'"
    for bundle in plain:
        if bundle.stage in RAY_STAGES:
            return f"{_file_name(bundle)} is a ray tracing shader"
    if not dialects or len(dialects) < len(stages):
        return ""
    # Where there is a branch for each API, the one for Vulkan may be meant.
    if any(_dialect_under_vulkan(*stage).needs_opengl for stage in stages):
        return ""
    folder = os.path.dirname(jobs[0].path) if jobs[0].text is None else None
    if folder and (path := tracked.ask("written_for", folder, "vulkan")):
        return (
            f"{relative_path(path, folder)} beside {os.path.basename(jobs[0].name)} is for Vulkan"
        )
    if jobs[0].options.spirv and not (folder and tracked.ask("written_for", folder, "opengl")):
        return f"SPIR-V is asked for, and nothing in {_file_name(plain[0])} needs OpenGL"
    return ""


def _dialect_under_vulkan(host: Host, bundle: Bundle) -> Dialect:
    whole = as_host_compiles(bundle, host)
    return dialect_of_unit(as_target_compiles(whole, "vulkan").unit)


def _file_name(bundle: Bundle) -> str:
    return os.path.basename(bundle.entry.source.name)


def _unhosted(loaded: LoadedJob, linked: Linked, is_one_file: bool) -> UnhostedStage:
    job, resolver = loaded.job, loaded.resolver
    missing = list(_missing_includes(linked.bundle, resolver)) if linked.diagnostics else []
    above = resolver.text(job.options.prepend) if job.options.prepend else ""
    injected = names_in(" ".join([above, job.options.declare, *dict(job.options.defines)]))
    path = job.path if job.text is None else None
    name = os.path.basename(job.name)
    imported = job.use.packages if job.use else ()
    bundle = linked.bundle
    if (version := job.options.loader_version) and not bundle.stated_version:
        bundle = as_host_compiles(bundle, replace(load_host(), default_version=version))
    return UnhostedStage(
        name, loaded.source, path, bundle, missing, injected, is_one_file, imported
    )


def _missing_includes(bundle: Bundle, resolver: IncludeResolver) -> Iterator[str]:
    """The `<name>` includes that lead to no file, except those in a chunk's open branches."""
    missing = {
        (target, importer)
        for target, importer in bundle.lookups
        if target.startswith("<") and not resolver.find(target, importer).path
    }
    for source in bundle.sources if missing else ():
        for piece, tests in with_tests(source.pieces):
            target = isinstance(piece, Directive) and is_include(piece) and lookup_target(piece)
            is_sure = all(test.guard or test.names <= bundle.defined_macros for test, _ in tests)
            if (target, source.path) in missing and (is_sure or source is bundle.sources[0]):
                yield bare_target(str(target))


def _needed_webgl1_extension(bundle: Bundle) -> str | None:
    """An extension of WebGL 1 that an ES 1.00 shader asks for, and cannot do without."""
    for request, _ in bundle.directives("extension") if bundle.version == ES_100 else ():
        if request.enables_extension and request.subject in webgl1_extensions():
            unit = bundle.unit
            is_active = any(directive is request for directive, _ in unit.directives)
            names = unit.names - unit.definers.keys()
            is_used = any(needs_extension(name, request.subject) for name in names)
            if is_used or (is_active and "require" in request.names):
                return request.subject
    return None
