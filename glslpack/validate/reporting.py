"""Turns faults into diagnostics, placed in the user's files."""

from collections.abc import Iterable

from glslpack.diagnostics import Diagnostic, Fix, Related, Span
from glslpack.link.bundle import Bundle
from glslpack.source.files import Inclusion, written_fix
from glslpack.syntax.faults import Fault, Location

MAX_CANDIDATES = 12
WHOLE_SHADER = Location(0)
"""The place of a fault that belongs to no line. It is shown at the start of the entry."""


def as_diagnostic(fault: Fault[Location], bundle: Bundle) -> Diagnostic:
    """The diagnostic for a fault in the bundle's unit."""
    inclusion, where = _origin(fault.at, bundle)
    places = ((name, span_of(at, bundle)) for name, at in fault.candidates[:MAX_CANDIDATES])
    return inclusion.diagnostic(
        where,
        fault.code,
        fault.message,
        severity=fault.severity,
        help=fault.help or None,
        symbol=fault.symbol,
        notes=(
            *(f"candidate: {name}, at {at.file}:{at.line}" for name, at in places),
            *fault.notes,
        ),
        related=tuple(Related(label, span_of(at, bundle)) for label, at in fault.related),
        fix=_fix(fault, bundle),
    )


def span_of(at: Location, bundle: Bundle) -> Span:
    """Where a place is in the user's files."""
    inclusion, where = _origin(at, bundle)
    span = where if isinstance(where, Span) else Span(inclusion.source.name, where, 1, where + 1, 1)
    return inclusion.source.written(span)[1]


def injection_help(path: str, setting: str) -> str:
    """Help that shows a line of config, for something that the application adds to an entry."""
    return f'if your own code injects it, add to glslpack.toml:\n  [files."{path}"]\n  {setting}'


def defines_setting(macros: Iterable[str], value: str = "VALUE") -> str:
    """The line of config that gives each of the macros a value."""
    pairs = ", ".join(f'{name} = "{value}"' for name in macros)
    return f"defines = {{ {pairs} }}"


def _origin(at: Location, bundle: Bundle) -> tuple[Inclusion, Span | int]:
    """The file of a place, with its span in that file or, if no span is known, its line."""
    if at.extent is None:
        return (bundle.entry, 1) if at == WHOLE_SHADER else bundle.origin(at.line)
    if at.item:
        return bundle.locate(at.item, at.extent)
    part, _ = bundle.part_on(at.line)
    return part.inclusion, part.span(at.extent)


def _fix(fault: Fault[Location], bundle: Bundle) -> Fix | None:
    """The fault's edit, unless the code that it changes came from a macro."""
    if not (fault.edit and fault.at.item):
        return None
    title, (start, end), text = fault.edit
    # An insertion is placed by the character before it.
    anchor = (start - 1, end) if start == end else (start, end)
    inclusion, span = bundle.locate(fault.at.item, anchor)
    written = inclusion.source.lines[span.line - 1][span.column - 1 : span.end_column - 1]
    if span.end_line != span.line or written != fault.at.item.declaration.text[slice(*anchor)]:
        return None
    span = span._replace(column=span.end_column) if start == end else span
    return written_fix(inclusion.source, Fix(title, span, text))
