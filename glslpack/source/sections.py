"""The sections of a file that its host cuts into several shaders."""

from dataclasses import dataclass

from glslpack.source.files import Source
from glslpack.syntax.cached import cached_property
from glslpack.syntax.outline import OutlinePiece, outline


@dataclass(frozen=True, eq=False)
class Section(Source):
    """Some lines of a file: a header for the host, and a body. `text` is the whole file's."""

    line: int = 1
    """The line on which the header starts."""
    header: str = ""
    body: str = ""
    stage: str | None = None
    """The stage of the shader in its body; None if the body is data, and no GLSL."""

    @property
    def body_line(self) -> int:
        return self.line + self.header.count("\n")

    @cached_property
    def pieces(self) -> tuple[OutlinePiece, ...]:
        return outline(self.body, self.body_line)
