"""Bundles as ES modules, and the index module over them."""

import json
import os
import re
from collections.abc import Mapping, Sequence

from glslpack.diagnostics import Code, failure
from glslpack.emit import BANNER
from glslpack.emit.identifiers import camel_case_names


def module(text: str, names: Mapping[str, str] | None = None) -> str:
    """Exports a bundle and, if it is mangled, the new name for each of its old `names`."""
    exported = "" if names is None else f"export const names = {json.dumps(names)};\n"
    return f"{BANNER}export default {_string(text)};\n{exported}"


def index_module(names: Sequence[str]) -> str:
    """Exports each bundle by an identifier, and by default all of them by their file names."""
    bundles = camel_case_names(names)
    lines = [
        *(f"import {symbol} from {_specifier(name)};" for name, symbol in bundles.items()),
        "",
        "export {",
        *(f"  {symbol}," for symbol in bundles.values()),
        "};",
        "export default {",
        *(f"  {_string(name)}: {symbol}," for name, symbol in bundles.items()),
        "};\n",
    ]
    return BANNER + "\n".join(lines)


def index_declarations(names: Sequence[str]) -> str:
    """The .d.ts file of the index module."""
    bundles = camel_case_names(names)
    lines = [
        *(f"export declare const {symbol}: string;" for symbol in bundles.values()),
        "",
        "/** The uniforms of each bundle. */",
        "export interface Uniforms {",
        *(f"  {_string(name)}: import({_specifier(name)}).Uniforms;" for name in bundles),
        "}",
        "",
        "declare const bundles: { readonly [name in keyof Uniforms]: string };",
        "export default bundles;\n",
    ]
    return BANNER + "\n".join(lines)


def url_path(path: str) -> str:
    """A path as a relative URL, in which a few characters and stray bytes need escapes."""
    from urllib.parse import quote

    return re.sub(r"[%#?\\\x00-\x1f\udc80-\udcff]", lambda m: quote(os.fsencode(m[0])), path)


def _specifier(name: str) -> str:
    if letter := re.search(r"[\\\ud800-\udfff]", name):
        cause = "has a backslash" if letter[0] == "\\" else "is not UTF-8"
        message = f"{name}.js could not be imported, because its name {cause}"
        raise failure(Code.USAGE, message, "rename the entry, or build without --emit js")
    return _string(f"./{url_path(name)}.js")


def _string(text: str) -> str:
    """A literal that is ASCII, and that cannot end a <script> element."""
    return re.sub(r"<(?=[/!])", r"\\u003c", json.dumps(text))
