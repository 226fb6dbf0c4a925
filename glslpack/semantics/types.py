"""GLSL types, and the types of operators' results."""

import functools
import re
from dataclasses import dataclass, field
from typing import NamedTuple

from glslpack.syntax.operators import COMPARISONS, LOGICAL

_PREFIX_BY_SCALAR = {"float": "", "int": "i", "uint": "u", "bool": "b", "double": "d"}
_SCALAR_BY_PREFIX = {prefix: scalar for scalar, prefix in _PREFIX_BY_SCALAR.items()}
_CONVERSION_ORDER = ("bool", "int", "uint", "float", "double")
_OPAQUE = re.compile(
    r"[iu]?(sampler|image)(1D|2D|3D|Cube|Buffer)(Rect|MS)?(Array)?(Shadow)?"
    r"|samplerExternalOES|atomic_uint|void"
)
SWIZZLE_SETS = ("xyzw", "rgba", "stpq")


@dataclass(eq=False)
class Struct:
    """The members of a struct or an interface block. Each definition is a type of its own."""

    members: dict[str, "Type | None"] = field(default_factory=dict)
    precisions: dict[str, str | None] = field(default_factory=dict)
    is_block: bool = False
    held: frozenset["Type"] = frozenset()
    """The types of its members at any depth. Those that are structs are all named "struct"."""


class Type(NamedTuple):
    """A GLSL type: a scalar, vector, matrix, struct or opaque type, or an array of one."""

    name: str
    sizes: tuple[int | None, ...] = ()
    """Array sizes, outermost first; None where a size is not known."""
    struct: Struct | None = None
    scalar: str | None = None
    """For scalars, vectors and matrices: the type of one component."""
    rows: int = 1
    columns: int = 1

    def __str__(self) -> str:
        return self.name + "".join(f"[{size or ''}]" for size in self.sizes)

    @property
    def is_basic(self) -> bool:
        """Whether this is a scalar, a vector or a matrix."""
        return self.scalar is not None and not self.sizes

    @property
    def is_matrix(self) -> bool:
        return self.is_basic and self.columns > 1

    @property
    def is_vector(self) -> bool:
        return self.is_basic and self.columns == 1 and self.rows > 1

    @property
    def is_scalar(self) -> bool:
        return self.is_basic and self.rows == 1

    @property
    def components(self) -> int:
        return self.rows * self.columns

    def within(self) -> frozenset["Type"]:
        """This type, and all that it holds."""
        return (self.struct.held if self.struct else frozenset()) | {self}

    def element(self) -> "Type | None":
        """The type of `value[i]`."""
        if self.sizes:
            return self._replace(sizes=self.sizes[1:])
        if self.scalar is None or self.rows == 1:
            return None
        return vector(self.scalar, self.rows if self.is_matrix else 1)


@functools.cache
def vector(scalar: str, size: int) -> Type:
    name = scalar if size == 1 else f"{_PREFIX_BY_SCALAR[scalar]}vec{size}"
    return Type(name, scalar=scalar, rows=size)


def matrix(scalar: str, columns: int, rows: int) -> Type:
    shape = str(rows) if rows == columns else f"{columns}x{rows}"
    return Type(f"{_PREFIX_BY_SCALAR[scalar]}mat{shape}", (), None, scalar, rows, columns)


FLOAT, INT, UINT, BOOL = (vector(scalar, 1) for scalar in ("float", "int", "uint", "bool"))
VOID = Type("void")


@functools.lru_cache(maxsize=4096)
def builtin_type(name: str) -> Type | None:
    if name in _PREFIX_BY_SCALAR:
        return vector(name, 1)
    if match := re.fullmatch(r"([iubd]?)vec([234])", name):
        return vector(_SCALAR_BY_PREFIX[match[1]], int(match[2]))
    if match := re.fullmatch(r"(d?)mat([234])(?:x([234]))?", name):
        return matrix(_SCALAR_BY_PREFIX[match[1]], int(match[2]), int(match[3] or match[2]))
    return Type(name) if _OPAQUE.fullmatch(name) else None


def literal_type(text: str) -> Type:
    if text in ("true", "false"):
        return BOOL
    if text[-1] in "uU":
        return UINT
    if text[:2] in ("0x", "0X") or text.isdigit():
        return INT
    return vector("double", 1) if text[-2:] in ("lf", "LF") else FLOAT


def is_swizzle(name: str) -> bool:
    return len(name) <= 4 and any(not name.strip(letters) for letters in SWIZZLE_SETS)


def field_type(base: Type | None, name: str) -> Type | None:
    if base is None or base.sizes:
        return None
    if base.struct:
        return base.struct.members.get(name)
    return vector(base.scalar, len(name)) if base.scalar and is_swizzle(name) else None


def binary_type(symbol: str, left: Type | None, right: Type | None) -> Type | None:
    if symbol == ",":
        return right
    if symbol in COMPARISONS or symbol in LOGICAL:
        return BOOL
    if symbol in ("<<", ">>"):
        return left
    if not (left and right and left.scalar and right.scalar) or left.sizes or right.sizes:
        return None
    # Desktop GLSL converts the narrower operand.
    scalar = max(left.scalar, right.scalar, key=_CONVERSION_ORDER.index)
    if symbol == "*" and left.is_matrix and right.is_matrix:
        return matrix(scalar, right.columns, left.rows)
    if symbol == "*" and left.is_matrix and right.is_vector:
        return vector(scalar, left.rows)
    if symbol == "*" and left.is_vector and right.is_matrix:
        return vector(scalar, right.columns)
    shape = right if left.is_scalar else left
    if shape.is_matrix:
        return matrix(scalar, shape.columns, shape.rows)
    return vector(scalar, shape.rows)
