"""The pictures and meshes that the page loads, each at an address made from its hash."""

import base64
import functools
import hashlib
import mimetypes
import re
import struct
from collections.abc import Callable
from importlib.util import find_spec

from glslpack.diagnostics import missing_extra
from glslpack.render.meshes import Attribute, make_mesh
from glslpack.source.encoding import read_or_fail
from glslpack.source.store import Stamp, stamp

_LARGEST_INLINE = 256
_CODE_BY_SCALAR = {"int": "i", "uint": "I"}
# PNG, JPEG, GIF, WebP, AVIF and BMP.
_BROWSER_SIGNATURE = re.compile(
    rb"\x89PNG|\xff\xd8\xff|GIF8|RIFF....WEBP|....ftypavi|BM", re.DOTALL
)


def data_url(media_type: str, content: bytes) -> str:
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"


def media_type(address: str) -> str:
    return mimetypes.guess_type(address)[0] or "application/octet-stream"


def browser_picture(path: str, name: str | None = None) -> bytes:
    """A picture file in a format that browsers read.

    Raises GlslpackError, whose message calls the file `name`.
    """
    return _browser_picture(path, name or path, stamp(path))


@functools.lru_cache(maxsize=16)
def _browser_picture(path: str, name: str, _stamp: Stamp | None) -> bytes:
    if find_spec("PIL") and find_spec("numpy"):
        from glslpack.render.pictures import for_browser

        return for_browser(path, name)
    content = read_or_fail(path, name)
    if not _BROWSER_SIGNATURE.match(content):
        message = f"browsers cannot read {name}, and converting it to PNG needs Pillow and numpy"
        raise missing_extra(message, "preview")
    return content


class MediaStore:
    """Gives each picture and mesh an address, which changes when its content does."""

    def __init__(self, read_picture: Callable[[str], bytes]) -> None:
        """`read_picture` gives a file in a format that browsers read, or raises GlslpackError."""
        self._read_picture = read_picture
        self._pictures: dict[str, str] = {}
        self.contents: dict[str, bytes] = {}
        """The content of each picture and mesh, by address."""

    def picture(self, path: str) -> str:
        """The address of a picture as it is on disk. Its previous content is dropped."""
        content = self._read_picture(path)
        # Browsers tell a picture's format by its bytes.
        address = f"pictures/{_digest(content)}.png"
        old, self._pictures[path] = self._pictures.get(path, ""), address
        if old not in self._pictures.values():
            self.contents.pop(old, None)
        self.contents[address] = content
        return address

    def mesh(self, geometry: str, attribute: Attribute | None = None) -> str:
        """The address of an attribute's 32-bit numbers or, without one, of 16-bit indices."""
        content = _mesh_bytes(geometry, attribute)
        if len(content) <= _LARGEST_INLINE:
            return data_url(media_type(""), content)
        self.contents[address := f"meshes/{_digest(content)}"] = content
        return address


@functools.lru_cache(maxsize=64)
def _mesh_bytes(geometry: str, attribute: Attribute | None) -> bytes:
    mesh = make_mesh(geometry)
    if not attribute:
        return struct.pack(f"<{len(mesh.indices)}H", *mesh.indices)
    numbers = mesh.numbers(attribute)
    if code := _CODE_BY_SCALAR.get(attribute.type.scalar or ""):
        return struct.pack(f"<{len(numbers)}{code}", *map(int, numbers))
    return struct.pack(f"<{len(numbers)}f", *numbers)


@functools.lru_cache(maxsize=64)
def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]
