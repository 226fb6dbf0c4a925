"""Turns a trace into plain records: embedded sources with their names, and their uses."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from glslpack.application import strings
from glslpack.application.drafts import Draft, Drafter, DraftProgram
from glslpack.application.gaps import FilledText, fill_gaps
from glslpack.application.handovers import Rules
from glslpack.application.recognition import may_hold_glsl, registers_chunks
from glslpack.application.terms import Module
from glslpack.application.trace import Trace
from glslpack.application.use import Use
from glslpack.application.values import Record, Site, Text, Value, leaves
from glslpack.semantics.snippets import is_template
from glslpack.source.embedded import UNKNOWN_NAME, EmbeddedSource
from glslpack.source.files import Source, source_from_text
from glslpack.source.graph import reachable
from glslpack.source.top_level import declared_in
from glslpack.syntax.scopes import declared_names
from glslpack.syntax.tokens import blank_comments, names_in

_MACRO_NAME = re.compile(r"[A-Za-z_]\w*(?:\([\w\s,]*\))?", re.ASCII)
_PACKAGE = re.compile(r"(?:^|/)((?:@[\w.-]+/)?\w[\w.-]*?)(?=[@/]|(?:\.module|\.min)*\.js$|$)")


class Findings(NamedTuple):
    """What some of the application's files hold."""

    uses: Sequence[Use] = ()
    sources: Mapping[str, EmbeddedSource] = {}
    """The shaders and the chunks, by their paths."""
    chunks: Sequence[str] = ()
    """The paths of the strings of GLSL that are part of no shader."""
    unread: Mapping[str, str] = {}
    """Why a file that may hold GLSL was not read in full, by its real path."""
    files: Sequence[str] = ()
    """The real paths of all the files that were read."""
    uses_libraries: bool = False
    """Whether those files import a package, or give GLSL to a function that is not their own."""


def findings(trace: Trace, rules: Rules, entry_points: frozenset[str]) -> Findings:
    drafter = Drafter(trace, rules, entry_points)
    programs = drafter.programs()
    chunks = drafter.chunks(programs)
    filled = {
        draft: tuple(map(fill_gaps, draft.texts))
        for draft in (*(draft for program in programs for draft in program.stages), *chunks)
    }
    names = _names(filled)
    edited = _edited(trace, drafter.parts)
    sources = {d: _source(d, names[d], texts, trace, edited) for d, texts in filled.items()}
    by_path = {source.path: source for source in sources.values()}
    uses = [_use(program, sources, filled, trace) for program in programs]
    # Unseen code may well add a chunk that is in no shader.
    spare = {name for chunk in chunks for name in _global_names(sources[chunk])}
    uses = [use if use.is_complete else _with_open_names(use, spare, by_path) for use in uses]
    return Findings(
        list(_distinct(uses)),
        by_path,
        [sources[chunk].path for chunk in chunks],
        dict(_unread(trace)),
        list(trace.modules),
        bool(trace.calls) or any(map(_packages, trace.modules.values())),
    )


def _global_names(chunk: Source) -> Iterator[str]:
    return (top.name for top in declared_in(chunk))


def _with_open_names(use: Use, names: set[str], sources: Mapping[str, Source]) -> Use:
    used = names_in(" ".join(sources[path].text for _, path in use.stages))
    return use._replace(open_macros=tuple(sorted(names & used)))


def _identity(texts: Iterable[FilledText]) -> tuple[object, ...]:
    """What two drafts share if they are one shader."""
    places = (tuple((r.text, r.file.path, r.origin) for r in text.regions) for text in texts)
    every = tuple(places)
    return every[:1] if len(set(every)) == 1 else every


def _names(filled: Mapping[Draft, Sequence[FilledText]]) -> dict[Draft, str]:
    """What follows the `#`: the nearest name that no other string in the file has, or a number."""
    same: dict[tuple[object, ...], list[Draft]] = {}
    for draft in sorted(filled, key=lambda draft: (draft.home.file.path, draft.home.extent)):
        same.setdefault((draft.stage, *_identity(filled[draft])), []).append(draft)
    choices = [(drafts, list(_spellings(drafts[0]))) for drafts in same.values()]
    wanted = Counter(spelling for _, spellings in choices for spelling in {*spellings})
    names: dict[Draft, str] = {}
    given = Counter[tuple[str, str]]()
    for drafts, spellings in choices:
        file, name = next((s for s in spellings if wanted[s] == 1), spellings[0])
        given[file, name] += 1
        numbered = f"{name}-{given[file, name]}" if given[file, name] > 1 else name
        names |= dict.fromkeys(drafts, numbered)
    return names


def _spellings(draft: Draft) -> Iterator[tuple[str, str]]:
    """The file with each name that a string could have in it, best first."""
    file, names = draft.written_as
    names = tuple(re.sub(r"[^\w$-]+", "_", name) for name in names) or (draft.stage or "chunk",)
    yield from ((file.path, ".".join(names[-count:])) for count in (1, 2, 3))
    if draft.stage:
        yield file.path, f"{names[-1]}.{draft.stage}"


def _edited(trace: Trace, parts: Iterable[Text]) -> set[Site | None]:
    """The expressions whose strings the code edits or adds to, or that give several strings."""
    texts: dict[Site | None, set[str | None]] = {}
    for text in trace.texts:
        texts.setdefault(text.site, set()).add(text.known)
    searched = {text.known for text in trace.searches if text.known}
    return {*trace.unsettled, *(text.site for text in parts)} | {
        site
        for site, (text, *others) in texts.items()
        if others or not text or any(search in text for search in searched)
    }


def _source(
    draft: Draft, name: str, texts: Sequence[FilledText], trace: Trace, edited: set[Site | None]
) -> EmbeddedSource:
    file, site = draft.written_as[0], draft.texts[0].site
    readings = []
    for text in texts[: len(_identity(texts))]:
        value = "".join(region.text for region in text.regions)
        # Each character keeps its offset.
        uniform = value.replace("\r\n", " \n").replace("\r", "\n").replace("\ufeff", " ")
        text_ended = source_from_text("", "", uniform).text
        is_filled_in = is_template(value, blank_comments(value))
        doubt = text.unknown if text.lacks_code else _doubt(text, trace, is_filled_in)
        readings.append(
            EmbeddedSource(
                f"{file.name}#{name}", f"{file.path}#{name}", text_ended,
                regions=text.regions, unknown=text.unknown, doubt=doubt,
            )
        )  # fmt: skip
    first, *others = readings
    start, end = draft.home.extent
    is_own = (
        site and site.file is draft.home.file and site.extent[0] <= start < end <= site.extent[1]
    )
    is_plain = is_own and site not in edited and not (others or first.unknown or first.doubt)
    is_plain = is_plain and any(t.site == site and t.known == first.value for t in trace.texts)
    return replace(first, alternatives=tuple(others), expression=site if is_plain else None)


def _doubt(text: FilledText, trace: Trace, is_filled_in: bool) -> str:
    for region in text.regions:
        if reason := trace.unfinished.get(region.file.path):
            return reason
        module = trace.modules.get(region.file.path)
        if module and module.sound_until is not None and region.origin[1] > module.sound_until:
            return _syntax_error(module.file, module.broken_at or 0)
    return "it is a template, which the code may fill in" * is_filled_in


def _syntax_error(file: Source, offset: int) -> str:
    return f"the code at {Site(file, (offset, offset)).place} does not parse"


def _unread(trace: Trace) -> Iterator[tuple[str, str]]:
    yield from trace.unfinished.items()
    for path, module in trace.modules.items():
        if module.broken_at is not None and may_hold_glsl(module.file.text[module.sound_until :]):
            yield path, _syntax_error(module.file, module.broken_at)


def _use(
    program: DraftProgram,
    sources: Mapping[Draft, EmbeddedSource],
    filled: Mapping[Draft, Sequence[FilledText]],
    trace: Trace,
) -> Use:
    drafts, handover = program
    texts = [text for draft in drafts for text in filled[draft]]
    paths = [region.file.path for text in texts for region in text.regions]
    paths += [draft.written_as[0].path for draft in drafts]
    paths = list(dict.fromkeys([*paths, *([handover.site.file.path] if handover else [])]))
    modules = [m for path in paths for m in (trace.modules.get(path), trace.pages.get(path)) if m]
    is_versioned = any(re.search("#version|precision", sources[draft].text) for draft in drafts)
    use = Use(
        tuple((draft.stage, sources[draft].path) for draft in drafts),
        tuple(paths),
        tuple(sorted(reachable(paths, lambda path: trace.imports.get(path, ())) - {*paths})),
        target="gl" if drafts[0].home.file.path.endswith(".py") and not is_versioned else "",
        packages=tuple(sorted(set().union(*map(_packages, modules)))),
        is_bundled=any(draft.home.is_bundled for draft in drafts),
    )
    if not handover:
        return use
    macros = dict(_macros(handover.defines, handover.site))
    use = use._replace(defines=tuple(macros.items()))
    if not handover.host:
        return use
    rule, code = handover.rule, blank_comments("".join(sources[draft].text for draft in drafts))
    undeclared = names_in(code) - declared_names(code) if handover.declared else ()
    is_listed = all(
        leaf is None or (isinstance(leaf, Record) and not leaf.is_open)
        for leaf in leaves(handover.defines)
    )
    key = re.escape(rule.defines.rpartition(".")[2])
    around = _code_around(paths, trace) if key else ""
    is_set_elsewhere = re.search(rf"\.{key}\b|\b{key}=\{{", around)
    has_unknown = any(text.has_unknown_macros for text in texts)
    return use._replace(
        host=handover.host,
        reason=f"{handover.site.place} gives it to {handover.call}",
        target=rule.target or use.target,
        declare="".join(
            f"{line}\n" for name, line in dict(handover.declared).items() if name in undeclared
        ),
        open_macros=tuple(sorted({*re.findall(rf"\.{key}(?:\.|\[\s*['\"])(\w+)", around)})),
        has_open_macros=bool(has_unknown or is_set_elsewhere or not is_listed),
        has_open_chunks=any(
            registers_chunks(module.file.text, trace.table_names)
            for module in trace.modules.values()
        ),
    )


def _packages(module: Module) -> set[str]:
    """The packages that a file may load, by name or by their address."""
    named = (name for name in module.imports if not name.startswith("."))
    return {package for name in (*named, *module.scripts) for package in _PACKAGE.findall(name)}


def _code_around(paths: Sequence[str], trace: Trace) -> str:
    """The text of these files and of their importers, where a use's settings may be changed."""
    stems = [os.path.basename(path).partition(".")[0] for path in paths]
    return "".join(
        module.file.text
        for path, module in trace.modules.items()
        if path in paths or any(stem in name for name in module.imports for stem in stems)
    )


def _macros(defines: Value, site: Site) -> Iterator[tuple[str, str]]:
    """The text of each macro that an object may define. One that is false is left undefined."""
    for record in (leaf for leaf in leaves(defines) if isinstance(leaf, Record)):
        for name, value in record.fields.items():
            options = [leaf for leaf in leaves(value) if leaf is not False and leaf is not None]
            if options and _MACRO_NAME.fullmatch(name):
                text = strings.as_text(options[0], site).known
                yield name, UNKNOWN_NAME if text is None or "\n" in text else text


def _distinct(uses: Sequence[Use]) -> Iterator[Use]:
    """The first of the uses that differ only in where they are."""
    seen: dict[Use, Use] = {}
    for use in uses:
        key = use._replace(files=(), reads=(), reason="", packages=())
        first = seen.setdefault(key, use)
        seen[key] = first._replace(files=tuple(dict.fromkeys([*first.files, *use.files])))
    return iter(seen.values())
