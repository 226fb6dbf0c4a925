"""The meshes that programs are drawn on. Their layout and coordinates are those of three.js."""

import functools
import itertools
import random
from collections.abc import Callable, Mapping, Sequence
from math import acos, cos, pi, sin, sqrt, tau
from typing import NamedTuple

from glslpack.semantics.types import Type

GEOMETRIES = ("quad", "plane", "sphere", "box", "torus", "points")
"""The geometries that a user may choose."""
CANVAS = "canvas"
"""One triangle over the whole canvas, for a lone fragment shader."""
UNIT_QUAD = "unit_quad"
"""The quad of a host whose rectangles run from 0 to 1."""
FLAT = (CANVAS, "quad", UNIT_QUAD)
"""The geometries that fill the canvas, wherever the camera is."""

_POINTS = 2000
_BOX_HALF = 0.7
_RING, _TUBE = 0.8, 0.35

_Vector = tuple[float, ...]


class Attribute(NamedTuple):
    """An input of a vertex shader."""

    name: str
    type: Type
    source: str = ""
    """The field of `Vertex` that feeds the attribute; empty for seeded values."""


class Vertex(NamedTuple):
    """One point of a mesh, with its attributes."""

    position: _Vector
    normal: _Vector
    tangent: _Vector
    uv: _Vector
    color: _Vector = (1, 1, 1)


class Mesh(NamedTuple):
    """Vertices, and the triangles between them. A mesh without triangles is drawn as points."""

    vertices: Sequence[Vertex]
    indices: Sequence[int]

    def numbers(self, attribute: Attribute) -> list[float]:
        """An attribute's components, vertex by vertex.

        Without a source, a matrix is the identity. Other floats are seeded from 0 to 1, and whole
        numbers from 0 to 3.
        """
        type, count = attribute.type, len(self.vertices)
        if type.is_matrix:
            return identity(type) * count
        if attribute.source:
            given = (getattr(vertex, attribute.source) for vertex in self.vertices)
            return [n for vec in given for n in (*vec, *(0, 0, 0, 1)[len(vec) :])[: type.rows]]
        generator = random.Random(attribute.name)
        seeded = [generator.random() for _ in range(count * type.rows)]
        return seeded if type.scalar in ("float", "double") else [int(4 * n) for n in seeded]


def identity(type: Type) -> list[float]:
    """The numbers of the identity matrix of a type."""
    return [float(column == row) for column in range(type.columns) for row in range(type.rows)]


@functools.cache
def make_mesh(name: str) -> Mesh:
    """The mesh for a name in `GEOMETRIES` or `FLAT`. Non-flat meshes are coloured by normal."""
    mesh = _MAKERS[name]()
    if name in FLAT:
        return mesh
    coloured = [v._replace(color=tuple(0.5 + n / 2 for n in v.normal)) for v in mesh.vertices]
    return Mesh(coloured, mesh.indices)


def _grid(columns: int, rows: int, *surfaces: Callable[[float, float], Vertex]) -> Mesh:
    """Each surface, as a function of u and v, cut into cells of two triangles."""
    vertices: list[Vertex] = []
    indices: list[int] = []
    for surface in surfaces:
        for row, column in itertools.product(range(rows), range(columns)):
            low = len(vertices) + row * (columns + 1) + column
            high = low + columns + 1
            indices += (high, low, high + 1, low, low + 1, high + 1)
        points = itertools.product(range(rows + 1), range(columns + 1))
        vertices += (surface(column / columns, row / rows) for row, column in points)
    return Mesh(vertices, indices)


def _square(u: float, v: float) -> Vertex:
    return Vertex((2 * u - 1, 2 * v - 1, 0), (0, 0, 1), (1, 0, 0), (u, v))


def _quad(surface: Callable[[float, float], Vertex]) -> Mesh:
    # In this order, a shader that places 3 or 4 corners by gl_VertexID fills the canvas too.
    return Mesh(_grid(1, 1, surface).vertices, (0, 1, 2, 2, 1, 3))


def _sphere(u: float, v: float) -> Vertex:
    around, radius = tau * u, sin(pi * v)
    point = (-cos(around) * radius, -cos(pi * v), sin(around) * radius)
    return Vertex(point, point, (sin(around), 0, cos(around)), (u, v))


def _torus(u: float, v: float) -> Vertex:
    x, y = cos(tau * u), sin(tau * u)
    normal = (x * cos(tau * v), y * cos(tau * v), sin(tau * v))
    point = tuple(_RING * a + _TUBE * b for a, b in zip((x, y, 0), normal, strict=True))
    return Vertex(point, normal, (-y, x, 0), (u, v))


def _face(normal: _Vector, right: _Vector, up: _Vector, u: float, v: float) -> Vertex:
    axes = zip(normal, right, up, strict=True)
    point = tuple(_BOX_HALF * (n + (2 * u - 1) * a + (2 * v - 1) * b) for n, a, b in axes)
    return Vertex(point, normal, right, (u, v))


def _box() -> Mesh:
    faces = [((s, 0, 0), (0, 0, -s), (0, 1, 0)) for s in (1, -1)]
    faces += [((0, s, 0), (1, 0, 0), (0, 0, -s)) for s in (1, -1)]
    faces += [((0, 0, s), (s, 0, 0), (0, 1, 0)) for s in (1, -1)]
    return _grid(16, 16, *(functools.partial(_face, *face) for face in faces))


def _points() -> Mesh:
    """A Fibonacci lattice, which covers the sphere evenly."""
    turn = (3 - sqrt(5)) / 2
    heights = (acos(1 - (2 * n + 1) / _POINTS) / pi for n in range(_POINTS))
    return Mesh([_sphere(n * turn % 1, v) for n, v in enumerate(heights)], ())


_MAKERS: Mapping[str, Callable[[], Mesh]] = {
    CANVAS: lambda: Mesh([_square(0, 0), _square(2, 0), _square(0, 2)], (0, 1, 2)),
    "quad": lambda: _quad(_square),
    UNIT_QUAD: lambda: _quad(lambda u, v: _square(u, v)._replace(position=(u, v, 0))),
    "plane": lambda: _grid(128, 128, _square),
    "sphere": lambda: _grid(128, 64, _sphere),
    "box": _box,
    "torus": lambda: _grid(128, 48, _torus),
    "points": _points,
}
