"""The formatter's one exception."""


class FormatError(Exception):
    """Text that cannot be formatted: the line at fault, counted from 1, and the cause."""

    def __init__(self, line: int, cause: str) -> None:
        super().__init__(line, cause)
        self.line = line
        self.cause = cause

    def __str__(self) -> str:
        return f"line {self.line}: {self.cause}"
