"""Turns a trace into plain records: embedded sources, and the uses of strings and of files."""

import functools
from collections.abc import Collection, Container, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from glslpack.application.bindings import BindingFinder
from glslpack.application.drafts import Draft, Drafter
from glslpack.application.edited_files import edited_files
from glslpack.application.gaps import fill_gaps
from glslpack.application.handovers import handovers
from glslpack.application.loading import TextLoader
from glslpack.application.patches import unmatched_patches
from glslpack.application.recognition import may_hold_glsl
from glslpack.application.sources import embedded_sources, syntax_error
from glslpack.application.terms import Template
from glslpack.application.trace import Trace
from glslpack.application.use import Use
from glslpack.application.use_maker import Stage, UseMaker, distinct, packages_of, with_kept_names
from glslpack.diagnostics import Diagnostic
from glslpack.hosts.tables import UserHosts, all_uses, load_input_rules
from glslpack.source.embedded import EmbeddedSource, StringLiteral
from glslpack.source.files import Source
from glslpack.source.top_level import declared_in
from glslpack.syntax.tokens import names_in


class Findings(NamedTuple):
    """The shaders, chunks and uses that were found in some of the application's files."""

    uses: Sequence[Use] = ()
    sources: Mapping[str, EmbeddedSource] = {}
    """The shaders and the chunks in strings, by their paths."""
    chunks: Sequence[str] = ()
    """The paths of the strings of GLSL that are part of no shader."""
    unread: Mapping[str, str] = {}
    """Why a file that may hold GLSL was not read in full, by its real path."""
    files: Sequence[str] = ()
    """The real paths of all the code files that were read."""
    uses_libraries: bool = False
    """Whether those files import a package, or give GLSL to a function that is not their own."""
    warnings: Sequence[Diagnostic] = ()
    """The warnings about the code itself, such as patches that match nothing."""
    edited: Mapping[str, Use] = {}
    """For each shader file whose text the code edits, a use with that place and the host."""
    loaded: Sequence[str] = ()
    """The real paths of the shader files that the code loads."""
    registry: Use = Use((), (), open_chunks=())
    """A use without stages, with the chunks and macros that the code sets for any shader."""
    templates: Mapping[StringLiteral, Template] = {}
    """The string literals that are part of some source, each with its template."""
    sought: Mapping[str, Collection[str]] = {}
    """The texts that the code looks for in GLSL, by the real path of the file that holds it."""

    def context_of(self, path: str) -> Use | None:
        """Returns what is known of a shader file that is in none of the `uses`, if anything."""
        context = self.registry
        if edit := self.edited.get(path):
            return edit._replace(chunks=context.chunks, open_chunks=context.open_chunks)
        is_told = context.open_macros or (context.open_chunks and path in self.loaded)
        return context if is_told else None

    @property
    def spliced_files(self) -> set[str]:
        """The files whose text is part of a string, or is put above a shader."""
        headers = ({*use.files} - {*dict(use.stages).values()} for use in self.uses if use.headers)
        return {file.path for s in self.sources.values() for file in s.files}.union(*headers)


def findings(
    trace: Trace, hosts: UserHosts, loader: TextLoader, entry_points: frozenset[str]
) -> Findings:
    rules = all_uses(hosts)
    given = list(handovers(trace, rules, loader))
    drafter = Drafter(trace, given, entry_points)
    programs = drafter.programs()
    chunks, shaders = drafter.chunks(programs), [d for p in programs for d in p.stages]
    registered = _registered(drafter, trace.modules) if loader.paths else {}
    included = {draft.main_literal for draft in registered.values()}
    chunks = [chunk for chunk in chunks if chunk.main_literal not in included]
    filled = {
        draft: tuple(map(fill_gaps, draft.prefixes or draft.texts))
        for draft in (*shaders, *chunks, *registered.values())
    }
    strings = embedded_sources(
        {d: t for d, t in filled.items() if not d.is_file}, trace, drafter.parts
    )

    def source(draft: Draft) -> Source:
        return strings.get(draft) or draft.main_literal.file

    bindings = BindingFinder(trace, functools.partial(load_input_rules, user_tables=hosts), loader)
    maker = UseMaker(trace, bindings, {name: source(d).path for name, d in registered.items()})
    spare = {top.name for chunk in chunks for top in declared_in(strings[chunk])}
    uses: list[Use] = []
    for program in programs:
        stages = [Stage(draft, source(draft), filled[draft]) for draft in program.stages]
        # Code that was not followed may prepend a spare chunk, and so declare these names.
        named = spare & names_in(" ".join(stage.source.text for stage in stages)) if spare else ()
        uses += (
            use if use.is_complete else use._replace(open_macros=tuple(sorted(named)))
            for use in maker.uses(program, stages)
        )
    return Findings(
        with_kept_names(distinct(uses)),
        {source.path: source for source in strings.values()},
        [strings[chunk].path for chunk in chunks if not strings[chunk].doubt],
        dict(_unread(trace)),
        list(trace.modules),
        bool(trace.calls) or any(map(packages_of, trace.modules.values())),
        list(unmatched_patches(trace, rules, loader)),
        edited_files(trace, rules, given),
        loader.paths,
        maker.registry,
        _templates(trace, strings.values()),
        trace.sought,
    )


def _templates(trace: Trace, sources: Iterable[EmbeddedSource]) -> dict[StringLiteral, Template]:
    readings = (reading for source in sources for reading in (source, *source.other_readings))
    used = {region.literal for reading in readings for region in reading.regions}
    written = (pair for module in trace.modules.values() for pair in module.glsl.items())
    return {literal: template for literal, template in written if literal in used}


def _registered(drafter: Drafter, paths: Container[str]) -> dict[str, Draft]:
    """The chunks that the application registers with its host, by name."""
    texts = drafter.chunks_for(None).items()
    known = ((name, text) for name, text in texts if text.literals and not fill_gaps(text).unknown)
    drafts = ((name, Draft(text.literals[0], [text])) for name, text in known)
    # The rest are edited files or a host's own chunks, which have no place in the user's code.
    return {
        name: draft
        for name, draft in drafts
        if (draft.is_file and len(draft.texts[0].pieces) == 1) or draft.held_by[0].path in paths
    }


def _unread(trace: Trace) -> Iterator[tuple[str, str]]:
    """Yields each file that may hold GLSL and was not read in full, with the reason."""
    yield from trace.unfinished.items()
    for path, module in trace.modules.items():
        if module.broken_at is not None and may_hold_glsl(module.file.text[module.trusted_until :]):
            yield path, syntax_error(module.file, module.broken_at)
