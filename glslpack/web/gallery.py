"""The web page as one file, with its style, scripts and data inside."""

import base64
import hashlib
import json
import re
from collections.abc import Mapping, Sequence
from importlib import resources

_ASSETS = resources.files("glslpack.web") / "assets"
_IMPORT = re.compile(r'^import \{[^}]*\} from "\./([\w.]+)";\n', re.MULTILINE)
_SLOT = re.compile(r"\{\{(\w+)\}\}")


def gallery(descriptions: Sequence[Mapping[str, object]]) -> str:
    """A page that draws the shaders from `page.describe`, and needs no server."""
    has_samplers = any(each.get("samplers") for each in descriptions)
    picture = _test_picture() if has_samplers else None
    return _document("gallery.js", {"shaders": list(descriptions), "testPicture": picture})


def live_page() -> str:
    """A page that gets its shaders from the server that it came from."""
    return _document("live.js", {"testPicture": _test_picture()})


def _document(module: str, data: Mapping[str, object]) -> str:
    style, script = _text("page.css"), _joined(module, set())
    parts = {
        "policy": (
            f"default-src 'none'; script-src {_digest(script)}; style-src {_digest(style)}; "
            "img-src 'self' data:; connect-src 'self'; base-uri 'none'"
        ),
        "style": style,
        "script": script,
        # Without a "<", no text of a user's can end the element that it is in.
        "data": json.dumps(data).replace("<", "\\u003c"),
    }
    return _SLOT.sub(lambda slot: parts[slot[1]], _text("page.html"))


def _text(name: str) -> str:
    return (_ASSETS / name).read_text("utf-8")


def _test_picture() -> str:
    encoded = base64.b64encode((_ASSETS / "test_picture.png").read_bytes()).decode()
    return f"data:image/png;base64,{encoded}"


def _digest(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"


def _joined(module: str, seen: set[str]) -> str:
    """A module after those that it imports. A page opened from disk may not load modules."""
    if module in seen:
        return ""
    seen.add(module)
    text = _text(module)
    imported = [_joined(each, seen) for each in _IMPORT.findall(text)]
    return "".join([*imported, _IMPORT.sub("", text), "\n"])
