"""Every ray against every triangle, in float64: the truth that pictures are held against."""

from typing import NamedTuple

import numpy as np

import pyshadow as ps

SNAP = 1 / 32  # pixels: twice the grid that vertices snap to
AROUND = np.array([(np.cos(turn), np.sin(turn)) for turn in np.arange(16) * np.pi / 8])


class Seen(NamedTuple):
    """What lies behind each of some picture positions. `triangle` is -1 where nothing does."""

    triangle: np.ndarray
    depth: np.ndarray
    point: np.ndarray
    plane: np.ndarray  # unit normal, on the viewer's side
    weights: np.ndarray  # of the triangle's corners
    to_eye: np.ndarray


def unit(vectors):
    vectors = np.asarray(vectors, float)
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-300)


def dot(a, b):
    return np.sum(a * b, axis=-1)


def even_around(image):
    """Where a pixel equals its eight neighbours."""
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(image, 1, "edge"), (3, 3))
    return (windows == image[..., None, None]).all(axis=(2, 3))


def pixel_centres(camera):
    """(H, W, 2) columns and rows."""
    return np.stack(np.meshgrid(np.arange(camera.width), np.arange(camera.height)), axis=-1) + 0.5


def rays_through(camera, positions):
    """Origins, and directions that advance one unit along the view axis."""
    y = (positions[..., 1] - camera.centre_y) / camera.focal_y
    x = (positions[..., 0] - camera.centre_x - camera.skew * y) / camera.focal_x
    sideways = x[..., None] * camera.right + y[..., None] * camera.down
    if camera.perspective:
        return np.broadcast_to(camera.eye, sideways.shape), sideways + camera.forward
    return sideways + camera.eye, np.broadcast_to(camera.forward, sideways.shape)


def per_triangle(scene, value_of):
    return np.concatenate([np.full(len(mesh.faces), value_of(mesh)) for mesh in scene.meshes])


def corners_of(scene):
    """(F, 3, 3), wound so that the front of a mirrored mesh is still its outside."""
    found = []
    for mesh in scene.meshes:
        points = mesh.vertices @ mesh.transform[:3, :3].T + mesh.transform[:3, 3]
        found.append(points[mesh.faces if np.linalg.det(mesh.transform) > 0 else mesh.faces[:, ::-1]])
    return np.concatenate(found)


def bilinear(texture, uv):
    """The full-size image at `uv`, as float RGBA."""
    height, width, _ = texture.image.shape
    mode = {"repeat": "wrap", "clamp": "edge", "mirror": "symmetric"}[texture.wrap]
    x, y = uv[..., 0] * width - 0.5, (1 - uv[..., 1]) * height - 0.5
    pad = int(max(np.abs(x).max(initial=0), np.abs(y).max(initial=0))) + 2
    image = np.pad(texture.image, ((pad, pad), (pad, pad), (0, 0)), mode).astype(float)
    column, row = np.floor(x).astype(int) + pad, np.floor(y).astype(int) + pad
    across, along = (x % 1)[..., None], (y % 1)[..., None]
    top, bottom = (image[r, column] * (1 - across) + image[r, column + 1] * across for r in (row, row + 1))
    return top * (1 - along) + bottom * along


def crossings(scene, origins, directions, start, end, *, seen_from_origin):
    """The distance (N, F) along each ray to each triangle, inf for a miss, and the corners' weights (3, N, F)."""
    corners = corners_of(scene)
    pivot = origins.mean(axis=0) if len(origins) else 0
    a, b, c = (corners - pivot).transpose(1, 0, 2)
    origins = origins - pivot
    lines = np.hstack((directions, np.cross(origins, directions)))
    sides = np.array([lines @ np.hstack((np.cross(p, q), q - p)).T for p, q in ((b, c), (c, a), (a, b))])
    normals = np.cross(b - a, c - a)
    approach = directions @ normals.T
    with np.errstate(divide="ignore", invalid="ignore"):
        weights, distance = sides / approach, (dot(a, normals) - origins @ normals.T) / approach
    hit = (weights > -1e-10).all(axis=0) & (distance > start) & (distance < end) & (approach != 0)
    hit &= per_triangle(scene, lambda mesh: mesh.two_sided) | ((approach < 0) == seen_from_origin)
    first = 0
    for mesh in scene.meshes:
        if mesh.texture is not None and mesh.alpha_cutoff is not None:
            ray, face = np.nonzero(hit[:, first : first + len(mesh.faces)])
            uv = np.einsum("cn,nck->nk", weights[:, ray, first + face], mesh.shape.uv[mesh.faces[face]])
            hit[ray, first + face] = bilinear(mesh.texture, uv)[:, 3] >= 255 * mesh.alpha_cutoff
        first += len(mesh.faces)
    return np.where(hit, distance, np.inf), weights


def look(scene, camera, positions=None):
    origins, directions = rays_through(camera, pixel_centres(camera) if positions is None else positions)
    shape, origins, directions = origins.shape[:-1], origins.reshape(-1, 3), directions.reshape(-1, 3)
    distance, weights = crossings(scene, origins, directions, camera.near, camera.far, seen_from_origin=True)
    rays, nearest = np.arange(len(origins)), distance.argmin(axis=1)
    depth = distance[rays, nearest]
    covered = np.isfinite(depth)
    a, b, c = corners_of(scene)[nearest].transpose(1, 0, 2)
    plane = unit(np.cross(b - a, c - a))
    plane *= (-np.sign(dot(plane, directions)) * covered)[:, None]
    point = origins + directions * np.where(covered, depth, 0)[:, None]
    found = np.where(covered, nearest, -1), depth, point, plane, weights[:, rays, nearest].T, -unit(directions)
    return Seen(*(array.reshape(shape + array.shape[1:]) for array in found))


def towards(light, points):
    """The way from each point to the light: all of it, or for a sun one unit of it."""
    if isinstance(light, ps.DirectionalLight):
        return np.broadcast_to(unit(light.to_light), points.shape)
    return light.position - points


def visibility(scene, seen, light):
    """1 where the light reaches, and on the background."""
    ways = towards(light, seen.point)
    asked = dot(seen.plane, ways) > 0
    sun = isinstance(light, ps.DirectionalLight)
    lifted = seen.point[asked] + seen.plane[asked] * 1e-7 * seen.depth[asked, None]
    distance, _ = crossings(scene, lifted, ways[asked], 0, np.inf if sun else 1 - 1e-5, seen_from_origin=False)
    lit = (seen.triangle < 0).astype(float)
    lit[asked] = np.isinf(distance[:, per_triangle(scene, lambda mesh: mesh.cast_shadow)]).all(axis=1)
    return lit


def assert_agrees(found, truth_at, camera, slack=SNAP, where=True):
    """Each pixel of `found` is within the range of `truth_at(positions)` over `slack` pixels around its centre."""
    centres = pixel_centres(camera)
    exact = truth_at(centres)
    doubtful = np.argwhere((found != exact) & where)
    assert len(doubtful) < found.size / 4, f"{len(doubtful)} of {found.size} pixels differ"
    rows, columns = doubtful.T
    rings = slack * np.vstack(((0, 0), AROUND, AROUND / 3))
    nearby, value = truth_at(centres[rows, columns, None] + rings), found[rows, columns]
    wrong = (value < nearby.min(axis=1)) | (value > nearby.max(axis=1))
    assert not wrong.any(), f"{wrong.sum()} wrong pixels; (row, column) {doubtful[wrong][0]} is {value[wrong][0]}"


def at_a_corner(scene, camera, positions):
    """Whether another plane is seen within a tenth of a pixel, where a map cannot tell the two apart."""
    planes = look(scene, camera, positions[:, None] + AROUND / 10).plane
    return np.ptp(planes, axis=1).max(axis=1, initial=0) > 1e-6


def assert_true_shadows(scene, camera, light, shadows):
    """Renders, and holds `visibility` against rays: to a pixel for a map, and for the rest to a tenth of one."""
    frame = ps.render(scene, camera, light, shadows=shadows, outputs=("visibility", "facing"))
    judged, mapped = frame.facing.copy(), isinstance(shadows, ps.ShadowMap)
    if mapped:
        filtered = frame.visibility % 1 > 0
        judged[filtered] &= ~at_a_corner(scene, camera, pixel_centres(camera)[filtered])

    def truth_at(positions):
        return visibility(scene, look(scene, camera, positions), light)

    assert_agrees(frame.visibility, truth_at, camera, 1.0 if mapped else 0.1, judged)
    return frame
