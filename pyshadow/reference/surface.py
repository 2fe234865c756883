"""The camera pass: what each covered pixel sees, in view space."""

import numpy as np

from .algebra import Values, after, cofactors, cross, dot, f32, length, moved, normal_of, normalised, turned, whole
from .geometry import NORMAL_LENGTH, Geometry
from .projection import TILE, Lens
from .raster import draw
from .textures import filtered

LENGTH_SCALE = 2.0**20  # keeps the areas of tiny triangles within float32


class Surface:
    """Every array has one entry per covered pixel along its last axis."""

    def __init__(self, geometry: Geometry, lens: Lens) -> None:
        self.geometry, self.lens = geometry, lens
        keys, nearest = draw(geometry, geometry.triangles, lens.projection, lens.width, lens.height, lens.far_key)
        self.pixel = np.flatnonzero(nearest >= 0)
        self.key, self.triangles = keys[self.pixel], geometry.triangles.subset(nearest[self.pixel])
        self.row, self.column = np.divmod(self.pixel, lens.width)

        # Rays are float32 steps from the first of their tile.
        i, j = self.column % TILE, self.row % TILE
        first_ray = moved(lens.rays, (self.column - i, self.row - j, 0))
        (self._x_per_column, self._x_per_row), (_, self._y_per_row) = f32(lens.rays[:, :2])
        self._steps = np.array([f32(i) * self._x_per_column + f32(j) * self._x_per_row, f32(j) * self._y_per_row])
        x, y = f32(first_ray) + self._steps
        z = 1 / self.key if lens.perspective else -self.key
        self.point = np.array([x * z, y * z, z] if lens.perspective else [x, y, z])

        self.corners = geometry.corners(self.triangles, lens.to_view)
        across = normal_of(self.corners)
        self.is_front = (dot(across, self.corners[0]) if lens.perspective else across[2]) < 0
        across = f32(across * LENGTH_SCALE**2)
        self.area = length(across)  # twice
        scale = f32(np.where(self.is_front, 1, -1)) / self.area
        self.face = across * scale  # the unit normal on the viewer's side

        def sheared(a: Values, parallel_w: int) -> Values:
            w = a[2] if lens.perspective else np.full_like(a[2], parallel_w)
            return f32(np.array([*(a[:2] - first_ray * w), w]) * LENGTH_SCALE)

        first = sheared(self.corners[0], 1)
        second, third = (sheared(corner - self.corners[0], 0) for corner in self.corners[1:])
        # Planes, over the steps, of 1 and of the last two corners' weights, all divided by w.
        self._weights = np.array([cross(third, second), cross(first, third), cross(second, first)]) * scale
        self.normal = self._shading_normal()
        self.texel = self._texels()
        self.color = tinted(self._blended_color(), self.texel)

    def _plane(self, values: Values) -> Values:
        unit, second, third = self._weights
        return unit * values[0] + second * (values[1] - values[0]) + third * (values[2] - values[0])

    def _at_pixels(self, plane: Values) -> Values:
        return (plane[2] + plane[1] * self._steps[1]) + plane[0] * self._steps[0]

    def _shading_normal(self) -> Values:
        matrix = cofactors(after(self.lens.to_view, self.geometry.placements))
        matrix = f32(matrix * (1 / np.abs(matrix).max(axis=(0, 1))))[..., self.triangles.mesh]
        normals = np.array([turned(matrix, normal) for normal in self.triangles.normals])
        normals = np.where(dot(normals[0] + normals[1] + normals[2], self.face) < 0, -normals, normals)
        normals = np.where(self.triangles.normals.any(axis=1, keepdims=True), normals, self.face * f32(NORMAL_LENGTH))
        return normalised(np.array([self._at_pixels(self._plane(normals[:, axis])) for axis in range(3)]))

    def _blended_color(self) -> Values:
        first, second, third = f32(self.triangles.colors)
        unit, *weights = (self._at_pixels(plane) for plane in self._weights)
        blend = first + weights[0] * (1 / unit) * (second - first) + weights[1] * (1 / unit) * (third - first)
        blends = np.array([mesh.shape.vertex_color is not None for mesh in self.geometry.scene.meshes], bool)
        return whole(np.where(blends[self.triangles.mesh], blend, first), 0, 255)

    def _texels(self) -> Values:
        texels = np.full((3, len(self.pixel)), 255)
        meshes = self.geometry.scene.meshes
        textures = {index: texture for index in np.unique(self.triangles.mesh) if (texture := meshes[index].texture)}
        if not textures:
            return texels
        uv, unit = self.triangles.uv, self._weights[0]
        w = 1 / self._at_pixels(unit)
        planes = np.stack([self._plane(uv[:, axis] - uv[0, axis]) for axis in range(2)], axis=1)
        change = self._at_pixels(planes) * w
        per_x, per_y = (planes[0] - change * unit[0]) * w, (planes[1] - change * unit[1]) * w
        steps = np.array([per_x * self._x_per_column, per_x * self._x_per_row + per_y * self._y_per_row])
        u, v = uv[0] + change
        for index, texture in textures.items():
            own = self.triangles.mesh == index
            texels[:, own] = filtered(texture, u[own], v[own], steps[..., own])[:3]
        return texels


def tinted(color: Values, factor: Values) -> Values:
    return (color * factor + 127) // 255
