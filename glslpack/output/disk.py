"""Reads, hashes and identifies files on disk. A missing file is no error."""

import hashlib
import os


def read_if_file(path: str) -> bytes | None:
    """The bytes of a regular file, if there is one; empty if it cannot be read."""
    if not os.path.isfile(path):
        return None
    try:
        with open(path, "rb", buffering=0) as file:
            return file.read()
    except OSError:
        return b""


def with_lf(data: bytes) -> bytes:
    """Text as it was before a checkout gave it CRLF. Like git, this leaves binary data alone."""
    return data if b"\0" in data else data.replace(b"\r\n", b"\n")


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def file_digest(path: str) -> str | None:
    """A hash of a file's bytes; None if it cannot be read."""
    try:
        with open(path, "rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return None


def identity(path: str) -> tuple[int, int] | None:
    """A file's or folder's device and inode, which links and letter case do not change."""
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_dev, status.st_ino
