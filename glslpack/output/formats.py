"""The files that a build's results become, in each format that is asked for."""

import functools
import json
import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence, Set
from typing import Any, NamedTuple

from glslpack.config.settings import Settings
from glslpack.emit import c, manifest, modules, rust
from glslpack.emit.depfile import depfile
from glslpack.emit.identifiers import snake_case_names
from glslpack.emit.source_map import map_file
from glslpack.output.ownership import read_file, with_lf
from glslpack.output.results import Result
from glslpack.source.store import relative_path

RUST_MODULE = "shaders.rs"

_BUNDLE_SUFFIXES = {"glsl": "", "js": ".js", "c": ".h", "spv": ".spv"}

Gallery = Callable[[Sequence[Result]], str]
"""Makes index.html from the results."""


class OutputFile(NamedTuple):
    """One file that a build makes."""

    name: str
    """Relative to the output folder, with forward slashes."""
    data: bytes
    origin: Result | None = None
    """The result that the file is made from; None for a file about the whole build."""


def bundle_suffixes(settings: Settings) -> list[str]:
    """The suffix of each format that is asked for, and that writes one file per bundle."""
    return [suffix for format, suffix in _BUNDLE_SUFFIXES.items() if format in settings.emit]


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
    settings: Settings, results: Sequence[Result], kept: Set[str], gallery: Gallery | None
) -> Iterator[OutputFile]:
    """Every file that a build makes.

    `kept` names the outputs of other entries, which an earlier build wrote and which stay.
    """
    identifiers = {}
    if "c" in settings.emit or "rust" in settings.emit:
        names = {name for result in results for name in (result.job.output, *result.modules)}
        identifiers = snake_case_names(names | _bundles_of(kept))
    for result in results:
        for name in file_names(settings, result):
            yield OutputFile(name, _contents(settings, result, name, identifiers), result)
    for name, text in _overviews(settings, results, kept, gallery):
        yield OutputFile(name, text.encode())
    if "rust" in settings.emit:
        bundles = _embedded(settings, results, kept, identifiers)
        yield OutputFile(RUST_MODULE, rust.module(bundles).encode())


def _bundles_of(names: Set[str]) -> set[str]:
    """The bundle names behind these file names; for SPIR-V files, the module names."""
    return {re.sub(r"\.(js|d\.ts|h|map|spv)$", "", name) for name in names}


def _contents(
    settings: Settings, result: Result, name: str, identifiers: Mapping[str, str]
) -> bytes:
    bundle = result.job.output
    match name.removeprefix(bundle):
        case ".js":
            return modules.module(result.data.decode()).encode()
        case ".d.ts":
            return result.types.encode()
        case ".h":
            words = [(identifiers[stem], spirv) for stem, spirv in result.modules.items() if spirv]
            return c.header(bundle, identifiers[bundle], result.data, words).encode()
        case suffix if suffix.endswith(".spv"):
            return result.modules[name.removesuffix(".spv")]
        case ".map" if result.source_map:
            folder, file = os.path.split(os.path.join(settings.real(settings.output), bundle))
            return map_file(result.source_map, file, lambda p: relative_path(p, folder)).encode()
    return result.data


def _embedded(
    settings: Settings, results: Sequence[Result], kept: Set[str], identifiers: Mapping[str, str]
) -> Iterator[tuple[str, str | None, bytes]]:
    """Each identifier with its text and SPIR-V, from this build or else from a kept file."""
    built = {result.job.output: result.data for result in results}
    built |= {f"{name}.spv": spirv for result in results for name, spirv in result.modules.items()}
    folder = settings.real(settings.output)

    def read(name: str) -> bytes | None:
        if name in built or name not in kept:
            return built.get(name)
        return with_lf(read_file(os.path.join(folder, name)) or b"")

    for name, identifier in identifiers.items():
        text = None if (data := read(name)) is None else data.decode(errors="replace")
        yield identifier, text, read(f"{name}.spv") or b""


def _overviews(
    settings: Settings, results: Sequence[Result], kept: Set[str], gallery: Gallery | None
) -> Iterator[tuple[str, str]]:
    """The name and text of each index, manifest and gallery."""
    results = sorted(results, key=lambda result: result.job.output)
    kept_modules = {name.removesuffix(".js") for name in kept if name.endswith(".js")}
    if "js" in settings.emit:
        names = sorted({result.job.output for result in results} | kept_modules)
        yield "index.js", modules.index_module(names)
        yield "index.d.ts", modules.index_declarations(names)
    if "manifest" in settings.emit:
        root = settings.real(settings.root)
        from_root = functools.cache(lambda path: relative_path(path, root))
        records = {
            result.job.output: manifest.bundle_record(
                result.facts, result.data, result.job.variant, list(map(from_root, result.sources))
            )
            for result in results
        }
        # The modules of a one-file program have their stage after the bundle's name.
        staged = {name.rsplit(".", 2)[0] for name in kept if name.endswith(".spv")}
        earlier = _earlier_records(settings, _bundles_of(kept) | staged) if kept else {}
        yield "manifest.json", manifest.manifest(dict(sorted((earlier | records).items())))
    if gallery:
        yield "index.html", gallery(results)


def _earlier_records(settings: Settings, names: Set[str]) -> dict[str, Any]:
    try:
        data = read_file(os.path.join(settings.real(settings.output), "manifest.json"))
        records = json.loads(data or b"")["bundles"]
        return {name: record for name, record in records.items() if name in names}
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        return {}


def depfile_text(settings: Settings, files: Sequence[OutputFile], results: Sequence[Result]) -> str:
    shown = functools.cache(settings.display)

    def needs(origins: Sequence[Result]) -> list[str]:
        paths = [path for result in origins for path in result.sources]
        paths += [path for r in origins for path, digest in r.host_files.items() if digest]
        return [*dict.fromkeys(map(shown, paths)), *filter(None, [settings.config])]

    return depfile(
        (
            os.path.normpath(os.path.join(settings.output, file.name)).replace(os.sep, "/"),
            needs([file.origin] if file.origin else results),
        )
        # CMake heeds only the first target, so a file that needs every source goes first.
        for file in sorted(files, key=lambda output: output.origin is not None)
    )
