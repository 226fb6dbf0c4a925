"""`glslpack import`: turns an exported shader into a folder of files and a config."""

import base64
import os
import re
from collections.abc import Iterator, Sequence

from glslpack.config.schema import CONFIG_VERSION
from glslpack.config.settings import CONFIG_NAMES
from glslpack.diagnostics import Code, failure
from glslpack.hosts.site_export import BLACK_FILE, HOST, Export, Tab, read_exports
from glslpack.output.atomic import write_all

_LONGEST_NAME = 60
# 512 by 3 pixels, which holds both the keyboard's texture and a sound's.
_BLACK_PNG = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAgAAAAADAQAAAADNCIrQAAAADElEQVR42mNgGPIAAADDAAFb6IYMAAAAAElFTkSuQmCC"
)


def import_file(path: str, folder: str) -> dict[str, Export]:
    """Writes an export to `folder`, or each of several to a subfolder. Returns them by folder.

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
        os.path.join(target, name): content
        for target, export in by_folder.items()
        for name, content in export_files(export).items()
    }
    # A link in place of a shader's folder would lead elsewhere.
    links = (target for target in by_folder if target != folder and os.path.islink(target))
    for taken in (*links, *filter(os.path.lexists, files)):
        message = f"{taken} exists, and import replaces nothing"
        raise failure(Code.USAGE, message, "choose another folder with -o")
    write_all(files)
    return by_folder


def _subfolders(folder: str, exports: Sequence[Export]) -> Iterator[tuple[str, Export]]:
    """A subfolder for each export, named by number and title: never a clash, path or device."""
    width = len(str(len(exports)))
    for number, export in enumerate(exports, 1):
        words = re.findall(r"[^\W_]+", export.title.lower()[:_LONGEST_NAME])
        yield os.path.join(folder, "-".join([f"{number:0{width}}", *words])), export


def export_files(export: Export) -> dict[str, bytes]:
    """The content of each file that a shader becomes, by its name."""
    texts = {tab.file: tab.code.removesuffix("\n") for tab in export.tabs}
    credit = " by ".join(filter(None, (export.title, export.author)))
    lines = [*[_comment(credit)] * bool(credit), f"version = {CONFIG_VERSION}", f'host = "{HOST}"']
    for tab in export.tabs:
        if samplers := sorted({*tab.textures, *tab.missing}):
            lines += ["", f'[files."{tab.file}".textures]']
            lines += (_texture_line(tab, sampler) for sampler in samplers)
    texts[CONFIG_NAMES[0]] = "\n".join(lines)
    files = {name: f"{text}\n".encode(errors="replace") for name, text in texts.items()}
    needs_black = any(BLACK_FILE in tab.textures.values() for tab in export.tabs)
    return files | {BLACK_FILE: _BLACK_PNG} if needs_black else files


def _texture_line(tab: Tab, sampler: str) -> str:
    """A sampler's line in the config. It is a comment if the user must supply the file."""
    value = f'"{tab.textures.get(sampler, "FILE.png")}"'
    if sampling := tab.sampling.get(sampler):
        settings = ", ".join(f'{key} = "{word}"' for key, word in sampling.items())
        value = f"{{ file = {value}, {settings} }}"
    line = f"{sampler} = {value}"
    if what := tab.missing.get(sampler):
        line += " " + _comment(f"Not in the export: {what}")
    return line if sampler in tab.textures else f"# {line}"


def _comment(text: str) -> str:
    """The text as a one-line TOML comment, whatever characters it holds."""
    return "# " + "".join(char if char.isprintable() else " " for char in text)
