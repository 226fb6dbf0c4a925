"""Reads the JSON that Shadertoy's export and its API give."""

import json
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from glslpack.hosts.conventions import COMMON_FILE
from glslpack.hosts.sampling import FILTERS, PLAIN, TILED, WRAPS, Sampling

PRODUCT = "Shadertoy"
HOST = "shadertoy"
BLACK_FILE = "Black.png"
"""The picture for a keyboard with no key down, and for silence."""

_STEM_BY_TYPE = {"image": "Image", "common": COMMON_FILE, "sound": "Sound", "cubemap": "CubeA"}
_BLACK_AT_REST = ("keyboard", "music", "musicstream", "mic")
_BUFFERS = [f"Buffer{letter}" for letter in "ABCD"]
# The site's own ids: numbers in its API, and words in its export.
_BUFFER_IDS = "257 258 259 260 4dXGR8 XsXGR8 4sXGR8 XdfGR8".split()
_BUFFER_BY_ID = dict(zip(_BUFFER_IDS, _BUFFERS * 2, strict=True))


class Tab(NamedTuple):
    """One tab of a shader, as a file."""

    file: str
    """The file's name. It is never taken from the export, which could hold any path."""
    code: str
    textures: dict[str, str]
    """The file that each sampler reads: a tab, or `BLACK_FILE`."""
    missing: dict[str, str]
    """For each sampler whose input is not in the export, a description of that input."""
    sampling: dict[str, dict[str, str]]
    """The `filter` and `wrap` of each sampler that needs them."""


class Export(NamedTuple):
    """One shader of an export."""

    title: str
    author: str
    tabs: list[Tab]
    shown: str
    """The file of the tab that is shown on screen."""


def read_exports(data: bytes) -> list[Export]:
    """The shaders in a file. Raises ValueError, with a message for the user."""
    try:
        document = json.loads(data)
    except (ValueError, RecursionError) as error:
        raise ValueError(f"it is not JSON: {error}") from None
    if isinstance(document, dict):
        document = document.get("shaders", [document])
    if not (isinstance(document, list) and document):
        raise ValueError("it holds no shader")
    return list(map(_read_shader, document))


def _read_shader(shader: object) -> Export:
    table = _table(_table(shader).get("Shader", shader))
    if not (passes := _tables(table.get("renderpass"))):
        raise ValueError(f'it is not a {PRODUCT} export: a shader has no "renderpass" list')
    by_stem: dict[str, Mapping[str, Any]] = {}
    for render_pass in passes:
        if not isinstance(render_pass.get("code"), str):
            raise ValueError('a pass has no "code"')
        if (stem := _stem(render_pass, by_stem)) in by_stem:
            raise ValueError(f"a shader has two passes for {stem}")
        by_stem[stem] = render_pass
    if "Image" not in by_stem:
        raise ValueError("a shader has no image pass")
    writers = {name: stem for stem, entry in by_stem.items() for name in _output_ids(entry)}
    tabs = []
    for stem, render_pass in by_stem.items():
        tabs.append(tab := Tab(f"{stem}.glsl", render_pass["code"], {}, {}, {}))
        for given in _tables(render_pass.get("inputs")):
            if type(channel := given.get("channel")) is not int or channel not in range(4):
                raise ValueError(f"an input of {stem} has no channel from 0 to 3")
            sampler, kind = f"iChannel{channel}", given.get("ctype") or given.get("type") or "input"
            source = writers.get(id := str(given.get("id"))) or _BUFFER_BY_ID.get(id)
            usual = PLAIN if kind == "buffer" else TILED
            if kind in _BLACK_AT_REST:
                tab.textures[sampler], tab.missing[sampler] = BLACK_FILE, kind
                continue
            tab.sampling[sampler] = _sampling(_table(given.get("sampler")), usual)
            if kind == "buffer" and source in by_stem:
                tab.textures[sampler] = f"{source}.glsl"
            else:
                address = given.get("filepath") or given.get("src") or ""
                tab.missing[sampler] = f"{kind} {address}".strip()
    title, author = (str(_table(table.get("info")).get(key) or "") for key in ("name", "username"))
    return Export(title, author, tabs, "Image.glsl")


def _stem(tab: Mapping[str, Any], taken: Mapping[str, object]) -> str:
    """The stem of a tab's file. A buffer keeps its letter, which decides when it is drawn.

    Early exports name no types.
    """
    if (kind := str(tab.get("type") or "image")) in _STEM_BY_TYPE:
        return _STEM_BY_TYPE[kind]
    if kind != "buffer":
        raise ValueError(f"a pass has the unknown type {kind!r}")
    if named := re.fullmatch(r"Buf(?:fer)? ([A-D])", str(tab.get("name"))):
        return f"Buffer{named[1]}"
    known = [_BUFFER_BY_ID[id] for id in _output_ids(tab) if id in _BUFFER_BY_ID]
    return next((stem for stem in (*known, *_BUFFERS) if stem not in taken), _BUFFERS[-1])


def _output_ids(tab: Mapping[str, Any]) -> list[str]:
    outputs = _tables(tab.get("outputs")) if tab.get("type") == "buffer" else []
    return [str(output["id"]) for output in outputs if "id" in output]


def _sampling(settings: Mapping[str, Any], usual: Sampling) -> dict[str, str]:
    """The filter and the wrap, where they differ from the texture's defaults."""
    return {
        key: value
        for (key, default), known in zip(usual._asdict().items(), (FILTERS, WRAPS), strict=True)
        if (value := settings.get(key, default)) in known and value != default
    }


def _table(value: object) -> Mapping[str, Any]:
    return value if isinstance(value, dict) else {}


def _tables(value: object) -> list[Mapping[str, Any]]:
    return list(map(_table, value)) if isinstance(value, list) else []
