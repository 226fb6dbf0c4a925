"""Finds the shader files whose text the application changes before a host gets it."""

from collections.abc import Iterable, Iterator

from glslpack.application.handovers import Handover, Rules, slots_of
from glslpack.application.trace import Trace
from glslpack.application.use import Use
from glslpack.application.values import (
    FileLiteral,
    Site,
    Value,
    has_entry_point,
    literals_in,
    records_in,
)
from glslpack.source.files import Source


def edited_files(trace: Trace, rules: Rules, given: Iterable[Handover]) -> dict[str, Use]:
    """Returns a use for each such file, by real path, with its host and one edit's place."""
    hosted = {
        file.path: Use((), (), host=handover.host, reason=handover.reason)
        for handover in given
        for _, value in (handover.stages if handover.host else ())
        for file in _files_in(value)
    }
    return {
        file.path: hosted.get(file.path, Use((), ()))._replace(unknown_edit=site.place)
        for file, site in (*_by_libraries(trace, rules), *_by_own_code(trace))
    }


def _by_own_code(trace: Trace) -> Iterator[tuple[Source, Site]]:
    for text in trace.texts:
        for file in _files_in(text):
            if text.site and (text.known or "").strip() != file.text.strip():
                yield file, text.site


def _by_libraries(trace: Trace, rules: Rules) -> Iterator[tuple[Source, Site]]:
    """Yields the files that pass through a library on their way to a host, or that a host wraps."""
    for call, rule in ((c, rule) for c in trace.calls for _, rule in rules if rule.is_for(c.name)):
        for value in map(slots_of(call), (*rule.stages.values(), rule.source)):
            if rule.takes_chunks and not has_entry_point(value):
                yield from ((file, call.site) for file in _files_in(value))
            for edit in (result.made_by for result in records_in(value) if result.made_by):
                given = edit.arguments.fields.values()
                yield from ((file, edit.site) for value in given for file in _files_in(value))


def _files_in(value: Value) -> Iterator[Source]:
    return (literal.file for literal in literals_in(value) if isinstance(literal, FileLiteral))
