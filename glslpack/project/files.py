"""The files that a build's results become, in each format that is asked for."""

import functools
import os
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from glslpack.emit import manifest, modules, typescript
from glslpack.emit.depfile import depfile
from glslpack.link.finder import display_path
from glslpack.project.results import Result
from glslpack.project.settings import Settings


class OutputFile(NamedTuple):
    name: str
    """Relative to the output folder, with forward slashes."""
    data: bytes
    origin: Result | None = None
    """None for a file about the whole build."""


def output_files(settings: Settings, results: Sequence[Result]) -> list[OutputFile]:
    files = [file for result in results for file in _files_of(result, settings.emit)]
    ordered = sorted(results, key=lambda result: result.job.output)
    return files + [OutputFile(name, text.encode()) for name, text in _overviews(settings, ordered)]


def _files_of(result: Result, formats: Sequence[str]) -> Iterator[OutputFile]:
    name = result.job.output
    if "glsl" in formats:
        yield OutputFile(name, result.data, result)
    if "js" in formats:
        types = typescript.declarations(result.facts["interface"])
        yield OutputFile(f"{name}.js", modules.module(result.data.decode()).encode(), result)
        yield OutputFile(f"{name}.d.ts", types.encode(), result)


def _overviews(settings: Settings, results: Sequence[Result]) -> Iterator[tuple[str, str]]:
    if "js" in settings.emit:
        names = [result.job.output for result in results]
        yield "index.js", modules.index_module(names)
        yield "index.d.ts", modules.index_declarations(names)
    if "manifest" in settings.emit:
        root = os.path.realpath(settings.root)
        from_root = functools.cache(lambda path: os.path.relpath(path, root).replace(os.sep, "/"))
        records = {
            each.job.output: manifest.bundle_record(
                each.facts, each.data, each.job.variant, list(map(from_root, each.sources))
            )
            for each in results
        }
        yield "manifest.json", manifest.manifest(records)
    if "html" in settings.emit:
        from glslpack.emit.html import gallery

        # Unlike the entry's name, the bundle's does not depend on the working folder.
        pages = [{**r.page, "name": r.job.output, "variant": r.job.variant} for r in results]
        yield "index.html", gallery(pages)


def depfile_text(settings: Settings, files: Sequence[OutputFile], results: Sequence[Result]) -> str:
    shown = functools.cache(display_path)

    def needs(origins: Sequence[Result]) -> list[str]:
        paths = [path for each in origins for path in each.sources]
        paths += [path for each in origins for path, digest in each.host_files.items() if digest]
        return [*dict.fromkeys(map(shown, paths)), *filter(None, [settings.config])]

    return depfile(
        (
            os.path.normpath(os.path.join(settings.output, file.name)).replace(os.sep, "/"),
            needs([file.origin] if file.origin else results),
        )
        for file in files
    )
