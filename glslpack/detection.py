"""Links the stages of a program, and detects its host and its target."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from glslpack.diagnostics import Diagnostic, GlslpackError
from glslpack.hosts import DEFAULT_HOST, Host, load_host
from glslpack.hosts.adapter import TextError
from glslpack.hosts.evidence import Recognition, UnhostedStage, recognise
from glslpack.hosts.neighbours import TrackedLookups, shows_es
from glslpack.link import host_faults
from glslpack.link.bundle import Bundle
from glslpack.link.hosting import as_host_compiles, fit_to_host, specialised
from glslpack.link.includes import HostRules
from glslpack.link.linker import Linked, link
from glslpack.options import Job
from glslpack.semantics.vulkan import Dialect, dialect_of_unit, lowest_vulkan
from glslpack.source.file_paths import relative_path
from glslpack.source.files import Source
from glslpack.source.include_syntax import bare_target, is_include, lookup_target
from glslpack.source.resolver import IncludeResolver
from glslpack.syntax.branches import with_tests
from glslpack.syntax.language import ES_100, RAY_STAGES, fits_vulkan, parse_version
from glslpack.syntax.outline import Directive
from glslpack.syntax.tokens import names_in
from glslpack.validate.masking import as_target_compiles
from glslpack.validate.webgl1 import needed_extension


class LoadedJob(NamedTuple):
    """A job whose source has been read."""

    job: Job
    source: Source
    stage: str
    """As in "frag"."""
    resolver: IncludeResolver


def link_program(
    loaded_jobs: Sequence[LoadedJob], tracked: TrackedLookups
) -> list[tuple[Host, Linked]]:
    """Links each stage for its host: the one that is stated, or else the one that is detected."""
    name, reason, suspected_hosts = Recognition(
        next(filter(None, (loaded.job.options.host for loaded in loaded_jobs)), "")
    )
    use = next(filter(None, (loaded.job.use for loaded in loaded_jobs)), None)
    if use and not name:
        name, reason = use.host, use.reason
    plain: Sequence[Linked | None] = [None] * len(loaded_jobs)
    if not name:
        plain = links = [
            link(loaded.source, loaded.stage, loaded.resolver, loaded.job.options.overrides)
            for loaded in loaded_jobs
        ]
        is_one_file = len({loaded.source.path for loaded in loaded_jobs}) < len(loaded_jobs)
        unhosted = [_unhosted(*pair, is_one_file) for pair in zip(loaded_jobs, links, strict=True)]
        name, reason, suspected_hosts = recognise(
            unhosted, tracked, loaded_jobs[0].job.options.hosts
        )
        jobs = [loaded.job for loaded in loaded_jobs]
        # A native shader may well use the names of a library for the web.
        is_for_web = load_host(name, user_tables=jobs[0].options.hosts).packages
        if is_for_web and _native_sign(jobs, [linked.bundle for linked in links], tracked):
            name, reason, suspected_hosts = Recognition(DEFAULT_HOST)
        # An edit may wrap a file for another host, so its own evidence has gone first.
        context = next((job.context for job in jobs if job.context and job.context.host), None)
        if context and name == DEFAULT_HOST != context.host:
            name, reason, suspected_hosts = Recognition(context.host, context.reason)
    located = (_located(loaded, name) for loaded in loaded_jobs)
    hosts = [
        replace(host, reason=reason, suspected_hosts=suspected_hosts)
        if reason or suspected_hosts
        else host
        for host in located
    ]
    links = list(map(_linked, loaded_jobs, hosts, plain))
    program = {linked.bundle.stage: linked.bundle for linked in links}
    stages = [
        _fitted(*row, program, tracked) for row in zip(loaded_jobs, hosts, links, strict=True)
    ]
    hosts = specialised([(host, linked.bundle) for host, linked in stages])
    is_guess = reason and not (use and use.host)
    return [
        (host, _with_host_faults(host, linked, bool(is_guess or "vert" in program)))
        for host, (_, linked) in zip(hosts, stages, strict=True)
    ]


def settle_target(
    jobs: Sequence[Job], stages: Sequence[tuple[Host, Bundle]], tracked: TrackedLookups
) -> tuple[str | None, str]:
    """A program's target, unless its versions decide that, and the reason if it is only assumed."""
    stated = next(filter(None, (job.options.target for job in jobs)), None)
    reason = "" if stated else _why_vulkan(jobs, stages, tracked)
    if reason or stated == "vulkan":
        return lowest_vulkan(_dialect_under_vulkan(*stage) for stage in stages), reason
    if reason := "" if stated else _why_desktop(jobs, stages, tracked):
        return "gl", reason
    for host, bundle in () if stated else stages:
        if host.version or parse_version(host.default_version) not in (None, ES_100):
            continue
        may_ask = "#extension" in host.prefix or any(bundle.directives("extension"))
        if may_ask and (extension := needed_extension(as_host_compiles(bundle, host))):
            return "webgl1", f"{_file_name(bundle)} needs {extension}"
    return stated, ""


def _why_desktop(
    jobs: Sequence[Job], stages: Sequence[tuple[Host, Bundle]], tracked: TrackedLookups
) -> str:
    """The evidence that a program without a `#version` is for desktop OpenGL, if there is any."""
    for host, _ in stages:
        above = (host.injected_code, host.common.text if host.common else "")
        if host.name != DEFAULT_HOST or host.default_version or any(map(shows_es, above)):
            return ""
    if not (stages and (sign := _native_sign(jobs, [bundle for _, bundle in stages], tracked))):
        return ""
    name = next(_file_name(bundle) for _, bundle in stages if not _has_version(bundle))
    return f"{name} has no #version, and {os.path.basename(sign)} shows a native project"


def _native_sign(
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
    # A version, macros, and what the project declares bring no such rules.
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
    """The `<name>` includes that lead to no file, but for those that a chunk may leave out."""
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


def _located(loaded: LoadedJob, name: str) -> Host:
    options = loaded.job.options
    host = load_host(options.host or name, loaded.stage, options.hosts)
    host = host.adapter.locate(host, loaded.source.path, loaded.resolver)
    if options.loader_version:
        host = replace(host, default_version=options.loader_version)
    if (use := loaded.job.use or loaded.job.context) and use.absent_features:
        host = replace(host, macros={**dict.fromkeys(use.absent_features), **host.macros})
    if use and use.chunks and host.has_chunks:
        chunks = {name: loaded.resolver.read(path) for name, path in use.chunks}
        files = [file.path for chunk in chunks.values() for file in chunk.files]
        host = replace(host, registered_chunks=chunks, files=(*host.files, *files))
    return host.injecting(options.declare, options.defines)


def _linked(loaded: LoadedJob, host: Host, plain: Linked | None) -> Linked:
    """The job linked for its host. `plain`, the link without a host, is reused if it fits."""
    overrides, resolver = loaded.job.options.overrides, loaded.resolver
    # An override of one of the host's own macros is assumed in validation, and not written.
    written = [override for override in overrides if override.name not in host.open_macros]
    has_precision = "precision" in host.preamble or bool(host.missing_package)
    if plain and has_precision and any("precision" in s.text for s in plain.bundle.sources[1:]):
        plain = None  # A chunk may have been moved for a precision that the host gives anyway.
    if plain and host.rewrites_version and {"GL_ES", "__VERSION__"} & plain.bundle.tested_names:
        plain = None
    if plain is None or host.has_chunks or host.options or len(written) < len(overrides):
        plain = link(
            loaded.source,
            loaded.stage,
            resolver,
            written,
            HostRules(
                lambda name: host.resolves(name) and not resolver.is_alias(name),
                host.is_option,
                states_precision=has_precision,
                rewrites_version=host.rewrites_version,
            ),
        )
    return plain._replace(settable=plain.settable.union(host.open_macros if overrides else ()))


def _fitted(
    loaded: LoadedJob,
    host: Host,
    linked: Linked,
    program: dict[str, Bundle],
    tracked: TrackedLookups,
) -> tuple[Host, Linked]:
    """The host as it treats this program, and the stage as it is written for that host."""
    try:
        host, linked = _with_common(loaded, host, linked, tracked)
    except GlslpackError as error:
        linked = linked._replace(diagnostics=[*linked.diagnostics, *error.diagnostics])
    found: list[Diagnostic] = [*linked.diagnostics]
    found += host_faults.dropped_version(linked.bundle, host)
    try:
        host = host.adapter.for_program(host, program)
    except TextError as error:
        faulty, offset, message = error.args
        found.append(host_faults.diagnostic_in_text(program[faulty], (offset, offset + 1), message))
    overrides = loaded.job.options.overrides
    if assumed := {o.name: o.value for o in overrides if o.name in host.open_macros}:
        host = replace(host, macros={**host.macros, **assumed})
    return host, linked._replace(bundle=fit_to_host(linked.bundle, host), diagnostics=found)


def _with_host_faults(host: Host, linked: Linked, may_have_vertex_stage: bool) -> Linked:
    bundle, found = linked.bundle, [*linked.diagnostics]
    found += host_faults.missing_host_chunks(bundle, host)
    found += host_faults.broken_text_rules(bundle, host)
    found += host_faults.refused_by_vulkan(bundle, host)
    # A shader that only looks like the host's may well have a vertex shader of another name.
    if not may_have_vertex_stage:
        found += host_faults.missing_inputs(bundle, host)
    return linked._replace(diagnostics=found)


def _with_common(
    loaded: LoadedJob, host: Host, linked: Linked, tracked: TrackedLookups
) -> tuple[Host, Linked]:
    """Links the file that the project's code, or else the host, puts above a shader.

    An override goes to whichever of the two defines its name, or else to the first that uses it.
    """
    job, stage, resolver = loaded.job, loaded.stage, loaded.resolver
    path = _common_path(job, host, linked.bundle, tracked)
    if not path or path == job.path:
        return host, linked
    # A copy, so that it is the host's code even if an inactive branch includes the same file.
    source = replace(resolver.read(path))
    common = written = link(source, stage, resolver, (), HostRules(states_precision=True))
    changed: list[str] = []
    if overrides := job.options.overrides:
        above = _defined_names(written.bundle)
        own = _defined_names(link(loaded.source, stage, resolver).bundle)
        for_common = [o for o in overrides if o.name in above or o.name not in own]
        common = link(source, stage, resolver, for_common, HostRules(states_precision=True))
        removed = written.bundle.defined_macros - common.bundle.defined_macros
        changed = sorted(removed.union(change.override.name for change in common.applied))
        for_own = [o for o in overrides if o.name in own or o.name not in above.union(changed)]
        job = replace(job, options=replace(job.options, overrides=tuple(for_own)))
        linked = _linked(loaded._replace(job=job), host, None)
    tracked.files += [chunk.path for chunk in common.bundle.sources[1:]]
    above_shader = common.bundle
    if above_shader.stated_version:
        (line, _), *_ = above_shader.directives("version")
        host = replace(host, default_version=line.argument)
        above_shader = above_shader.with_parts(above_shader.parts[1:])
    return replace(host, linked_common=above_shader, common_overrides=changed), Linked(
        linked.bundle,
        common.diagnostics + linked.diagnostics,
        common.settable | linked.settable,
        common.applied + linked.applied,
    )


def _common_path(job: Job, host: Host, bundle: Bundle, tracked: TrackedLookups) -> str | None:
    if path := job.options.prepend:
        tracked.files.append(path)
        return path
    # A shader with active includes must include its host's common file itself.
    if not host.common_file or job.text is not None or job.is_string or _has_active_chunk(bundle):
        return None
    return tracked.ask("named", os.path.dirname(job.path), host.common_file)


def _defined_names(bundle: Bundle) -> frozenset[str]:
    return bundle.defined_macros.union(bundle.unit.definers)


def _has_active_chunk(bundle: Bundle) -> bool:
    if len(bundle.sources) == 1:
        return False
    lines = [item.first_line for item in bundle.unit.items]
    lines += [line for directive, line in bundle.unit.directives if directive.name == "define"]
    return any(bundle.origin(line)[0].source is not bundle.entry.source for line in lines)
