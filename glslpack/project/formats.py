"""The files that a build's results become, in each format that is asked for."""

import functools
import json
import os
from collections.abc import Callable, Iterator, Mapping, Sequence, Set
from typing import Any, NamedTuple

from glslpack.emit import manifest, modules
from glslpack.emit.depfile import depfile
from glslpack.project.results import Result
from glslpack.project.settings import Settings

BUNDLE_SUFFIXES = {"glsl": "", "js": ".js", "c": ".h"}
"""What is added to a bundle's name, for each format that has a file for each bundle."""
RUST_MODULE = "shaders.rs"

Gallery = Callable[[Sequence[Mapping[str, Any]]], str]
"""Makes index.html from the results' pages."""


class OutputFile(NamedTuple):
    """One file that a build makes."""

    name: str
    """Relative to the output folder, with forward slashes."""
    data: bytes
    origin: Result | None = None
    """None for a file about the whole build."""


def bundle_files(result: Result, formats: Sequence[str]) -> Iterator[OutputFile]:
    """The files that hold one bundle."""
    name = result.job.output
    if "glsl" in formats:
        yield OutputFile(name, result.data, result)
    if "js" in formats:
        yield OutputFile(f"{name}.js", modules.module(result.data.decode()).encode(), result)
        yield OutputFile(f"{name}.d.ts", result.types.encode(), result)


def overview_files(
    settings: Settings, results: Sequence[Result], kept: Set[str], gallery: Gallery | None
) -> Iterator[tuple[str, str]]:
    """The name and text of each file about the whole build.

    `kept` names the outputs of other entries, which an earlier build wrote and which stay.
    """
    results = sorted(results, key=lambda result: result.job.output)
    kept_modules = {name.removesuffix(".js") for name in kept if name.endswith(".js")}
    if "js" in settings.emit:
        names = sorted({result.job.output for result in results} | kept_modules)
        yield "index.js", modules.index_module(names)
        yield "index.d.ts", modules.index_declarations(names)
    if "manifest" in settings.emit:
        root = settings.real(settings.root)
        from_root = functools.cache(lambda path: os.path.relpath(path, root).replace(os.sep, "/"))
        records = {
            each.job.output: manifest.bundle_record(
                each.facts, each.data, each.job.variant, list(map(from_root, each.sources))
            )
            for each in results
        }
        earlier = _earlier_records(settings, kept | kept_modules) if kept else {}
        yield "manifest.json", manifest.manifest(dict(sorted((earlier | records).items())))
    if gallery:
        # Unlike the entry's name, the bundle's does not depend on the working folder.
        pages = [{**r.page, "name": r.job.output, "variant": r.job.variant} for r in results]
        yield "index.html", gallery(pages)


def _earlier_records(settings: Settings, names: Set[str]) -> dict[str, Any]:
    try:
        with open(os.path.join(settings.real(settings.output), "manifest.json"), "rb") as file:
            records = json.load(file)["bundles"]
        return {name: record for name, record in records.items() if name in names}
    except (OSError, ValueError, KeyError, TypeError, AttributeError, RecursionError):
        return {}


def depfile_text(settings: Settings, files: Sequence[OutputFile], results: Sequence[Result]) -> str:
    shown = functools.cache(settings.display)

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
