"""The files that a build's results become, in each format that is asked for."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from glslpack.config.settings import Settings
from glslpack.diagnostics import Code, failure
from glslpack.output.overviews import GalleryMaker, KeptOutputs, overviews
from glslpack.output.results import Result
from glslpack.source.file_paths import relative_path

_BUNDLE_SUFFIXES = {"glsl": "", "js": ".js", "c": ".h", "spv": ".spv"}


class OutputFile(NamedTuple):
    """One file that a build makes."""

    name: str
    """Relative to the output folder, with forward slashes."""
    data: bytes
    origin: Result | None = None
    """The result that the file is made from; None for an overview."""


def bundle_suffixes(settings: Settings) -> list[str]:
    """The suffix of each format that is asked for, and that writes one file per bundle."""
    return [suffix for format, suffix in _BUNDLE_SUFFIXES.items() if format in settings.emit]


def bundle_names(result: Result) -> list[str]:
    """The name of a bundle and, if it holds several stages, of each one's SPIR-V module."""
    return list(dict.fromkeys([result.job.output, *result.modules]))


def bundle_of(file_name: str) -> str:
    """The name of the bundle, or of the SPIR-V module, that a file was made from."""
    return re.sub(r"\.(js|d\.ts|h|map|spv)$", "", file_name)


def file_names(settings: Settings, result: Result) -> list[str]:
    """The names of the files that are written for one bundle."""
    suffixes = bundle_suffixes(settings)
    suffixes += [".d.ts"] * ("js" in settings.emit) + [".map"] * bool(settings.source_map)
    return [
        stem + suffix
        for suffix in suffixes
        for stem in (result.modules if suffix == ".spv" else [result.job.output])
    ]


def output_files(
    settings: Settings, results: Sequence[Result], kept: KeptOutputs, gallery: GalleryMaker | None
) -> Iterator[OutputFile]:
    """Every file that a build makes, with the overviews last. Raises GlslpackError."""
    identifiers = {}
    if "c" in settings.emit:
        from glslpack.emit.identifiers import snake_case_names

        names = {name for result in results for name in bundle_names(result)}
        headers = {bundle_of(name) for name in kept.files if name.endswith(".h")}
        identifiers = snake_case_names(names | headers)
    for result in results:
        for name in file_names(settings, result):
            yield OutputFile(name, _contents(settings, result, name, identifiers), result)
    for name, text in overviews(settings, results, kept, gallery):
        yield OutputFile(name, text.encode())


def sole_file(settings: Settings, results: Sequence[Result], gallery: GalleryMaker | None) -> bytes:
    """The one file that a build of one bundle in one format makes. Raises GlslpackError."""
    if len(results) > 1:
        message = f"only one bundle can be printed, and this build makes {len(results):,}"
        raise failure(Code.USAGE, message, "name one entry and no variants, or a folder with -o")
    files = list(output_files(settings, results, KeptOutputs(), gallery))
    # A module is complete without its types and the index.
    if len(files) > 1 and set(settings.emit) != {"js"}:
        message = f"only one file can be printed, and this build makes {len(files):,}"
        raise failure(Code.USAGE, message, "give --emit one format, or name a folder with -o")
    return files[0].data


def _contents(
    settings: Settings, result: Result, name: str, identifiers: Mapping[str, str]
) -> bytes:
    """The bytes of one file. A format's module is imported only if that format is asked for."""
    bundle = result.job.output
    match name.removeprefix(bundle):
        case ".js":
            from glslpack.emit import javascript

            return javascript.module(result.data.decode(), result.names).encode()
        case ".d.ts":
            return result.types.encode()
        case ".h":
            from glslpack.emit import c

            words = [(identifiers[stem], spirv) for stem, spirv in result.modules.items() if spirv]
            return c.header(bundle, identifiers[bundle], result.data, words, result.names).encode()
        case suffix if suffix.endswith(".spv"):
            return result.modules[name.removesuffix(".spv")]
        case ".map" if result.source_map:
            from glslpack.emit.source_map import map_file

            folder, file = os.path.split(os.path.join(settings.real_output, bundle))
            return map_file(result.source_map, file, lambda p: relative_path(p, folder)).encode()
    return result.data
