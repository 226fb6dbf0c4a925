"""The pipeline's first step: reads and links the stages of a program for its host and target."""

import os
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from glslpack.detection import LoadedJob, detect_host, detect_target
from glslpack.diagnostics import Code, Diagnostic, GlslpackError, has_errors
from glslpack.hosts import Host, load_host
from glslpack.hosts.adapter import TextError
from glslpack.hosts.evidence import Recognition
from glslpack.hosts.neighbours import Neighbours, TrackedLookups
from glslpack.link import host_faults
from glslpack.link.bundle import Bundle
from glslpack.link.hosting import fit_to_host, specialised
from glslpack.link.includes import HostRules
from glslpack.link.linker import Linked, link
from glslpack.link.overrides import Override
from glslpack.options import Job
from glslpack.pipeline.explaining import with_assumptions
from glslpack.pipeline.shader import Shader
from glslpack.semantics.stages import stage_of_code, stage_of_pragma
from glslpack.source.files import Inclusion, Source, source_from_text
from glslpack.source.resolver import IncludeResolver
from glslpack.syntax.language import split_stage

if TYPE_CHECKING:
    from glslpack.source.embedded import EmbeddedSource


def link_program(
    jobs: Sequence[Job], resolver: IncludeResolver, neighbours: Neighbours, reading: int = 0
) -> list[Shader]:
    """The shaders of one program, in the order of its jobs. See `read_job` for `reading`."""
    shaders: dict[Job, Shader] = {}
    loaded_jobs = []
    for job in jobs:
        try:
            source = read_job(job, resolver, reading)
        except GlslpackError as error:
            shaders[job] = _empty_shader(job).with_diagnostics(error.diagnostics)
            continue
        stage = job.stage or split_stage(job.name)[1]
        stage = stage or _guess_stage(source, resolver, job.options.overrides)
        loaded_jobs.append(LoadedJob(job, source, stage, resolver))
    tracked = TrackedLookups(neighbours)
    links = _link_for_host(loaded_jobs, tracked) if loaded_jobs else []
    target, reason = detect_target(jobs, [(host, linked.bundle) for host, linked in links], tracked)
    for loaded, (host, linked) in zip(loaded_jobs, links, strict=True):
        job, (bundle, faults, settable, applied) = loaded.job, linked
        if not has_errors(faults) and (exceeded := bundle.unit.exceeded_limit):
            faults.append(bundle.diagnostic(exceeded[1], Code.LIMIT, exceeded[0]))
        own_target = target if job.options.target in (None, "vulkan") else job.options.target
        shader = Shader(
            job, host, bundle, bundle, (), settable, applied, tracked, own_target, reason
        )
        if job.is_string:
            from glslpack.pipeline.as_written import faults_as_written

            faults += faults_as_written(shader, resolver)
        shaders[job] = shader.with_diagnostics([with_assumptions(d, shader) for d in faults])
    return [shaders[job] for job in jobs]


def read_job(job: Job, resolver: IncludeResolver, reading: int = 0) -> Source:
    """A job's source. Raises GlslpackError.

    A string's text may depend on conditions in the application. `reading` counts its other
    texts from 1; a source that has too few gives its first text.
    """
    if isinstance(job.text, Source):
        return job.text
    if job.text is not None:
        return source_from_text(job.name, job.path, job.text)
    source = resolver.read(job.path, job.name)
    string = as_embedded(source) if reading else None
    if string and reading <= len(string.other_readings):
        return string.other_readings[reading - 1]
    return source


def as_embedded(source: Source) -> "EmbeddedSource | None":
    """The source, if it is in a string. A valid build of files never asks, and saves the import."""
    from glslpack.source.embedded import EmbeddedSource

    return source if isinstance(source, EmbeddedSource) else None


def _empty_shader(job: Job) -> Shader:
    source = Source(job.name, job.path, "")
    bundle = Bundle(Inclusion(source), "frag", (), sources=(source,))
    return Shader(job, load_host(job.options.host, user_tables=job.options.hosts), bundle, bundle)


def _link_for_host(
    loaded_jobs: Sequence[LoadedJob], tracked: TrackedLookups
) -> list[tuple[Host, Linked]]:
    """Links each stage for the host that is stated, or read from the application, or detected."""
    stated = next(filter(None, (loaded.job.options.host for loaded in loaded_jobs)), "")
    use = next(filter(None, (loaded.job.use for loaded in loaded_jobs)), None)
    unhosted: Sequence[Linked | None] = [None] * len(loaded_jobs)
    if stated:
        found = Recognition(stated)
    elif use and use.host:
        found = Recognition(use.host, use.reason)
    else:
        unhosted = links = [
            link(loaded.source, loaded.stage, loaded.resolver, loaded.job.options.overrides)
            for loaded in loaded_jobs
        ]
        found = detect_host(loaded_jobs, links, tracked)
    hosts = [_host_for(loaded, found) for loaded in loaded_jobs]
    links = list(map(_link_stage, loaded_jobs, hosts, unhosted))
    program = {linked.bundle.stage: linked.bundle for linked in links}
    stages = [
        _fitted(*row, program, tracked) for row in zip(loaded_jobs, hosts, links, strict=True)
    ]
    hosts = specialised([(host, linked.bundle) for host, linked in stages])
    is_guess = found.reason and not (use and use.host)
    return [
        (host, _with_host_faults(host, linked, bool(is_guess or "vert" in program)))
        for host, (_, linked) in zip(hosts, stages, strict=True)
    ]


def _host_for(loaded: LoadedJob, found: Recognition) -> Host:
    """The host as it is installed, with what the config and the application add to it."""
    options = loaded.job.options
    host = load_host(options.host or found.name, loaded.stage, options.hosts)
    host = host.adapter.locate(host, loaded.source.path, loaded.resolver)
    if options.loader_version:
        host = replace(host, default_version=options.loader_version)
    if (use := loaded.job.use or loaded.job.context) and use.absent_features:
        host = replace(host, macros={**dict.fromkeys(use.absent_features), **host.macros})
    if use and use.chunks and host.has_chunks:
        chunks = {name: loaded.resolver.read(path) for name, path in use.chunks}
        files = [file.path for chunk in chunks.values() for file in chunk.files]
        host = replace(host, registered_chunks=chunks, files=(*host.files, *files))
    if found.reason or found.suspected_hosts:
        host = replace(host, reason=found.reason, suspected_hosts=found.suspected_hosts)
    return host.injecting(options.declare, options.defines)


def _link_stage(loaded: LoadedJob, host: Host, unhosted: Linked | None) -> Linked:
    """The job linked for its host. `unhosted` is reused if the host would not change it."""
    overrides, resolver = loaded.job.options.overrides, loaded.resolver
    # An override of one of the host's own macros is assumed in validation, and not written.
    written = [override for override in overrides if override.name not in host.open_macros]
    rules = HostRules(
        lambda name: host.resolves(name) and not resolver.is_alias(name),
        host.is_option,
        states_precision="precision" in host.preamble or bool(host.missing_package),
        rewrites_version=host.rewrites_version,
    )
    if unhosted and len(written) == len(overrides) and not _may_differ(unhosted, host, rules):
        linked = unhosted
    else:
        linked = link(loaded.source, loaded.stage, resolver, written, rules)
    return linked._replace(settable=linked.settable.union(host.open_macros if overrides else ()))


def _may_differ(unhosted: Linked, host: Host, rules: HostRules) -> bool:
    """Whether linking for the host may give another bundle than linking without one has."""
    bundle = unhosted.bundle
    # A chunk may have been moved for a precision that the host gives anyway.
    if rules.states_precision and any("precision" in chunk.text for chunk in bundle.sources[1:]):
        return True
    if rules.rewrites_version and {"GL_ES", "__VERSION__"} & bundle.tested_names:
        return True
    return host.has_chunks or bool(host.options)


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
    """Links the file that the application, or else the host, puts above a shader.

    An override goes to whichever of the two files defines its name, or else to the first that uses
    it.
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
        linked = _link_stage(loaded._replace(job=job), host, None)
    tracked.files += [chunk.path for chunk in common.bundle.sources[1:]]
    above_shader = common.bundle
    if above_shader.stated_version:
        (line, _), *_ = above_shader.directives("version")
        host = replace(host, default_version=line.argument)
        above_shader = above_shader.with_parts(above_shader.parts[1:])
    host = replace(host, linked_common=above_shader, common_overrides=changed)
    return host, Linked(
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


def _guess_stage(source: Source, resolver: IncludeResolver, overrides: Sequence[Override]) -> str:
    unit = link(source, "frag", resolver, overrides).bundle.unit
    stated = (
        stage_of_pragma(line.argument) for line, _ in unit.directives if line.name == "pragma"
    )
    return next(filter(None, stated), None) or stage_of_code(unit.names) or "frag"
