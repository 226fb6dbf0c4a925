"""The formatter's one exception."""

from glslpack.diagnostics import Code, Diagnostic, GlslpackError


class FormatError(Exception):
    """Text that cannot be formatted: the line at fault, counted from 1, and the cause."""

    def __init__(self, line: int, cause: str, help: str = "mend that, or exclude the file") -> None:
        super().__init__(line, cause, help)
        self.line, self.cause, self.help = line, cause, help

    def __str__(self) -> str:
        return f"line {self.line}: {self.cause}"

    def for_file(self, name: str) -> GlslpackError:
        """The error to show for a file that is refused."""
        message = f"not formatted, because {self.cause}"
        return GlslpackError(
            Diagnostic("error", Code.CANNOT_FORMAT, message, name, self.line, help=self.help)
        )
