"""GLSL types, and the types of operators' results."""

import functools
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from glslpack.syntax.memos import memo
from glslpack.syntax.operators import COMPARISONS, LOGICAL
from glslpack.syntax.scopes import declarations_in
from glslpack.syntax.tokens import names_in

if TYPE_CHECKING:
    from glslpack.semantics.analysis import Symbol

_PREFIX_BY_SCALAR = {"float": "", "int": "i", "uint": "u", "bool": "b", "double": "d"}
_CONVERSION_ORDER = ("bool", "int", "uint", "float", "double")
SWIZZLE_SETS = ("xyzw", "rgba", "stpq")
_SWIZZLE_LETTERS = "".join(SWIZZLE_SETS)


@dataclass(eq=False)
class Struct:
    """The members of a struct or an interface block. Each definition is a type of its own."""

    members: dict[str, "Symbol"] = field(default_factory=dict)
    kind: str = "struct"
    """One of "struct", "block" and, for Vulkan's `buffer_reference`, "reference"."""
    held: frozenset["Type"] = frozenset()
    """The types of the members at any depth. Every struct among them is named "struct"."""

    @classmethod
    def of(cls, members: Iterable["Symbol"]) -> "Struct":
        struct = cls({member.name: member for member in members})
        inner = (held for type in struct.types if type for held in type.within())
        struct.held = frozenset(Type("struct", t.sizes) if t.struct else t for t in inner)
        return struct

    @property
    def types(self) -> list["Type | None"]:
        """The type of each member, in order."""
        return [member.type for member in self.members.values()]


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
    def with_article(self) -> str:
        """The type for a message, such as "a vec2" or "an int"."""
        return f"{'an' if self.name[:1] == 'i' else 'a'} {self}"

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
    def is_integral(self) -> bool:
        """Whether the components are ints or uints."""
        return self.scalar in ("int", "uint")

    @property
    def is_sampler(self) -> bool:
        return "sampler" in self.name and not self.struct

    @property
    def is_block(self) -> bool:
        return bool(self.struct and self.struct.kind == "block")

    @property
    def is_reference(self) -> bool:
        """Whether it is a `buffer_reference` block, or an array of them."""
        return bool(self.struct and self.struct.kind == "reference")

    @property
    def holds_sampler(self) -> bool:
        return not self.scalar and any(part.is_sampler for part in self.within())

    @property
    def holds_array(self) -> bool:
        return any(part.sizes for part in self.within())

    @property
    def components(self) -> int:
        return self.rows * self.columns

    @property
    def locations(self) -> int:
        """How many locations an input or an output of this type takes, arrays aside."""
        return self.columns * (2 if self.scalar == "double" and self.rows > 2 else 1)

    @property
    def length(self) -> int | None:
        """How many elements `value[i]` can pick from; None if an array's size is not known."""
        return self.sizes[0] if self.sizes else self.columns if self.is_matrix else self.rows

    def within(self) -> frozenset["Type"]:
        """This type, and the types of its members at any depth."""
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
INTEGERS = (INT, UINT)


_MATRICES = {
    f"{prefix}mat{shape}": matrix(scalar, columns, rows)
    for prefix, scalar in (("", "float"), ("d", "double"))
    for columns in (2, 3, 4)
    for rows in (2, 3, 4)
    for shape in {f"{columns}x{rows}", str(rows) if rows == columns else f"{columns}x{rows}"}
}
_VECTORS = [vector(scalar, size) for scalar in _PREFIX_BY_SCALAR for size in (1, 2, 3, 4)]
_NUMERIC = _MATRICES | {type.name: type for type in _VECTORS}


def numeric_type(name: str) -> Type | None:
    """The scalar, vector or matrix type of this name."""
    return _NUMERIC.get(name)


def types_match(first: Type | None, second: Type | None) -> bool | None:
    """Whether two types are the same; None if that cannot be told."""
    if first is None or second is None:
        return None
    is_alike = first.name == second.name and first.struct is second.struct
    if not is_alike or len(first.sizes) != len(second.sizes):
        return False
    return None if None in first.sizes or None in second.sizes else first.sizes == second.sizes


def literal_type(text: str) -> Type:
    if text in ("true", "false"):
        return BOOL
    if text[-1] in "uU":
        return UINT
    if text[:2] in ("0x", "0X") or text.isdigit():
        return INT
    return vector("double", 1) if text[-2:] in ("lf", "LF") else FLOAT


@memo(maxsize=1024)
def is_swizzle(name: str) -> bool:
    return len(name) <= 4 and any(not name.strip(letters) for letters in SWIZZLE_SETS)


def swizzle_indices(name: str) -> list[int]:
    """The component that each letter of a swizzle picks."""
    return [_SWIZZLE_LETTERS.index(letter) % 4 for letter in name]


def field_type(base: Type | None, name: str) -> Type | None:
    """The type of a member or a swizzle; None if there is no such field."""
    if base is None or base.sizes:
        return None
    if base.struct:
        return base.struct.members[name].type if name in base.struct.members else None
    return vector(base.scalar, len(name)) if base.scalar and is_swizzle(name) else None


def binary_type(symbol: str, left: Type | None, right: Type | None) -> Type | None:
    """The result type of a binary operator. The operands are not checked."""
    if symbol == ",":
        return right
    if symbol in COMPARISONS or symbol in LOGICAL:
        return BOOL
    if symbol in ("<<", ">>"):
        return left
    if not (left and right and left.scalar and right.scalar) or left.sizes or right.sizes:
        return None
    if left.scalar == right.scalar and left.columns == right.columns == 1:
        return left if left.rows > 1 else right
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


def declares_float(code: str) -> bool:
    """Whether comment-free code declares anything of a floating-point type."""
    specifiers = " ".join(code[slice(*token.specifiers)] for token in declarations_in(code))
    return any(type and type.scalar == "float" for type in map(numeric_type, names_in(specifiers)))
