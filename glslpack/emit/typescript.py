"""The .d.ts file beside a bundle's module: its uniforms and blocks as TypeScript types."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from glslpack.emit.modules import BANNER

Variable = Mapping[str, Any]
"""As in the manifest: a name, a type, and perhaps sizes and members."""

_NUMERIC = re.compile(r"([biud]?)(?:vec([234])|mat([234])(?:x([234]))?)")
_PREFIX_OF_SCALAR = {"float": "", "bool": "b", "int": "i", "uint": "u", "double": "d"}
_TYPED_ARRAYS = {
    "": "Float32Array",
    "b": "Int32Array",
    "i": "Int32Array",
    "u": "Uint32Array",
    "d": "Float64Array",
}


def declarations(interface: Mapping[str, Sequence[Variable]]) -> str:
    uniforms = interface["uniforms"]
    # A block is looked up by its own name, and not by its instance's.
    blocks = [{**block, "name": block["type"], "sizes": ()} for block in interface["blocks"]]
    names = [name for each in uniforms for name in _location_names(each["name"], each)]
    lines = [
        "declare const source: string;",
        "export default source;",
        "",
        "/** The value that each uniform takes. A sampler takes a texture unit. */",
        f"export type Uniforms = {_object(uniforms, '')};",
        "",
        "/** The names that getUniformLocation knows. */",
        "export type UniformName ="
        + ("".join(f"\n  | {each}" for each in names) or " never")
        + ";",
        "",
        "/** The members of each block. */",
        f"export type Blocks = {_object(blocks, '')};\n",
    ]
    return BANNER + "\n".join(lines)


def _object(variables: Sequence[Variable], indent: str) -> str:
    if not variables:
        return "Record<string, never>"  # "{}" would accept any name.
    inner = indent + "  "
    fields = (
        f"{inner}/** {_glsl_type(each)} */\n{inner}{each['name']}: {_type(each, inner)};\n"
        for each in variables
    )
    return "{\n" + "".join(fields) + indent + "}"


def _glsl_type(variable: Variable) -> str:
    return str(variable["type"]) + "".join(f"[{size or ''}]" for size in variable.get("sizes", ()))


def _type(variable: Variable, indent: str) -> str:
    name, sizes = variable["type"], variable.get("sizes", ())
    numeric = _NUMERIC.fullmatch(name)
    prefix = numeric[1] if numeric else _PREFIX_OF_SCALAR.get(name, "i")
    element = "boolean" if prefix == "b" else "number"
    if members := variable.get("members"):
        element = _object(members, indent)
    elif numeric:
        count = int(numeric[2] or 0) or int(numeric[3]) * int(numeric[4] or numeric[3])
        element = f"readonly [{', '.join([element] * count)}] | {_TYPED_ARRAYS[prefix]}"
    for _ in sizes:
        element = f"ReadonlyArray<{element}>"
    return f"{element} | {_TYPED_ARRAYS[prefix]}" if sizes and not members else element


def _location_names(path: str, variable: Variable) -> Iterator[str]:
    sizes = variable.get("sizes", ())
    element = path + "[${number}]" * len(sizes)
    if members := variable.get("members"):
        for member in members:
            yield from _location_names(f"{element}.{member['name']}", member)
        return
    # An array of plain values is also known without its last index.
    for name in (element.removesuffix("[${number}]"), element) if sizes else (element,):
        yield f"`{name}`" if "$" in name else f'"{name}"'
