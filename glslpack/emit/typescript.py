"""The .d.ts file beside a bundle's module: its uniforms and blocks as TypeScript types."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from glslpack.emit import BANNER
from glslpack.semantics.builtins import builtin_type
from glslpack.semantics.types import INT

if TYPE_CHECKING:
    from glslpack.semantics.reflection import Interface
    from glslpack.semantics.variables import Variable

_TYPED_ARRAYS = {"float": "Float32Array", "uint": "Uint32Array", "double": "Float64Array"}


def declarations(interface: "Interface", mangled: Iterable[str] | None = None) -> str:
    """The text of the .d.ts file. `mangled` has the keys of the module's `names`, if it has any."""
    uniforms = interface.uniforms
    # A block is looked up by its own name, and not by its instance's.
    blocks = [replace(block, name=block.type, sizes=()) for block in interface.blocks]
    names = [name for uniform in uniforms for name in _location_names(uniform.name, uniform)]
    lines = [
        "declare const source: string;",
        "export default source;",
        "",
        "/** The value that each uniform takes. A sampler takes a texture unit. */",
        f"export type Uniforms = {_object_type(uniforms, '')};",
        "",
        "/** The names that getUniformLocation knows. */",
        "export type UniformName ="
        + ("".join(f"\n  | {name}" for name in names) or " never")
        + ";",
        "",
        "/** The members of each block. */",
        f"export type Blocks = {_object_type(blocks, '')};\n",
    ]
    if mangled is not None:
        lines += [
            "/** The bundle's name for each of the source's. The types above have the source's. */",
            "export declare const names: {",
            *(f'  readonly "{name}": string;' for name in mangled),
            "};\n",
        ]
    return BANNER + "\n".join(lines)


def _object_type(variables: Sequence["Variable"], indent: str) -> str:
    if not variables:
        return "Record<string, never>"  # "{}" would accept any name.
    inner = indent + "  "
    fields = (
        f"{inner}/** {variable.type_text} */\n{inner}{variable.name}: {_type(variable, inner)};\n"
        for variable in variables
    )
    return "{\n" + "".join(fields) + indent + "}"


def _type(variable: "Variable", indent: str) -> str:
    type = builtin_type(variable.type) or INT
    typed_array = _TYPED_ARRAYS.get(type.scalar or "", "Int32Array")
    element = "boolean" if type.scalar == "bool" else "number"
    if variable.members:
        element = _object_type(variable.members, indent)
    elif type.components > 1:
        element = f"readonly [{', '.join([element] * type.components)}] | {typed_array}"
    for _ in variable.sizes:
        element = f"ReadonlyArray<{element}>"
    return f"{element} | {typed_array}" if variable.sizes and not variable.members else element


def _location_names(path: str, variable: "Variable") -> Iterator[str]:
    element = path + "[${number}]" * len(variable.sizes)
    if variable.members:
        for member in variable.members:
            yield from _location_names(f"{element}.{member.name}", member)
        return
    # An array of plain values is also known without its last index.
    for name in (element.removesuffix("[${number}]"), element) if variable.sizes else (element,):
        yield f"`{name}`" if "$" in name else f'"{name}"'
