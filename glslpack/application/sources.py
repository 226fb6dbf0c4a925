"""Makes an `EmbeddedSource` of each draft, and gives it a name."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from glslpack.application.drafts import Draft
from glslpack.application.gaps import FilledText
from glslpack.application.trace import Trace
from glslpack.application.values import HostLiteral, Site, Text
from glslpack.semantics.snippets import is_template
from glslpack.source.embedded import EmbeddedSource
from glslpack.source.files import Source, source_from_text
from glslpack.syntax.tokens import blank_comments

_PLACEHOLDER = re.compile(r"%[A-Z_]{2,}%|\b__(?!LINE|FILE|VERSION)[A-Z_]+__\b")


def embedded_sources(
    filled: Mapping[Draft, Sequence[FilledText]], trace: Trace, parts: Iterable[Text]
) -> dict[Draft, EmbeddedSource]:
    """The source of each draft, from its readings. `parts` are the strings that the code edits."""
    names, edited = _names(filled), _edited(trace, parts)
    return {d: _source(d, names[d], texts, trace, edited) for d, texts in filled.items()}


def _identity(texts: Iterable[FilledText]) -> tuple[object, ...]:
    """Returns a key that is equal for drafts with the same text from the same places."""
    places = (tuple((r.text, r.file.path, r.origin) for r in text.regions) for text in texts)
    every = tuple(places)
    return every[:1] if len(set(every)) == 1 else every


def _names(filled: Mapping[Draft, Sequence[FilledText]]) -> dict[Draft, str]:
    """Gives each draft the name after its `#`: the shortest unique one, or else a numbered one."""
    same: dict[tuple[object, ...], list[Draft]] = {}
    for draft in sorted(
        filled, key=lambda draft: (draft.main_literal.file.path, draft.main_literal.extent)
    ):
        same.setdefault((draft.stage, *_identity(filled[draft])), []).append(draft)
    choices = [(drafts, list(_possible_names(drafts[0]))) for drafts in same.values()]
    wanted = Counter(name for _, possible in choices for name in {*possible})
    names: dict[Draft, str] = {}
    given = Counter[tuple[str, str]]()
    for drafts, possible in choices:
        file, name = next((name for name in possible if wanted[name] == 1), possible[0])
        given[file, name] += 1
        numbered = f"{name}-{given[file, name]}" if given[file, name] > 1 else name
        names |= dict.fromkeys(drafts, numbered)
    return names


def _possible_names(draft: Draft) -> Iterator[tuple[str, str]]:
    """Yields the path of the draft's file with each name that the draft could have, best first."""
    file, names = draft.held_by
    names = tuple(re.sub(r"[^\w$-]+", "_", name) for name in names) or (draft.stage or "chunk",)
    yield from ((file.path, ".".join(names[-count:])) for count in (1, 2, 3))
    if draft.stage:
        yield file.path, f"{names[-1]}.{draft.stage}"


def _edited(trace: Trace, parts: Iterable[Text]) -> set[Site | None]:
    """The expressions whose strings the code edits or adds to, or that give several strings."""
    texts: dict[Site | None, set[str | None]] = {}
    for text in trace.texts:
        texts.setdefault(text.site, set()).add(text.known)
    searched = {search.text.known for search in trace.replacements if search.text.known}
    return {*trace.irreplaceable, *(text.site for text in parts)} | {
        site
        for site, (text, *others) in texts.items()
        if others or not text or any(search in text for search in searched)
    }


def _source(
    draft: Draft, name: str, texts: Sequence[FilledText], trace: Trace, edited: set[Site | None]
) -> EmbeddedSource:
    file, site = draft.held_by[0], draft.texts[0].site
    readings = []
    for text in texts[: len(_identity(texts))]:
        value = text.value
        # Line ends are made uniform without moving any character.
        uniform = value.replace("\r\n", " \n").replace("\r", "\n").replace("\ufeff", " ")
        text_ended = source_from_text("", "", uniform).text
        code = blank_comments(value)
        is_filled_in = is_template(value, code) or bool(_PLACEHOLDER.search(code))
        doubt = text.unknown if text.lacks_code else _doubt(text, trace, is_filled_in)
        doubt = doubt or "there are too many choices to try them all" * draft.is_sampled
        readings.append(
            EmbeddedSource(
                f"{file.name}#{name}", f"{file.path}#{name}", text_ended,
                regions=text.regions, unknown=text.unknown, doubt=doubt,
            )
        )  # fmt: skip
    first, *others = readings
    start, end = draft.main_literal.extent
    is_own = (
        site
        and site.file is draft.main_literal.file
        and site.extent[0] <= start < end <= site.extent[1]
    )
    is_plain = is_own and site not in edited and not (others or first.unknown or first.doubt)
    is_plain = is_plain and not any(isinstance(r.literal, HostLiteral) for r in first.regions)
    is_plain = is_plain and any(t.site == site and t.known == first.value for t in trace.texts)
    return replace(first, other_readings=tuple(others), expression=site if is_plain else None)


def _doubt(text: FilledText, trace: Trace, is_filled_in: bool) -> str:
    """Returns why an error in this text may not be the user's; empty if there is no reason."""
    for region in text.regions:
        if reason := trace.unfinished.get(region.file.path):
            return reason
        module = trace.modules.get(region.file.path)
        if module and module.trusted_until is not None and region.origin[1] > module.trusted_until:
            return syntax_error(module.file, module.broken_at or 0)
    return "it is a template, which the code may fill in" * is_filled_in


def syntax_error(file: Source, offset: int) -> str:
    return f"the code at {Site(file, (offset, offset)).place} does not parse"
