"""The built-in validator: the checker's faults, placed in the user's files."""

import bisect
from typing import TYPE_CHECKING

from glslpack.diagnostics import Code, Diagnostic, Fix, Related, Span
from glslpack.link.bundle import Bundle
from glslpack.source.files import Inclusion
from glslpack.validate.messages import MAX_CANDIDATES
from glslpack.validate.places import Located, Place, place_in
from glslpack.validate.rules.context import RuleContext
from glslpack.validate.targets import WEBGL_EXTENSIONS, webgl_has

if TYPE_CHECKING:
    from glslpack.semantics.checker import Fault, Location


def run_checker(context: RuleContext) -> list[Located]:
    """What the checker finds in a WebGL shader."""
    # Imported late: with glslang, a sound shader needs neither the checker nor the parser.
    from glslpack.semantics import checker

    bundle = context.bundle
    available = (e for e in WEBGL_EXTENSIONS if webgl_has(e, context.target, bundle.version))
    try:
        faults = checker.check(
            bundle.unit, [p.piece for p in bundle.parts], frozenset(available), context.target
        )
        return [_located(each, bundle) for each in faults]
    except Exception as error:  # The source can be anything, and no input may end in a traceback.
        own_fault = Diagnostic(
            "error",
            Code.VALIDATOR_FAILED,
            "checking this shader failed; the fault is glslpack's, not the shader's",
            bundle.entry.source.name,
            notes=(f"{type(error).__name__}: {error}",),
            help="--no-validate builds it unchecked; please report the shader",
        )
        return [Located(own_fault, None)]


def _located(fault: "Fault", bundle: Bundle) -> Located:
    at, earlier = fault.at, fault.earlier
    inclusion, span = _origin(at, bundle)
    candidates = [f"candidate: {each}, at {_line(of, bundle)}" for each, of in fault.candidates]
    diagnostic = inclusion.diagnostic(
        span,
        fault.code,
        fault.message,
        severity=fault.severity,
        help=fault.help or None,
        symbol=fault.symbol,
        notes=(*candidates[:MAX_CANDIDATES], *fault.notes),
        related=(Related("first defined", _origin(earlier, bundle)[1]),) if earlier else (),
        fix=_fix(fault, bundle),
    )
    place = place_in(at.item, at.extent, bundle) if at.item else Place(bundle, at.line)
    return Located(diagnostic, place)


def _origin(at: "Location", bundle: Bundle) -> tuple[Inclusion, Span]:
    if at.item:
        return bundle.locate(at.item, at.extent)
    part = bundle.parts[max(bisect.bisect_right(bundle.first_lines, at.line) - 1, 0)]
    return part.inclusion, part.span(at.extent)


def _line(at: "Location", bundle: Bundle) -> str:
    span = _origin(at, bundle)[1]
    return f"{span.file}:{span.line}"


def _fix(fault: "Fault", bundle: Bundle) -> Fix | None:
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
    return Fix(title, span._replace(column=span.end_column) if start == end else span, text)
