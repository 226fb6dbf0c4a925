"""The error for text that cannot be formatted."""

from glslpack.diagnostics import Code, Diagnostic, GlslpackError


class FormatError(Exception):
    """Why a text cannot be formatted, and at which line, counted from 1."""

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
