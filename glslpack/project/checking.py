"""What `check` adds to a build's report: what is wrong beyond the programs, and what is unknown."""

import functools
import itertools
from collections.abc import Iterator, Sequence, Set
from dataclasses import replace
from typing import TYPE_CHECKING

from glslpack.diagnostics import Code, Diagnostic, merge_repeats
from glslpack.hosts import load_host
from glslpack.link.overrides import Override, combine_overrides
from glslpack.link.unbundled import unbundled_warnings, unresolved_include
from glslpack.options import Job
from glslpack.output.results import Report, Result, Skipped
from glslpack.project.libraries import folders_of, is_library
from glslpack.project.programs import Entry
from glslpack.project.shared_vertex import writes_inputs
from glslpack.source.code_files import is_string_name
from glslpack.validate.glslang import BUILTIN

if TYPE_CHECKING:
    from glslpack.pipeline import Shader
    from glslpack.project.session import Session

_UNUSED = "no entry includes it"
_UNUSED_STRING = "your code was not seen to put it into a whole shader"
_INACTIVE = "only an inactive branch includes it"


def with_further_checks(
    report: Report, session: "Session", stages: Sequence[Result], chunks: Sequence[Entry]
) -> Report:
    """The report with the verdicts on other passes, on shared stages and on `chunks`.

    `stages` has a result for every stage and variant, and none of them compiled the `chunks`.
    """
    sound = [r for r in report.results if r.job.path not in report.failed and not r.job.use]
    lone = _lone_stages(stages, report.failed)
    linked, diagnostics = _link_shared(session, lone, sound, report.failed)
    diagnostics += [fault for result in sound for fault in _unbundled(session, result)]
    diagnostics += [fault for result in report.passed for fault in _fetched(session, result)]
    mains = [(result.job.name, result.mains) for result in stages]
    if passes := [job for result in sound for job in _other_passes(session, result)]:
        shaders, faults = session.compile(passes)
        diagnostics += faults
        mains += [(shader.job.name, shader.mains) for shader in shaders]
    passed_over = dict(_passed_over(session, chunks, report.results))
    read = {path for result in stages for path in result.sources}
    reasons = ((chunk.name, _INACTIVE if chunk.path in read else _UNUSED) for chunk in chunks)
    reasons = ((name, _UNUSED_STRING if is_string_name(name) else why) for name, why in reasons)
    in_part = {name: reason for name, reason in reasons if name not in passed_over}
    diagnostics += [fault for name in in_part for fault in session.check_snippet(name)]
    known = {(d.file, d.line, d.column, d.code) for d in report.diagnostics}
    added = merge_repeats(d for d in diagnostics if (d.file, d.line, d.column, d.code) not in known)
    settings = session.settings
    is_search = not all(map(session.files.is_file, settings.starts(settings.inputs)))
    if is_search and not (report.results or in_part or report.skipped):
        message = f"no shaders found in {', '.join(settings.inputs)}"
        added.append(Diagnostic("error", Code.USAGE, message))
    return report._replace(
        diagnostics=[*report.diagnostics, *added],
        skipped=[*report.skipped, *itertools.starmap(Skipped, passed_over.items())],
        checked_in_part=[
            *itertools.starmap(Skipped, in_part.items()),
            *_with_other_mains(mains),
            *report.checked_in_part,
        ],
        not_linked=[*dict.fromkeys(job.name for job in lone if job.path not in linked)],
    )


def _other_passes(session: "Session", result: Result) -> Iterator[Job]:
    """A job for each pass that the host makes of the entry by defining a macro."""
    job, options = result.job, result.job.options.unoptimized
    graph = session.graph
    if result.stage != "frag" or not any("endif" in graph.text(path) for path in result.sources):
        return
    host = load_host(result.host, result.stage, options.hosts)
    # A library's chunk may have a pass that this entry never reads.
    read = host.pass_macros(graph.names(job.path)).values()
    macros = {*filter(host.selects_pass, graph.names(job.path)), *read}
    for macro in sorted(name for name in macros if graph.mentions(job.path, name)):
        overrides = combine_overrides(options.overrides, [Override(macro, "1")])
        variant = " ".join(filter(None, (job.variant, macro)))
        yield replace(job, options=replace(options, overrides=overrides), variant=variant)


def _with_other_mains(mains: Sequence[tuple[str, Sequence[tuple[str, bool]]]]) -> list[Skipped]:
    """The entries with an entry point that no entry, stage, variant or pass has compiled."""
    compiled = {place for _, places in mains for place, is_live in places if is_live}
    left: dict[str, set[str]] = {}
    for entry, places in mains:
        inactive = {place for place, _ in places} - compiled
        left[entry] = left.get(entry, inactive) & inactive
    reason = "another main is in an inactive branch; select it with -D or --vary"
    return [Skipped(entry, reason) for entry, places in left.items() if places]


def _lone_stages(results: Sequence[Result], failed: Set[str]) -> list[Job]:
    """The sound shaders that need a partner, and whose programs have no other stage."""
    stages: dict[str, set[str]] = {}
    for result in results:
        own = [result.stage, *(stage for stage, _ in result.stage_modules)]
        stages.setdefault(result.job.program[0], set()).update(own)
    needy = (result.job for result in results if result.needs_partner)
    return [job for job in needy if len(stages[job.program[0]]) == 1 and job.path not in failed]


def _link_shared(
    session: "Session", lone: Sequence[Job], sound: Sequence[Result], failed: Set[str]
) -> tuple[set[str], list[Diagnostic]]:
    """Links the pairs with a shared vertex shader. Returns their paths, and what does not fit."""
    shared = session.shared_vertices()
    vertices = (result.job for result in sound if result.stage == "vert")
    asked = {job.path: job for job in (*lone, *vertices) if not job.use}
    found = dict.fromkeys(pair for job in asked.values() for pair in shared.pairs_with(job))
    checked = {result.job.path for result in sound}
    pairs = [pair for pair in found if failed.isdisjoint(job.path for job in pair)]
    # A partner that has errors was found all the same.
    linked = {job.path for pair in found.keys() - pairs for job in pair}
    if not pairs:
        return linked, []
    from glslpack.validate.pairs import check_program

    shaders: dict[Job, Shader] = {}
    for is_checked in (True, False):
        jobs = [
            *dict.fromkeys(j for pair in pairs for j in pair if (j.path in checked) == is_checked)
        ]
        plain = [job.unoptimized for job in jobs]
        shaders.update(zip(jobs, session.compile(plain, validate=not is_checked)[0], strict=True))
    warnings: list[Diagnostic] = []
    for vertex, fragment in ((shaders[first], shaders[second]) for first, second in pairs):
        if not (vertex.can_be_validated and fragment.can_be_validated):
            continue
        if writes_inputs(vertex, fragment):
            linked |= {vertex.job.path, fragment.job.path}
            stages = [vertex.compiled, fragment.compiled]
            guesses = [_as_guess(fault, vertex.job) for _, fault in check_program(stages, BUILTIN)]
            warnings += fragment.heeded(guesses)
    return linked, warnings


def _as_guess(fault: Diagnostic, vertex: Job) -> Diagnostic:
    note = f"it has no vertex shader of its own, and is drawn with {vertex.name}"
    code = Code.GUESSED_LINK if fault.is_error else fault.code
    return replace(fault, severity="warning", code=code, notes=(*fault.notes, note))


def _unbundled(session: "Session", result: Result) -> list[Diagnostic]:
    """The warnings for whoever hands the entry, and not its bundle, to the compiler."""
    job, options = result.job, result.job.options
    if len(result.sources) > 1:
        return []
    source = session.resolver.read(job.path, job.name)
    if not (warnings := unbundled_warnings(source, dict(options.defines))):
        return []
    # Such a host writes the top of the shader itself.
    host = load_host(result.host, result.stage, options.hosts)
    if host.version or host.default_version or host.prefix:
        return []
    return job.heeded(warnings, [source])


def _fetched(session: "Session", result: Result) -> list[Diagnostic]:
    """The warning for an entry that has to be bundled, but that its host is told to fetch."""
    job = result.job
    if not (job.use and job.use.is_fetched) or job.path in job.use.built or len(result.sources) < 2:
        return []
    source = session.resolver.read(job.path, job.name)
    return job.heeded(unresolved_include(source, job.use.reason), [source])


def _passed_over(
    session: "Session", chunks: Sequence[Entry], results: Sequence[Result]
) -> Iterator[tuple[str, str]]:
    """The name of each chunk that is not to be checked, with the reason."""
    if not chunks:
        return
    from glslpack.project.snippets import why_unchecked

    is_copied = functools.cache(functools.partial(is_library, [r.job.path for r in results]))
    for chunk in chunks:
        if library := next(filter(is_copied, folders_of(chunk)), None):
            yield (
                chunk.name,
                f"it is an unused part of the library {session.settings.display(library)}",
            )
        elif reason := why_unchecked(chunk.path, session.resolver):
            yield chunk.name, reason
