"""The orbit camera, and the matrices that it gives a pass."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from glslpack.hosts import Feed
from glslpack.render.meshes import FLAT, UNIT_QUAD

FIELD_OF_VIEW = 45  # Degrees, from the bottom to the top.
NEAR, FAR = 0.1, 100.0

_Matrix = Sequence[float]
"""Sixteen numbers, column by column."""


class Camera(NamedTuple):
    """A camera that looks at the origin, with y up. With both angles at 0 it is on the z axis."""

    azimuth: float = 25.0
    """Degrees towards +x."""
    elevation: float = 20.0
    """Degrees upwards."""
    distance: float = 3.6

    def orbited(self, right: float, up: float) -> "Camera":
        """The camera after a drag, given in canvas heights. The mesh follows the pointer."""
        elevation = min(max(self.elevation - 180 * up, -90), 90)
        return Camera((self.azimuth - 180 * right) % 360, elevation, self.distance)

    def zoomed(self, steps: float) -> "Camera":
        return self._replace(distance=min(max(self.distance * 0.9**steps, 2 * NEAR), FAR / 2))


def camera_feeds(
    camera: Camera, geometry: str, aspect: float, y_down: bool
) -> dict[Feed, Sequence[float]]:
    """The matrices and the camera's position. A flat geometry is made to fill the canvas."""
    flip = -1 if y_down else 1
    model = _affine(2, -1, -1) if geometry == UNIT_QUAD else _affine()
    view, position = _affine(), [0.0, 0.0, 1.0]
    projection: _Matrix = [1, 0, 0, 0, 0, flip, 0, 0, 0, 0, -1, 0, 0, 0, 0, 1]
    rotation = view
    if geometry not in FLAT:
        turn, tilt = math.radians(camera.azimuth), math.radians(flip * camera.elevation)
        right = (math.cos(turn), 0, -math.sin(turn))
        up = (-math.sin(tilt) * math.sin(turn), math.cos(tilt), -math.sin(tilt) * math.cos(turn))
        back = (math.cos(tilt) * math.sin(turn), math.sin(tilt), math.cos(tilt) * math.cos(turn))
        rotation = [n for row in zip(right, up, back, strict=True) for n in (*row, 0)]
        rotation += [0, 0, 0, 1]
        view = _product(_affine(z=-camera.distance), rotation)
        position = [camera.distance * component for component in back]
        zoom, depth = 1 / math.tan(math.radians(FIELD_OF_VIEW / 2)), NEAR - FAR
        projection = [
            zoom / aspect, 0, 0, 0,
            0, flip * zoom, 0, 0,
            0, 0, (FAR + NEAR) / depth, -1,
            0, 0, 2 * FAR * NEAR / depth, 0,
        ]  # fmt: skip
    model_view = _product(view, model)
    return {
        "camera_position": position,
        "model": model,
        "view": view,
        "projection": projection,
        "model_view": model_view,
        "view_projection": _product(projection, view),
        "model_view_projection": _product(projection, model_view),
        "normal_matrix": rotation,
    }


def _affine(scale: float = 1, x: float = 0, y: float = 0, z: float = 0) -> list[float]:
    """The matrix that scales x and y, and then translates."""
    return [scale, 0, 0, 0, 0, scale, 0, 0, 0, 0, 1, 0, x, y, z, 1]


def _product(left: _Matrix, right: _Matrix) -> list[float]:
    return [
        sum(left[4 * k + row] * right[4 * column + k] for k in range(4))
        for column in range(4)
        for row in range(4)
    ]
