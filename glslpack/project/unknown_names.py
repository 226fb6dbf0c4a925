"""Reports the overrides and `--keep` names that no shader has. Most are misspelt."""

from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING

from glslpack.diagnostics import Code, Diagnostic, close_match, has_errors
from glslpack.link.overrides import Override
from glslpack.options import Options
from glslpack.output.results import Result
from glslpack.validate.policy import apply_policy

if TYPE_CHECKING:
    from glslpack.pipeline import Shader

# After one of these errors, part of an entry has not been read.
_UNREAD = frozenset(
    {
        Code.MISSING_CHUNK,
        Code.OUTSIDE_PROJECT,
        Code.UNREADABLE,
        Code.NOT_UTF8,
        Code.LIMIT,
        Code.PREPROCESSOR,
    }
)


def unknown_keeps(options: Options, is_known: Callable[[str], bool]) -> list[Diagnostic]:
    """A warning for each name to keep that no entry has."""
    warnings = [
        Diagnostic(
            "warning",
            Code.UNKNOWN_KEEP,
            f"--keep {name} matches nothing: no entry of this build has that name",
            help="correct the name, or remove it",
            symbol=name,
        )
        for name in dict.fromkeys(options.keep)
        if not is_known(name)
    ]
    return list(apply_policy(warnings, options.ignore, options.strict, ()))


def unknown_overrides(
    overrides: Iterable[Override], results: Sequence["Result | Shader"]
) -> list[Diagnostic]:
    """An error for each override whose name cannot be set in any entry."""
    # An entry that could not be linked may know the name in a chunk that was not read.
    if not results or has_errors(d for r in results for d in r.diagnostics if d.code in _UNREAD):
        return []
    known = frozenset().union(*(result.settable for result in results))
    unknown = {override.name: override for override in overrides if override.name not in known}
    return [override.unknown(close_match(name, known)) for name, override in unknown.items()]
