"""The formatter's one exception."""

from glslpack.diagnostics import Code, Diagnostic, GlslpackError


class FormatError(Exception):
    """Text that cannot be formatted: the line at fault, counted from 1, and the cause."""

    def __init__(self, line: int, cause: str) -> None:
        super().__init__(line, cause)
        self.line = line
        self.cause = cause

    def __str__(self) -> str:
        return f"line {self.line}: {self.cause}"

    def about(self, name: str, help: str = "mend that, or exclude the file") -> GlslpackError:
        """The error to show for a file that is left alone."""
        message = f"not formatted, because {self.cause}"
        return GlslpackError(
            Diagnostic("error", Code.CANNOT_FORMAT, message, name, self.line, help=help)
        )
