"""Reads source files, and converts between their bytes and their text."""

import re
from dataclasses import replace

from glslpack.diagnostics import Code, Diagnostic, GlslpackError, failure
from glslpack.source.code_files import is_code_file
from glslpack.source.files import Source, source_from_text
from glslpack.syntax.tokens import blank_comments

MAX_FILE_BYTES = 4 * 2**20
_UNDECODED = "\ufffd"
ESCAPED_BYTE = re.compile("[\udc80-\udcff]")
"""Matches the character that `decode` gives for a byte that is not UTF-8."""
TRAIL_BYTE = re.compile(r"(?<=[^\x00-\x7f])\\(?=[\r\n])")
"""A backslash at a line's end that, in Shift JIS or Big5, is the last byte of a character."""
LINE_END = re.compile(r"(\r\n?|\n)")


def read_source(name: str, path: str) -> Source:
    """Reads a file. Raises GlslpackError if it cannot be read as UTF-8 text."""
    return source_from_saved(name, path, decode(read_limited(name, path)))


def read_limited(name: str, path: str) -> bytes:
    """The bytes of a source file. Raises GlslpackError if it is unreadable or too large."""
    try:
        with open(path, "rb", buffering=0) as file:
            data = file.read() if file.seek(0, 2) <= MAX_FILE_BYTES and not file.seek(0) else None
    except OSError as error:
        message = f"cannot read the file: {error.strerror}"
        raise _file_error(
            name, Code.UNREADABLE, message, "check its path and permissions"
        ) from None
    if data is None:
        message = f"the file is larger than the limit of {MAX_FILE_BYTES // 2**20} MiB"
        raise _file_error(name, Code.LIMIT, message, "split it, or move its data to a texture")
    return data


def read_or_fail(path: str, name: str | None = None) -> bytes:
    """The bytes of any file. Raises GlslpackError, in which the file is called `name`."""
    try:
        with open(path, "rb") as file:
            return file.read()
    except OSError as error:
        raise failure(Code.USAGE, f"cannot read {name or path}: {error.strerror}") from None


def decode(data: bytes) -> str:
    """A file's text exactly as it is saved. A byte that is not UTF-8 becomes one character."""
    return data.decode(errors="surrogateescape")


def encode(saved: str) -> bytes:
    """The inverse of `decode`."""
    return saved.encode(errors="surrogateescape")


def line_starts(saved: str, *, after_bom: bool = False) -> list[int]:
    """The offset of each line in a text whose line ends may be LF, CR or CRLF."""
    first = int(after_bom and saved.startswith("\ufeff"))
    return [first, *(end.end() for end in LINE_END.finditer(saved))]


def source_from_saved(name: str, path: str, saved: str) -> Source:
    """Makes a source of the result of `decode`, keeping its lines and columns.

    Raises GlslpackError if a shader has bytes that are not UTF-8 outside its comments.
    """
    text, undecoded = (saved, 0) if _is_utf8(saved) else ESCAPED_BYTE.subn(_UNDECODED, saved)
    source = source_from_text(name, path, text)
    if not undecoded and "\0" not in text:
        return source
    if is_code_file(path) and "\0" not in text:
        return replace(source, undecoded_line=_line_of_undecoded(source.text))
    text = TRAIL_BYTE.sub("", source.text)
    code = blank_comments(text)
    if "\0" in text or _UNDECODED in code:
        line = 1 if "\0" in text else _line_of_undecoded(code)
        raise _file_error(
            name, Code.NOT_UTF8, "the file is not UTF-8 text", "save it as UTF-8", line
        )
    return source_from_text(name, path, text, _line_of_undecoded(text))


def _is_utf8(saved: str) -> bool:
    try:
        saved.encode()
    except UnicodeEncodeError:
        return False
    return True


def _file_error(
    name: str, code: Code, message: str, help: str, line: int | None = None
) -> GlslpackError:
    return GlslpackError(Diagnostic("error", code, message, name, line, help=help))


def _line_of_undecoded(text: str) -> int:
    return text.count("\n", 0, text.index(_UNDECODED)) + 1


def utf16_length(text: str) -> int:
    """The length that JavaScript gives a text. A byte that was not valid UTF-8 counts as one."""
    return len(text.encode("utf-16-le", "surrogatepass")) // 2
