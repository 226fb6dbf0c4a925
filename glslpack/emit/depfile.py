"""A dependency file in the syntax that both Make and Ninja read."""

import re
from collections.abc import Mapping, Sequence

from glslpack.diagnostics import Code, GlslpackError, failure

Rules = Mapping[str, Sequence[str]]
"""The sources of each output."""

# Each of these lacks an escape in Make or in Ninja. To Make, ";" starts a recipe, "[1]" is a
# glob, "~" a home folder, "a(b)" a member of an archive, and ".PHONY" and its like are commands.
_INEXPRESSIBLE = re.compile(r"""[\x00-\x1f\x7f;=%|*?<>^`\\'"&]|\[.*]|^~|[ :)]$|^\.[A-Z_]+$""")


def depfile(rules: Rules) -> str:
    """A depfile's text. Raises GlslpackError for a path it cannot express."""
    lines = []
    sources: dict[str, None] = {}
    for output, needed in rules.items():
        escaped = [_escape(path) for path in needed]
        lines.append(" \\\n  ".join([f"{_escape(output)}:", *escaped]))
        sources |= dict.fromkeys(escaped)
    # With an empty rule, a chunk that was deleted causes a rebuild and not an error.
    return "\n".join([*lines, *(f"{path}:" for path in sources)]) + "\n"


def read_depfile(text: str) -> Rules | None:
    """Parses a depfile. Returns None unless the text is empty or `depfile` wrote it."""
    lines = re.sub(r"\\([ #:])", r"\1", text).replace("$$", "$")
    split = (rule.split(" \\\n  ") for rule in re.split(r"(?<!\\)\n", lines))
    rules = {output.removesuffix(":"): sources for output, *sources in split if sources}
    try:
        return rules if not text or depfile(rules) == text else None
    except GlslpackError:
        return None


def _escape(path: str) -> str:
    if letter := _INEXPRESSIBLE.search(path):
        message = f"a depfile cannot name {path}, because of the {letter[0]!r}"
        raise failure(Code.USAGE, message, "rename it, or build without --depfile")
    return re.sub(r"[ #:]", r"\\\g<0>", path).replace("$", "$$")
