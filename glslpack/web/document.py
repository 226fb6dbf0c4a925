"""The web page as one file, with its style, scripts and data inside."""

import base64
import hashlib
import json
import re
from collections.abc import Mapping
from importlib import resources
from string import Template
from typing import Any

from glslpack.render.camera import Camera
from glslpack.render.meshes import GEOMETRIES
from glslpack.web.media import data_url

_ASSETS = resources.files("glslpack.web") / "assets"
_ENTRY_MODULES = {"gallery.js", "live.js"}


def document(entry: str, data: Mapping[str, object], *, has_samplers: bool = True) -> str:
    """The page that runs the module `entry`, which finds `data` in `pageData`."""
    picture = _test_picture() if has_samplers else None
    data = {"testPicture": picture, "geometries": GEOMETRIES, "camera": Camera(), **data}
    style = _text("page.css")
    # Without a "<", no text of a user's can end the element that it is in.
    data_text = json.dumps(data).replace("<", "\\u003c")
    # Imported modules inherit a nonce, but not a hash. The data cannot hold its own digest, so
    # this is as good as a random nonce, and equal inputs still give equal bytes.
    nonce = _digest(data_text)
    policy = (
        f"default-src 'none'; script-src 'nonce-{nonce}'; style-src 'sha256-{_digest(style)}'; "
        "img-src 'self' data:; connect-src 'self' data:; base-uri 'none'"
    )
    return Template(_text("page.html")).substitute(
        policy=policy,
        style=style,
        data=data_text,
        nonce=nonce,
        import_map=_import_map(entry),
        entry=entry,
    )


def read_data(page: str) -> Any:
    """The data that `document` put in a page. Raises ValueError."""
    element = re.search(r'<script id="data" [^>]*>([^<]*)', page)
    return json.loads(element[1] if element else "")


def _import_map(entry: str) -> str:
    """Maps `glslpack/NAME.js` to the module's text: a page opened from disk may load no file."""
    shared = {file.name for file in _ASSETS.iterdir() if file.name.endswith(".js")} - _ENTRY_MODULES
    imports = {}
    for name in [*sorted(shared), entry]:
        # The comment names the module in a browser's stack traces.
        module = f"{_text(name)}//# sourceURL=glslpack/{name}\n"
        imports[f"glslpack/{name}"] = data_url("text/javascript", module.encode())
    return json.dumps({"imports": imports}, indent=1)


def _text(name: str) -> str:
    return (_ASSETS / name).read_text("utf-8")


def _test_picture() -> str:
    return data_url("image/png", (_ASSETS / "test_picture.png").read_bytes())


def _digest(text: str) -> str:
    return base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()
