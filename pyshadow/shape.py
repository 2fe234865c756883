"""The geometry that meshes with different transforms share."""

import math
from typing import Any

import numpy as np

from . import checks
from .frozen import Array, Frozen, read_only
from .limits import MAX_TRIANGLES
from .vectors import Vec3


class Shape(Frozen):
    """Checked, private copies of a mesh's arrays, and the frame in which they are narrowed to float32."""

    vertices: Array
    faces: Array
    normals: Array | None
    vertex_color: Array | None
    face_color: Array | None
    uv: Array | None
    low: Vec3
    high: Vec3
    origin: Vec3
    scale: float

    def __init__(
        self, vertices: Any, faces: Any, normals: Any, vertex_color: Array | None, face_color: Any, uv: Any
    ) -> None:
        for name, rows, most in (("faces", faces, MAX_TRIANGLES), ("vertices", vertices, 3 * MAX_TRIANGLES)):
            if isinstance(rows, np.ndarray) and rows.ndim == 2 and len(rows) > most:
                raise ValueError(f"{name} has {len(rows):,} rows; the limit is {most:,}")
        vertices = checks.array("vertices", vertices, (None, 3))
        vertices = np.array(vertices, np.float32 if vertices.dtype == np.float32 else np.float64, order="C")
        count = len(vertices)
        faces = _indices(faces, count)
        if vertex_color is not None:
            checks.array("color", vertex_color, (3,), (count, 3))
        if normals is not None:
            normals = np.array(checks.array("normals", normals, (count, 3)), np.float32, order="C")
        if face_color is not None:
            face_color = checks.colors("face_color", face_color, (len(faces), 3))
        if uv is not None:
            uv = np.array(checks.array("uv", uv, (count, 2)), np.float32, order="C")
        self.__setstate__(
            {"vertices": vertices, "faces": faces, "normals": normals, "uv": uv}
            | {"vertex_color": vertex_color, "face_color": face_color}
        )
        self._choose_frame()

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "compiled"}

    def used_vertices(self) -> Array:
        used = np.zeros(len(self.vertices), bool)
        used[self.faces] = True
        return self.vertices if used.all() else self.vertices[used]

    def _choose_frame(self) -> None:
        """The origin sits on a coarse grid, so that meshes that touch round their common vertices alike."""
        columns = np.ascontiguousarray(self.used_vertices().T) if len(self.faces) else np.zeros((3, 1))
        low, high = columns.min(axis=1).tolist(), columns.max(axis=1).tolist()
        size = max(b - a for a, b in zip(low, high, strict=True))
        scale = math.ldexp(1.0, math.frexp(max(size, 1e-100))[1])
        step = 16 * scale
        origin = tuple(round((a + b) / 2 / step) * step for a, b in zip(low, high, strict=True))
        vars(self).update(low=tuple(low), high=tuple(high), origin=origin, scale=scale)

    def local_vertices(self) -> Array:
        """float32 (V, 3): what both back ends draw. A vertex is `origin + scale * local`."""
        local = np.empty(self.vertices.shape, np.float32)
        moved = self.vertices - np.array(self.origin) if any(self.origin) else self.vertices
        with np.errstate(over="ignore"):  # only vertices that no face uses can overflow
            np.divide(moved, self.scale, out=local, dtype=np.float64, casting="same_kind")
        return read_only(local)


def _indices(faces: Any, vertex_count: int) -> Array:
    found = checks.array("faces", faces, (None, 3))
    if found.size and (found.min() < 0 or int(found.max()) >= vertex_count):
        where = np.argwhere((found < 0) | (found >= np.int64(vertex_count)))[0].tolist()
        raise ValueError(f"faces{where} is {found[tuple(where)]}: index out of range for {vertex_count} vertices")
    indices = np.array(found, np.int32, order="C")
    if found.dtype.kind == "f" and (indices != found).any():
        raise ValueError("faces must hold whole numbers: they are indices into vertices")
    return indices
