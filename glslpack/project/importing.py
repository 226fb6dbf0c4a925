"""The engine of `glslpack import`: an exported shader as a folder of files and a config."""

import os
import re
from collections.abc import Iterator, Sequence

from glslpack.diagnostics import Code, failure
from glslpack.hosts.exports import HOST, Export, read_exports
from glslpack.project.atomic import write_all
from glslpack.project.config import CONFIG_VERSION
from glslpack.project.settings import CONFIG_NAMES

_LONGEST_NAME = 60


def import_file(path: str, folder: str) -> dict[str, Export]:
    """Writes the shader in `folder`, or several in a folder each below it. Returns them by folder.

    Raises GlslpackError, having written nothing, if any of the files exists.
    """
    try:
        with open(path, "rb") as file:
            exports = read_exports(file.read())
    except (OSError, ValueError) as error:
        reason = error.strerror if isinstance(error, OSError) else error
        raise failure(Code.USAGE, f"cannot import {path}: {reason}") from None
    by_folder = {folder: exports[0]} if len(exports) == 1 else dict(_subfolders(folder, exports))
    files = {
        os.path.join(own, name): text.encode(errors="replace")
        for own, export in by_folder.items()
        for name, text in _files(export)
    }
    # A link in place of a shader's folder would lead elsewhere.
    links = (each for each in by_folder if each != folder and os.path.islink(each))
    for taken in (*links, *filter(os.path.lexists, files)):
        message = f"{taken} exists, and import replaces nothing"
        raise failure(Code.USAGE, message, "choose another folder with -o")
    write_all(files, os.devnull, str)
    return by_folder


def _subfolders(folder: str, exports: Sequence[Export]) -> Iterator[tuple[str, Export]]:
    """Named by their numbers and titles, so that no two clash, and none is a path or a device."""
    width = len(str(len(exports)))
    for number, export in enumerate(exports, 1):
        words = re.findall(r"[^\W_]+", export.title.lower()[:_LONGEST_NAME])
        yield os.path.join(folder, "-".join([f"{number:0{width}}", *words])), export


def _files(export: Export) -> Iterator[tuple[str, str]]:
    for tab in export.tabs:
        yield tab.file, tab.code if tab.code.endswith("\n") else f"{tab.code}\n"
    credit = " by ".join(filter(None, (export.title, export.author)))
    lines = [*[_comment(credit)] * bool(credit), f"version = {CONFIG_VERSION}", f'host = "{HOST}"']
    for tab in export.tabs:
        if tab.textures or tab.missing:
            lines += ["", f'[files."{tab.file}".textures]']
            lines += [f'{sampler} = "{file}"' for sampler, file in sorted(tab.textures.items())]
            for sampler, what in sorted(tab.missing.items()):
                lines.append(_comment(f'{sampler} = "FILE.png" # Not in the export: {what}'))
    yield CONFIG_NAMES[0], "".join(f"{line}\n" for line in lines)


def _comment(text: str) -> str:
    """One line of TOML, whatever the text holds."""
    return "# " + "".join(each if each.isprintable() else " " for each in text)
