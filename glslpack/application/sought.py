"""The texts that the application looks for in its shaders, which a formatter must not change."""

import re
from collections.abc import Iterator

from glslpack.application.standard_library import Invocation
from glslpack.application.terms import PATTERN
from glslpack.application.values import Record, Value, records_in, texts_in

_TEXT_SEARCHES = frozenset(
    """replace replaceAll split includes indexOf lastIndexOf startsWith endsWith rsplit partition
    rpartition find rfind index count startswith endswith""".split()
)
_PATTERN_SEARCHES = frozenset("search match matchAll test exec sub subn findall finditer".split())
# A class, an escape such as `\w`, whatever may be left out or repeated, and the other operators.
_NOT_PLAIN = re.compile(
    r"\\(?P<escaped>\W)(?![?*{])"
    r"|(?:\[(?:\\.|[^\]\\])*+\]?|\\.|.(?=[?*{]))(?:\{[\d,]*\})?|[.^$|()?*+]"
)


def sought_texts(owner: Value, call: Invocation) -> Iterator[tuple[str, str]]:
    """Yields a file's path and a text, for each text that a call searches that file's GLSL for."""
    if call.name not in _TEXT_SEARCHES and call.name not in _PATTERN_SEARCHES:
        return
    first = call.argument(0)
    # In `re.sub(pattern, new, text)` and `pattern.test(text)`, the text is an argument.
    within = [*texts_in(owner)] or [text for value in call.values for text in texts_in(value)]
    patterns = [p for value in (owner, first) for r in records_in(value) for p in _source_of(r)]
    texts = [text.known for text in texts_in(first) if text.known and not patterns]
    if call.name in _PATTERN_SEARCHES:
        patterns, texts = patterns + texts, []
    texts += (part for pattern in patterns for part in _plain_parts(pattern))
    for path in {literal.file.path for text in within for literal in text.literals}:
        # To keep a text of only white space and punctuation would keep every line.
        yield from ((path, text) for text in texts if re.search(r"\w", text))


def _source_of(record: Record) -> list[str]:
    source = record.fields.get("source") if PATTERN in record.fields else None
    return [text.known for text in texts_in(source) if text.known]


def _plain_parts(pattern: str) -> list[str]:
    """The literal runs of a regular expression. It is not run, since it may never finish."""
    return _NOT_PLAIN.sub(lambda match: match["escaped"] or "\0", pattern).split("\0")
