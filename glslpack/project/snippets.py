"""Tells a file of helpers from a shader that has lost its entry point."""

import re
from collections.abc import Collection

from glslpack.diagnostics import close_match
from glslpack.semantics.stages import stage_of_code
from glslpack.syntax.tokens import blank_comments, names_in

# Code that is pasted into a shader leaves these to that shader.
_OF_WHOLE_SHADERS = frozenset({"version", "include", "precision"})
_PROCEDURE = re.compile(r"\bvoid\s++(?P<name>\w++)\s*+\((?P<takes_nothing>\s*+(?:void\s*+)?\))?")


def holds_only_helpers(text: str, entry_points: Collection[str]) -> bool:
    """Whether there is code, and no sign that it was meant to be a whole shader."""
    names = names_in(code := blank_comments(text))
    if not names or names & {*_OF_WHOLE_SHADERS, *entry_points} or stage_of_code(names):
        return False
    is_misspelt = any(
        match["takes_nothing"] or close_match(match["name"], entry_points)
        for match in _PROCEDURE.finditer(code)
    )
    is_commented_out = any(match["name"] in entry_points for match in _PROCEDURE.finditer(text))
    return not (is_misspelt or is_commented_out)
