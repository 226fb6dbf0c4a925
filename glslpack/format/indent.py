"""The indentation setting, which comes from .editorconfig."""

import os
from typing import NamedTuple

from glslpack.diagnostics import Code, failure

_SIZES = {str(size): size for size in range(1, 17)}


class Indent(NamedTuple):
    """The text of one level of indentation, and the distance between tab stops."""

    unit: str = "    "
    tab_width: int = 4

    def width(self, text: str) -> int:
        """The number of columns that the start of a line takes."""
        return len(text.expandtabs(self.tab_width))


DEFAULT_INDENT = Indent()


def indent_for(path: str) -> Indent:
    """The indent that .editorconfig gives a file. Raises GlslpackError if it cannot be read."""
    import editorconfig

    try:
        settings = editorconfig.get_properties(os.path.abspath(path))
    except (editorconfig.EditorConfigError, OSError, UnicodeError) as error:
        message = f"cannot read the .editorconfig for {path}: {' '.join(str(error).split())}"
        raise failure(Code.BAD_CONFIG, message, "correct it, and save it as UTF-8") from None
    size = _SIZES.get(settings.get("indent_size", ""), len(DEFAULT_INDENT.unit))
    tab_width = _SIZES.get(settings.get("tab_width", ""), DEFAULT_INDENT.tab_width)
    return Indent("\t" if settings.get("indent_style") == "tab" else " " * size, tab_width)
