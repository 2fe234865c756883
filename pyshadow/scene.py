"""Meshes gathered into one immutable world."""

import itertools
import math
import os
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from . import checks, vectors
from .checks import Color
from .frozen import Array, Frozen, lazy, read_only
from .limits import MAX_COORDINATE, MAX_INTENSITY, MAX_MESHES, MAX_TRIANGLES
from .mesh import IDENTITY, Mesh, apply
from .vectors import Vec3

UP_AXES = {"y": (0.0, 1.0, 0.0), "z": (0.0, 0.0, 1.0)}
CORNERS = np.array(list(itertools.product((False, True), repeat=3)))


class Extent(NamedTuple):
    """Both back ends draw in "scene units", `(world - centre) * unit`, where the scene's diagonal is just under 1."""

    centre: Vec3
    half: Vec3  # of a box around the scene, in scene units; loose around rotated meshes
    unit: float  # a power of two


class Scene(Frozen):
    """Immutable, picklable, and prepared once however often it is drawn.

    meshes: `Mesh`, `trimesh.Trimesh` or `trimesh.Scene` objects, or one of them.
    ambient: the light that reaches everything, 1 being full brightness.
    background: colour from 0 to 255.
    up: "y" or "z"; `Camera.framing` and `Planar` go by it.
    """

    meshes: tuple[Mesh, ...]
    ambient: float
    background: Color
    up: str
    triangle_count: int
    vertex_count: int
    placements: Array
    extent: Extent

    def __init__(
        self, meshes: Any = (), *, ambient: float = 0.25, background: ArrayLike = (0, 0, 0), up: str = "y"
    ) -> None:
        found = tuple(_gather(meshes))
        triangle_count = sum(len(mesh.faces) for mesh in found)
        if triangle_count > MAX_TRIANGLES:
            raise ValueError(f"meshes hold {triangle_count:,} triangles; the limit is {MAX_TRIANGLES:,}")
        placements, extent = _place(found)
        vars(self).update(
            meshes=found,
            ambient=checks.number("ambient", ambient, 0, MAX_INTENSITY),
            background=checks.color("background", background),
            up=checks.choice("up", up, UP_AXES),
            triangle_count=triangle_count,
            vertex_count=sum(len(mesh.vertices) for mesh in found),
            placements=read_only(placements),
            extent=extent,
        )

    @classmethod
    def load(cls, path: str | os.PathLike[str], **options: Any) -> "Scene":
        """Reads an OBJ, glTF, GLB, STL, PLY or OFF file at its true size. `options` are those of `Scene`."""
        from .loading import read_meshes

        return cls(read_meshes(path), **options)

    def __repr__(self) -> str:
        return f"<Scene: {len(self.meshes):,} meshes, {self.triangle_count:,} triangles>"

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "compiled"}

    @lazy
    def bounds(self) -> Array:
        """float64 (2, 3): the least and greatest world coordinates of any triangle; zeros if there is none."""
        corners = []
        for mesh in self.meshes:
            if mesh.transform is IDENTITY and len(mesh.faces):
                corners += [mesh.shape.low, mesh.shape.high]
            elif len(mesh.faces):
                points = apply(mesh.transform, mesh.shape.used_vertices())
                corners += [points.min(axis=0), points.max(axis=0)]
        found = np.array(corners or [(0.0, 0.0, 0.0)])
        return read_only(np.array([found.min(axis=0), found.max(axis=0)]))


def _is_trimesh(value: object) -> bool:
    return any(kind.__module__.partition(".")[0] == "trimesh" for kind in type(value).__mro__)


def _gather(meshes: Any) -> Iterable[Mesh]:
    if isinstance(meshes, Mesh) or _is_trimesh(meshes):
        meshes = [meshes]
    if isinstance(meshes, str | os.PathLike) or not isinstance(meshes, Iterable):
        raise TypeError(f"meshes must be a list of Mesh, not {type(meshes).__name__}; Scene.load reads a file")
    for index, mesh in enumerate(meshes):
        if index == MAX_MESHES:
            raise ValueError(f"meshes has over {MAX_MESHES:,} entries, which is the limit")
        if isinstance(mesh, Mesh) or not _is_trimesh(mesh):
            yield checks.instance(f"meshes[{index}]", mesh, Mesh)
        else:
            from .loading import from_trimesh

            yield from from_trimesh(mesh)


def _place(meshes: tuple[Mesh, ...]) -> tuple[Array, Extent]:
    """Each mesh's (3, 4) matrix from local float32 coordinates to scene units, and the box around them all."""
    transforms = np.array([mesh.transform for mesh in meshes]).reshape(-1, 4, 4)
    frames = np.array([(*m.shape.origin, *m.shape.low, *m.shape.high, m.shape.scale) for m in meshes]).reshape(-1, 10)
    placements = transforms[:, :3] * frames[:, 9, None, None]
    placements[:, :, 3] = apply(transforms, frames[:, :3])

    corners = apply(transforms[:, None], np.where(CORNERS, frames[:, None, 6:9], frames[:, None, 3:6]))
    if (too_far := np.abs(corners) > MAX_COORDINATE).any():
        raise ValueError(f"the transform of meshes[{np.argwhere(too_far)[0, 0]}] moves it past {MAX_COORDINATE:g}")
    corners = corners[np.array([len(mesh.faces) > 0 for mesh in meshes], bool)].reshape(-1, 3)
    if not len(corners):
        corners = np.zeros((1, 3))
    low, high = tuple(corners.min(axis=0).tolist()), tuple(corners.max(axis=0).tolist())
    centre, size = vectors.scale(vectors.add(low, high), 0.5), vectors.subtract(high, low)
    unit = math.ldexp(1.0, -math.frexp(vectors.length(size))[1])
    placements[:, :, 3] -= centre
    return placements * unit, Extent(centre, vectors.scale(size, unit / 2), unit)
