"""The files that gather several bundles: the index, the manifest, the Rust module and the gallery.

A build of some entries replaces their parts of such a file, and carries the other parts over.
"""

import functools
import json
import os
from collections.abc import Callable, Iterator, Mapping, Sequence, Set
from typing import Any, NamedTuple

from glslpack.config.settings import Settings
from glslpack.output.disk import read_if_file, with_lf
from glslpack.output.results import Result
from glslpack.source.file_paths import relative_path

INDEX_MODULE = "index.js"
MANIFEST = "manifest.json"
RUST_MODULE = "shaders.rs"
GALLERY = "index.html"
NAMES_RECORD = ".glslpack-names.json"
OVERVIEW_FORMATS = {
    INDEX_MODULE: "js",
    "index.d.ts": "js",
    MANIFEST: "manifest",
    RUST_MODULE: "rust",
    GALLERY: "html",
}
"""The format that makes each overview."""

GalleryMaker = Callable[[Sequence[Result], str, Set[str]], str]
"""Makes index.html from the results, the earlier page, and the names to carry over from it."""


class KeptOutputs(NamedTuple):
    """What earlier builds made of other entries, and this build must keep."""

    files: Set[str] = frozenset()
    """The names of their own files."""
    parts: Mapping[str, Set[str]] = {}
    """By the name of each overview in the folder, the names of their bundles in it."""


def overviews(
    settings: Settings, results: Sequence[Result], kept: KeptOutputs, gallery: GalleryMaker | None
) -> Iterator[tuple[str, str]]:
    """The name and text of each overview that is asked for, or that holds another entry."""
    results = sorted(results, key=lambda result: result.job.output)
    folder = settings.real_output

    def made(format: str) -> Sequence[Result]:
        return results if format in settings.emit else ()

    def read(name: str) -> bytes:
        return with_lf(read_if_file(os.path.join(folder, name)) or b"")

    def carried(name: str) -> tuple[str, Set[str]]:
        names = kept.parts.get(name, frozenset())
        return read(name).decode(errors="replace") if names else "", names

    kept_modules = {name.removesuffix(".js") for name in kept.files if name.endswith(".js")}
    if made("js") or (kept_modules and INDEX_MODULE in kept.parts):
        from glslpack.emit import javascript

        names = sorted({result.job.output for result in made("js")} | kept_modules)
        yield INDEX_MODULE, javascript.index_module(names)
        yield "index.d.ts", javascript.index_declarations(names)
    if made("manifest") or kept.parts.get(MANIFEST):
        yield MANIFEST, _manifest(settings, made("manifest"), *carried(MANIFEST))
    if made("rust") or kept.parts.get(RUST_MODULE):
        files = kept.files if made("rust") else ()
        embeddable = {n: read(n) for n in files if not n.endswith((".js", ".ts", ".h", ".map"))}
        yield RUST_MODULE, _rust_module(made("rust"), embeddable, *carried(RUST_MODULE))
    if gallery:
        yield GALLERY, gallery(results, *carried(GALLERY))
    elif kept.parts.get(GALLERY):
        yield GALLERY, carried(GALLERY)[0]


def _manifest(settings: Settings, results: Sequence[Result], text: str, kept: Set[str]) -> str:
    from glslpack.emit import manifest

    root = settings.real_root
    from_root = functools.cache(lambda path: relative_path(path, root))
    records = _manifest_records(text, kept)
    for result in results:
        job, sources = result.job, list(map(from_root, result.files))
        facts = result.facts if result.names is None else {**result.facts, "names": result.names}
        records[job.output] = manifest.bundle_record(
            facts, result.data, from_root(job.path), job.variant, sources
        )
    return manifest.manifest(dict(sorted(records.items())))


def _manifest_records(text: str, names: Set[str]) -> dict[str, Any]:
    try:
        return {
            name: fields for name, fields in json.loads(text)["bundles"].items() if name in names
        }
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        return {}


def _rust_module(
    results: Sequence[Result], files: Mapping[str, bytes], text: str, kept: Set[str]
) -> str:
    """The module for the results, for other entries' `files`, and for what is `kept` of `text`."""
    from glslpack.emit import rust
    from glslpack.emit.identifiers import snake_case_names

    texts = {name: data for name, data in files.items() if not name.endswith(".spv")}
    texts |= {result.job.output: result.data for result in results}
    spirv = {name.removesuffix(".spv"): files[name] for name in files.keys() - texts.keys()}
    spirv |= {name: words for result in results for name, words in result.modules.items()}
    old, names = rust.read_items(text), {result.job.output: result.names for result in results}
    return rust.module(
        old.get(identifier, "")
        if name in kept
        else rust.items(identifier, texts.get(name), spirv.get(name, b""), names.get(name))
        for name, identifier in snake_case_names({*texts, *spirv, *kept}).items()
    )
