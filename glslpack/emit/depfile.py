"""A dependency file in the syntax that both Make and Ninja read."""

import re
from collections.abc import Iterable, Sequence

from glslpack.diagnostics import Code, failure

# Make or Ninja has no escape for each of these. To Make, ";" starts a recipe, "[1]" is a
# glob, "~" a home folder, "a(b)" a member of an archive, and ".PHONY" and its like are commands.
_INEXPRESSIBLE = re.compile(r"""[\x00-\x1f\x7f;=%|*?<>^`\\'"&]|\[.*]|^~|[ :)]$|^\.[A-Z_]+$""")


def depfile(rules: Iterable[tuple[str, Sequence[str]]]) -> str:
    """A depfile for (output, sources) pairs. Raises GlslpackError for a path it cannot express."""
    lines = []
    sources: dict[str, None] = {}
    for output, needed in rules:
        escaped = [_escape(path) for path in needed]
        lines.append(" \\\n  ".join([f"{_escape(output)}:", *escaped]))
        sources |= dict.fromkeys(escaped)
    # With an empty rule, a chunk that was deleted causes a rebuild and not an error.
    return "\n".join([*lines, *(f"{path}:" for path in sources)]) + "\n"


def _escape(path: str) -> str:
    if letter := _INEXPRESSIBLE.search(path):
        message = f"a depfile cannot name {path}, because of the {letter[0]!r}"
        raise failure(Code.USAGE, message, "rename it, or build without --depfile")
    return re.sub(r"[ #:]", r"\\\g<0>", path).replace("$", "$$")
