"""Which warnings are silenced, and which count as errors."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from glslpack.diagnostics import Diagnostic
from glslpack.link.sources import Source


def apply_policy(
    diagnostics: Iterable[Diagnostic],
    ignore: Sequence[str],
    strict: bool,
    sources: Sequence[Source] = (),
) -> list[Diagnostic]:
    kept = (each for each in diagnostics if each.is_error or each.code not in ignore)
    return [replace(each, severity="error") if strict else each for each in kept]
