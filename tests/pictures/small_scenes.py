"""The scenes, lights and views that the picture tests share."""

import numpy as np
import pytest
from brute_force import pixel_centres, rays_through

import pyshadow as ps
from pyshadow.primitives import box, plane, sphere

SUN = ps.DirectionalLight((-1, 1, 0))
KINDS = ("sun", "spot", "point")
DEFAULT = ps.ShadowMap()
EXACT = (ps.Traced(), ps.Volume())
TECHNIQUES = (DEFAULT, *EXACT)
ON_GROUND = (*TECHNIQUES, ps.Planar())

every_light = pytest.mark.parametrize("kind", KINDS)


def with_shadows(*settings):
    return pytest.mark.parametrize("shadows", settings, ids=describe)


def describe(shadows):
    """A test id such as ShadowMap(pcf=5)."""
    usual = vars(type(shadows)())
    changed = ",".join(f"{name}={value}" for name, value in vars(shadows).items() if value != usual[name])
    return f"{type(shadows).__name__}({changed})"


def light_at(kind, position, target=(0, 0, 0), angle=55, **options):
    if kind == "sun":
        return ps.DirectionalLight(np.subtract(position, target), **options)
    return ps.SpotLight(position, target, angle, **options) if kind == "spot" else ps.PointLight(position, **options)


def moving(shift=(0, 0, 0), scale=1, turn=0, tip=0):
    """A matrix that scales, tips about x, turns about y (both in degrees) and then shifts."""
    (cos, tip_cos), (sin, tip_sin) = np.cos(np.radians([turn, tip])), np.sin(np.radians([turn, tip]))
    about_y = np.array([(cos, 0, sin), (0, 1, 0), (-sin, 0, cos)])
    about_x = np.array([(1, 0, 0), (0, tip_cos, -tip_sin), (0, tip_sin, tip_cos)])
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = about_y @ about_x * scale, shift
    return matrix


def over_ground(*meshes, **options):
    return ps.Scene([plane(20), *meshes], **options)


def cube_scene():
    """A unit cube at the centre of a 20 x 20 ground. Under SUN, its shadow is the square beside it towards +x."""
    return over_ground(box(1, (0, 0.5, 0)))


def still_life():
    return over_ground(
        box(1, transform=moving((-1.2, 0.5, 0.3), turn=25), color=(220, 90, 70)),
        sphere(0.7, (1, 0.9, -0.4), 1, color=(70, 140, 220)),
        plane(1, transform=moving((0.3, 1.3, 1.4), turn=40, tip=20), color=(90, 200, 110)),
    )


def soup(seed, count=24, size=0.9):
    """Loose triangles that cut through each other, within about 3 of the origin."""
    random = np.random.default_rng(seed)
    corners = random.uniform(-2, 2, (count, 1, 3)) + random.normal(0, size, (count, 3, 3))
    return loose(corners)


def loose(corners, **options):
    points = np.reshape(corners, (-1, 3))
    return ps.Mesh(points, np.arange(len(points)).reshape(-1, 3), **options)


def view(eye=(2.1, 4.3, 6.2), target=(0, 0.4, 0), width=80, height=60, **options):
    return ps.Camera.look_at(eye, target, width=width, height=height, **options)


def plan(extent, centre=(0, 0), size=120, altitude=0.5):
    """Looks straight down at (x, z) `centre` from under the casters, with +x to the right and +z downwards."""
    x, z = centre
    return ps.Camera.orthographic((x, altitude, z), (x, 0, z), (0, 0, -1), extent=extent, width=size, height=size)


def ground_points(camera):
    """The x and z at which each pixel's ray meets y = 0."""
    origins, directions = rays_through(camera, pixel_centres(camera))
    points = origins - directions * (origins[..., 1] / directions[..., 1])[..., None]
    return points[..., 0], points[..., 2]


def lit_share(scene, camera, light, shadows=DEFAULT):
    return ps.render(scene, camera, light, shadows=shadows, outputs="visibility").visibility


def shadow_area(scene, camera, light, shadows=DEFAULT):
    """In world units, for a `plan` camera."""
    return float((1 - lit_share(scene, camera, light, shadows)).sum()) / camera.focal_x / camera.focal_y


def checker(cells=8, texels=8):
    """White, with every other cell transparent."""
    opaque = np.kron(np.indices((cells, cells)).sum(axis=0) % 2, np.ones((texels, texels), int))
    return np.dstack([np.full((*opaque.shape, 3), 255), 255 * opaque]).astype(np.uint8)
