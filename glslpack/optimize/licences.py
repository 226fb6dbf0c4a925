"""The comments that optimising never removes."""

import re

from glslpack.syntax.tokens import COMMENT

# Line comments on adjacent lines are one notice.
_PARAGRAPH = re.compile(rf"//[^\n]*(?:\n[ \t]*//[^\n]*)+|{COMMENT.pattern}", re.DOTALL)


def licences(text: str) -> list[str]:
    if "/*!" not in text and "@" not in text:
        return []
    comments = _PARAGRAPH.findall(text)
    return [c for c in comments if c.startswith("/*!") or "@license" in c or "@preserve" in c]
