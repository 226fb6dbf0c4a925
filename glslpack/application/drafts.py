"""Decides which strings are shaders, which of them are one program, and which are chunks."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from glslpack.application import strings
from glslpack.application.gaps import fill_gaps
from glslpack.application.handovers import Handover
from glslpack.application.readings import MAX_READINGS, first_reading, readings
from glslpack.application.recognition import is_chunk, is_glsl, starts_as_glsl
from glslpack.application.trace import Trace
from glslpack.application.values import (
    FileLiteral,
    GlslLiteral,
    HostLiteral,
    Text,
    Value,
    literals_in,
    texts_in,
)
from glslpack.hosts import stage_macros
from glslpack.semantics.stage_words import stage_of_words, stage_words
from glslpack.semantics.stages import stage_of_code
from glslpack.source.embedded import Region
from glslpack.source.files import Source
from glslpack.syntax.cached import cached_property
from glslpack.syntax.tokens import blank_comments, names_in

_INCLUDE = r"""(?m)^[ \t]*#[ \t]*include[ \t]*[{}]({})[">]"""
_DEFINE = re.compile(r"(?m)^[ \t]*#[ \t]*define\b.*")
MAX_CHARACTERS_OF_CHOICES = 4 * 2**20
_MAX_INCLUDE_DEPTH = 4


@dataclass(eq=False)
class Draft:
    """A shader or a chunk that has been found, before it gets a name and becomes a source."""

    main_literal: GlslLiteral
    """The literal that holds its entry point or, without one, most of its text."""
    texts: list[Text]
    """Its text in each reading of its program. See `readings`."""
    stage: str = ""
    is_sampled: bool = False
    """Whether most of its readings were left out, because there are too many."""
    loaded_by: Source | None = None
    """For a shader file that the code edits, the file in which it is used."""

    @cached_property
    def prefixes(self) -> list[Text] | None:
        """For a shader file that the code only prepends to, the text before it in each reading."""
        texts = [_prefix(self.main_literal, text) for text in self.texts]
        return [text for text in texts if text] if all(texts) else None

    @property
    def is_file(self) -> bool:
        """Whether it is a shader file whose own text reaches the host unchanged."""
        return self.prefixes is not None

    @property
    def held_by(self) -> tuple[Source, tuple[str, ...]]:
        """The file and the names of the variable that holds it, from which it gets its name."""
        if self.is_file or self.loaded_by:
            stem = os.path.basename(self.main_literal.file.path).partition(".")[0]
            return self.loaded_by or self.main_literal.file, (stem,)
        text: Text | None = self.texts[0]
        while text and not text.name:
            text = next(
                (part for part in text.operands if self.main_literal in part.literals), None
            )
        return (
            text.name if text and text.name else (self.main_literal.file, self.main_literal.names)
        )

    @property
    def is_known(self) -> bool:
        return any(text.known is not None for text in self.texts)


class DraftProgram(NamedTuple):
    """The drafts that are linked together, and the call or the object that takes them."""

    stages: Sequence[Draft]
    handover: Handover | None = None

    @property
    def literals(self) -> set[GlslLiteral]:
        """The GLSL literals of its stages, under any outcome of the code's conditions."""
        given = (value for _, value in self.handover.stages) if self.handover else ()
        return _literals([*given, *(text for draft in self.stages for text in draft.texts)])


class Drafter:
    """Sorts the strings of one trace into programs and chunks."""

    def __init__(
        self, trace: Trace, given: Iterable[Handover], entry_points: frozenset[str]
    ) -> None:
        self._trace, self._given, self._entry_points = trace, list(given), entry_points
        self.parts = {search.text for search in trace.replacements}
        """The strings that the code edits, adds to, or only looks for."""
        self._outermost: list[Text] = []
        self._characters_read = 0
        for text in reversed(trace.texts):
            self._classify(text)

    def _classify(self, text: Text) -> None:
        """Adds a string to `_outermost` if it is GLSL and no part, and its operands to `parts`.

        Strings must come latest first, so that each is seen before those that it was made from.
        """
        if text not in self.parts:
            is_opted_out = any(literal.is_marked is False for literal in text.literals)
            is_whole = any(literal.has_entry_point for literal in text.literals)
            # A chunk is checked alone where nothing is known of the text around it.
            is_hidden = not is_whole and text.has_gap
            if not is_opted_out and (is_hidden or not self._stands_alone(first_reading(text))):
                return
            self._outermost += [] if is_opted_out else [text]
        pending = list(text.operands)
        while pending:
            if (operand := pending.pop()) not in self.parts:
                self.parts.add(operand)
                pending += operand.operands

    def _stands_alone(self, text: Text) -> bool:
        """Whether a string is GLSL, and not a message that quotes some."""
        first = next((p for p in text.pieces if isinstance(p, Region) and p.text.strip()), None)
        is_own = first and isinstance(first.literal, GlslLiteral)
        return bool(is_own or starts_as_glsl(_gaps_blanked(text))) and self._is_glsl(text)

    def _is_glsl(self, text: Text) -> bool:
        marks = {literal.is_marked for literal in text.literals}
        if False in marks:
            return False
        return True in marks or is_glsl(_gaps_blanked(text), self._entry_points)

    def programs(self) -> list[DraftProgram]:
        """Returns the programs passed to hosts, then to other code, then those passed nowhere."""
        hosted = [(handover.stages, handover) for handover in self._given if handover.host]
        held = [
            ([stage for stage in handover.stages if self._is_whole(stage[1])], handover)
            for handover in self._given
            if not handover.host
        ]
        loose = [([(None, text)], None) for text in reversed(self._outermost)]
        programs: list[DraftProgram] = []
        for given in (hosted, held, loose):
            taken = {literal for program in programs for literal in program.literals}
            new = [
                program
                for stages, handover in given
                if not taken.issuperset(_literals(value for _, value in stages))
                for program in self._programs(stages, handover)
                if given is hosted or _is_informative(program)
            ]
            programs += _paired_by_name(_best_known(new)) if given is loose else _best_known(new)
        return programs

    def chunks(self, programs: Iterable[DraftProgram]) -> list[Draft]:
        """The strings of GLSL that are in none of these programs."""
        used = {literal for program in programs for literal in program.literals}
        chunks = {}
        for text in reversed(self._outermost):
            is_marked = any(part.is_marked for part in text.literals)
            is_sure = is_chunk(text.known or "", is_marked=is_marked)
            main_literal = _longest(text)
            is_written = not isinstance(main_literal, FileLiteral | HostLiteral)
            if text.known and is_sure and is_written and not used.issuperset(text.literals):
                chunks[main_literal] = Draft(main_literal, [text])
        return list(chunks.values())

    def _is_whole(self, value: Value) -> bool:
        return self.parts.isdisjoint(texts_in(value))

    def _programs(
        self, stages: Sequence[tuple[str | None, Value]], handover: Handover | None
    ) -> Iterator[DraftProgram]:
        """Yields a program for each combination of main literals that the stages' values allow."""
        values = [self._with_chunks(value) for _, value in stages]
        is_hosted = bool(handover and handover.host)
        by_literals: dict[tuple[GlslLiteral | None, ...], list[tuple[Text | None, ...]]] = {}
        is_sampled = self._characters_read > MAX_CHARACTERS_OF_CHOICES
        decisions = handover.decisions if handover else {}
        ways = readings(values, decisions, 2 if is_sampled else MAX_READINGS)
        for index, reading in enumerate(ways):
            self._characters_read += sum(text.size for text in reading if text and index)
            main_literals = tuple(self._main_literal(text, is_hosted=is_hosted) for text in reading)
            by_literals.setdefault(main_literals, []).append(reading)
        for main_literals, found in by_literals.items():
            texts = [[text for text in column if text] for column in zip(*found, strict=True)]
            rows = zip(main_literals, texts, stages, strict=True)
            made = (
                _staged(Draft(main_literal, texts, is_sampled=is_sampled and len(found) > 1), stage)
                for main_literal, texts, (stage, _) in rows
                if main_literal
            )
            drafts = [draft for draft in made if _can_be_checked(draft, handover)]
            if len({draft.stage for draft in drafts}) < len(drafts):
                yield from (DraftProgram([draft], handover) for draft in drafts)
            elif drafts:
                yield DraftProgram(drafts, handover)

    def _main_literal(self, text: Text | None, *, is_hosted: bool) -> GlslLiteral | None:
        """Returns a shader's `main_literal`; None if the text is no shader and goes to no host."""
        is_shader = self._is_glsl if is_hosted else self._stands_alone
        if not (text and text.literals and is_shader(text)):
            return None
        main_literals = [literal for literal in text.literals if literal.has_entry_point]
        # A host's shader comes before its patches, and a wrapping string before the file in it.
        main_literals.sort(
            key=lambda main_literal: (
                not isinstance(main_literal, HostLiteral),
                isinstance(main_literal, FileLiteral),
            )
        )
        may_lack_one = is_hosted and strings.GAP not in strings.characters(text.pieces)
        return main_literals[0] if main_literals else _longest(text) if may_lack_one else None

    def _with_chunks(self, value: Value, depth: int = 0) -> Value:
        """Returns the value with each include of a registered chunk replaced by that chunk."""
        text = next(texts_in(value), None) if self._trace.chunks else None
        if not (text and text.site and depth < _MAX_INCLUDE_DEPTH):
            return value
        site, chunks = text.site, self.chunks_for(text.site.file)
        # A file's bundle leaves `<name>` to the host, and its use names those chunks.
        is_file = text.holds(FileLiteral) and not depth
        pattern = _INCLUDE.format('"' if is_file else '"<', "|".join(map(re.escape, chunks)))
        if not any(re.search(pattern, strings.characters(t.pieces)) for t in texts_in(value)):
            return value

        def chunk(include: re.Match[str]) -> Text:
            return strings.as_text(self._with_chunks(chunks[include[1]], depth + 1), site)

        return strings.substitute(strings.as_text(value, site), pattern, chunk, site)

    def chunks_for(self, file: Source | None) -> dict[str, Text]:
        """Returns the registered chunks by name. Where files disagree, `file` gets its own."""
        chunks = {}
        for name, texts in self._trace.chunks.items():
            own = [text for text in texts if text.site and text.site.file is file]
            if own or len({text.known for text in texts}) == 1:
                chunks[name] = (own or texts)[-1]
        return chunks


def _gaps_blanked(text: Text) -> str:
    return strings.characters(text.pieces).replace(strings.GAP, " ")


def _literals(values: Iterable[Value]) -> set[GlslLiteral]:
    return {literal for value in values for literal in literals_in(value)}


def _prefix(main_literal: GlslLiteral, text: Text) -> Text | None:
    """Returns the text before a shader file's; None if the code does more to the file than trim."""
    own = [
        i for i, p in enumerate(text.pieces) if isinstance(p, Region) and p.literal is main_literal
    ]
    if not (own and isinstance(main_literal, FileLiteral)):
        return None
    is_whole = strings.characters(text.pieces[own[0] :]).strip() == main_literal.file.text.strip()
    return Text(text.pieces[: own[0]]) if is_whole else None


def _can_be_checked(draft: Draft, handover: Handover | None) -> bool:
    """False for a shader file that is better judged alone, since too little is known of its use."""
    if not isinstance(draft.main_literal, FileLiteral):
        return True
    file, texts = draft.main_literal.file, draft.prefixes or draft.texts
    if not handover or any(
        name in line.names for line in file.directives for name in stage_macros()
    ):
        return False
    filled = [fill_gaps(text) for text in texts]
    if any(text.lacks_code for text in filled):
        return False
    if draft.is_file:
        return len({_DEFINE.sub("", text.value).strip() for text in filled}) == 1
    draft.loaded_by = handover.site.file
    return bool(handover.host)


def _is_informative(program: DraftProgram) -> bool:
    """Whether a program that was not seen to reach a host says more than its strings do alone."""
    if any(isinstance(draft.main_literal, HostLiteral) for draft in program.stages):
        return False
    if not program.handover:
        return not program.stages[0].is_file
    # A lone shader is left to `_paired_by_name`, which may find its other stage.
    return len(program.stages) > 1 or bool(program.handover.defines or program.handover.call)


def _longest(text: Text) -> GlslLiteral:
    return max(text.literals, key=lambda literal: literal.extent[1] - literal.extent[0])


def _staged(draft: Draft, stated: str | None) -> Draft:
    """The draft with its stage: the one that its use gives, or that its names or its code show."""
    code = names_in(blank_comments(strings.characters(draft.texts[0].pieces)))
    file, names = draft.held_by
    nearest_first = [
        *reversed(names),
        *reversed(draft.main_literal.names),
        os.path.basename(file.path),
    ]
    named = (stage_of_words(stage_words(name), code) for name in nearest_first)
    draft.stage = stated or next(filter(None, named), None) or stage_of_code(code) or "frag"
    return draft


def _best_known(programs: Sequence[DraftProgram]) -> list[DraftProgram]:
    """Drops the programs that a helper made from unknown arguments, if it has known ones too."""
    known = {
        draft.main_literal for program in programs for draft in program.stages if draft.is_known
    }
    return [p for p in programs if all(d.is_known or d.main_literal not in known for d in p.stages)]


def _paired_by_name(programs: Sequence[DraftProgram]) -> Iterator[DraftProgram]:
    """Pairs lone shaders whose names differ only in the stage, such as `seaVert` and `seaFrag`."""
    groups: dict[object, dict[tuple[GlslLiteral, str | None], Draft]] = {}
    for (draft,) in (program.stages for program in programs):
        file, names = draft.held_by
        nearest_first = (file.path.rpartition(".")[0], *names)
        key = tuple(_without_stage(name, draft.stage).lower() for name in nearest_first)
        groups.setdefault(key, {})[draft.main_literal, draft.texts[0].known] = draft
    for drafts in (list(group.values()) for group in groups.values()):
        is_program = len({draft.stage for draft in drafts}) == len(drafts)
        has_choices = any(len(draft.texts) > 1 for draft in drafts)
        for stages in [drafts] if is_program and not has_choices else ([draft] for draft in drafts):
            yield DraftProgram(stages)


def _without_stage(name: str, stage: str) -> str:
    return next((word.pattern for word in stage_words(name) if word.stage == stage), name)
