"""Writes pictures and animations. Each file appears whole or not at all."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from glslpack.diagnostics import Code, failure


@contextlib.contextmanager
def replacing(path: str) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` if the block ends well. Raises GlslpackError."""
    folder = os.path.dirname(path) or "."
    temporary = os.path.join(folder, f".glslpack-{os.getpid()}")
    try:
        os.makedirs(folder, exist_ok=True)
        with open(temporary, "wb") as file:
            yield file
        os.replace(temporary, path)
    except (FileExistsError, NotADirectoryError):
        blocker = next((each for each in Path(path).parents if each.is_file()), folder)
        raise failure(
            Code.CANNOT_WRITE, f"cannot write {path}: {blocker} is not a folder"
        ) from None
    except OSError as error:
        raise failure(
            Code.CANNOT_WRITE, f"cannot write {path}: {error.strerror or error}"
        ) from None
    finally:
        with contextlib.suppress(OSError):
            os.remove(temporary)
