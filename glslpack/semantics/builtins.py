"""The functions and variables that GLSL itself provides."""

import re
from collections.abc import Sequence

from glslpack.semantics.types import (
    BOOL,
    FLOAT,
    INT,
    UINT,
    VOID,
    Type,
    builtin_type,
    matrix,
    vector,
)
from glslpack.syntax.language import ES_100, ES_300, Version
from glslpack.syntax.tokens import KEYWORDS, word_set

_COMPONENTWISE = word_set("""
    radians degrees sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh pow exp log exp2
    log2 sqrt inversesqrt abs sign floor trunc round roundEven ceil fract mod min max clamp mix
    step smoothstep fma ldexp normalize cross faceforward reflect refract not""")
DERIVATIVES = word_set("""
    dFdx dFdy fwidth dFdxFine dFdyFine fwidthFine dFdxCoarse dFdyCoarse fwidthCoarse""")
_LIKE_FIRST_ARGUMENT = DERIVATIVES | word_set("""
    modf frexp matrixCompMult inverse uaddCarry usubBorrow bitfieldExtract bitfieldInsert
    bitfieldReverse interpolateAtCentroid interpolateAtSample interpolateAtOffset""")
_SCALAR_OF_FIRST = word_set("length distance dot determinant")
_SHAPED_LIKE_FIRST = {
    name: scalar
    for scalar, names in {
        "bool": "lessThan lessThanEqual greaterThan greaterThanEqual equal notEqual isnan isinf",
        "int": "floatBitsToInt bitCount findLSB findMSB",
        "uint": "floatBitsToUint",
        "float": "intBitsToFloat uintBitsToFloat",
    }.items()
    for name in names.split()
}
_FIXED_RESULT = {
    name: result
    for result, names in {
        BOOL: "any all",
        UINT: "packSnorm2x16 packUnorm2x16 packHalf2x16 packSnorm4x8 packUnorm4x8",
        vector("float", 2): "unpackSnorm2x16 unpackUnorm2x16 unpackHalf2x16",
        vector("float", 4): "unpackSnorm4x8 unpackUnorm4x8",
        VOID: "umulExtended imulExtended",
    }.items()
    for name in names.split()
}
_TEXTURE_LOOKUP = re.compile(
    r"(texture(1D|2D|3D|Cube|2DRect)?|shadow[12]D)(Proj)?(Lod|Grad)?(Offset)?(EXT|ARB)?"
    r"|texelFetch(Offset)?|textureGather(Offsets?)?"
)
# Built-ins that may have effects, or whose result this module does not work out.
_OTHER = re.compile(
    r"texture(Size|Samples|QueryLod|QueryLevels)|image(Size|Samples|Load|Store|Atomic\w+)"
    r"|atomic(Add|Min|Max|And|Or|Xor|Exchange|CompSwap|Counter\w*)|(un)?packDouble2x32"
    r"|barrier|(groupM|m)emoryBarrier\w*|(Emit|End)(Stream)?(Vertex|Primitive)|noise[1-4]"
    r"|ftransform|anyInvocation|allInvocations(Equal)?"
)
OUT_ARGUMENTS = {
    "modf": (1,), "frexp": (1,), "uaddCarry": (2,), "usubBorrow": (2,),
    "umulExtended": (2, 3), "imulExtended": (2, 3),
}  # fmt: skip
_ARITHMETIC = frozenset(
    {"transpose", "outerProduct"}.union(
        _COMPONENTWISE, _LIKE_FIRST_ARGUMENT, _SCALAR_OF_FIRST, _SHAPED_LIKE_FIRST, _FIXED_RESULT
    )
)

VARIABLES = {
    "gl_FragCoord": vector("float", 4),
    "gl_FragColor": vector("float", 4),
    "gl_FragData": vector("float", 4)._replace(sizes=(None,)),
    "gl_FragDepth": FLOAT,
    "gl_FrontFacing": BOOL,
    "gl_PointCoord": vector("float", 2),
    "gl_PointSize": FLOAT,
    "gl_Position": vector("float", 4),
    "gl_VertexID": INT,
    "gl_InstanceID": INT,
}


def is_texture_lookup(name: str) -> bool:
    return _TEXTURE_LOOKUP.fullmatch(name) is not None


def is_builtin_function(name: str) -> bool:
    return name in _ARITHMETIC or is_texture_lookup(name) or _OTHER.fullmatch(name) is not None


def version_has_function(version: Version, name: str) -> bool:
    """Exact for WebGL's two versions; any other is taken to have every built-in."""
    if not is_builtin_function(name) or version not in (ES_100, ES_300):
        return is_builtin_function(name)
    # Imported late: a plain build has no need to read the table.
    from glslpack.semantics.library import availability

    usual = {str(version.number), "vert", "frag", "GL_OES_standard_derivatives"}
    return any(each <= usual for each in availability(name))


def is_pure_function(name: str) -> bool:
    """Whether a call of this built-in does nothing but return a value."""
    if name in OUT_ARGUMENTS:
        return False
    return name in _ARITHMETIC or name == "textureSize" or is_texture_lookup(name)


def is_reserved(name: str) -> bool:
    """Whether the name means something to GLSL, in any version."""
    return (
        name in KEYWORDS
        or name.startswith(("gl_", "GL_", "__"))
        or builtin_type(name) is not None
        or is_builtin_function(name)
    )


def result_type(name: str, arguments: Sequence[Type | None]) -> Type | None:
    """What a built-in function returns; None if that is not known."""
    if name in _FIXED_RESULT:
        return _FIXED_RESULT[name]
    first = arguments[0] if arguments else None
    if first is None:
        return None
    if name == "textureSize" or is_texture_lookup(name):
        return _texture_result(name, first.name)
    known = [argument for argument in arguments if argument and argument.is_basic]
    if first.scalar is None or len(known) < len(arguments):
        return None
    if name in _COMPONENTWISE:
        # Mixed scalars mean desktop conversions, apart from mix's selector and ldexp's exponent.
        same = known[:-1] if name == "ldexp" or known[-1].scalar == "bool" else known
        if any(argument.scalar != first.scalar for argument in same):
            return None
        if first.scalar in ("int", "uint") and name not in "abs sign min max clamp mix".split():
            return None
        return vector(first.scalar, max(argument.rows for argument in known))
    if name in _LIKE_FIRST_ARGUMENT:
        return first
    if name in _SCALAR_OF_FIRST:
        return vector("double" if first.scalar == "double" else "float", 1)
    if name in _SHAPED_LIKE_FIRST:
        return vector(_SHAPED_LIKE_FIRST[name], first.rows)
    if name == "transpose" and first.is_matrix:
        return matrix(first.scalar, first.rows, first.columns)
    if name == "outerProduct" and first.scalar == "float":
        return matrix(first.scalar, known[-1].rows, first.rows)
    return None


def _texture_result(name: str, sampler: str) -> Type | None:
    if "sampler" not in sampler:
        return None
    if name == "textureSize":
        size = 3 if "3D" in sampler else 1 if "1D" in sampler or "Buffer" in sampler else 2
        return vector("int", size + ("Array" in sampler))
    if "Shadow" in sampler:
        return None if name.startswith(("shadow", "textureGather")) else FLOAT
    return vector({"i": "int", "u": "uint"}.get(sampler[0], "float"), 4)
