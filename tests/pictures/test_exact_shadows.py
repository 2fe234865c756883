"""Traced, Volume and Planar against rays and analytic answers; maps too, where they must give the same."""

import numpy as np
import pytest
from brute_force import assert_agrees, assert_true_shadows, dot, even_around, look, towards, unit, visibility
from small_scenes import (
    DEFAULT,
    EXACT,
    ON_GROUND,
    SUN,
    TECHNIQUES,
    checker,
    cube_scene,
    every_light,
    ground_points,
    light_at,
    lit_share,
    loose,
    moving,
    over_ground,
    plan,
    soup,
    still_life,
    view,
    with_shadows,
)

import pyshadow as ps
from pyshadow.primitives import box, plane, sphere

SLANTED = ps.Camera.orthographic((2.1, 4.3, 6.2), (0, 0.4, 0), extent=6, width=64, height=48)


@every_light
@with_shadows(*TECHNIQUES)
@pytest.mark.parametrize("camera", [view(), SLANTED], ids=["perspective", "orthographic"])
def test_still_life_agrees_with_rays(kind, shadows, camera):
    frame = assert_true_shadows(still_life(), camera, light_at(kind, (-3, 4, 1)), shadows)
    assert (frame.visibility[frame.facing] == 0).sum() > 50


@every_light
@with_shadows(*EXACT)
@pytest.mark.parametrize("seed", range(6))
def test_loose_triangles_around_light_and_camera_agree_with_rays(kind, shadows, seed):
    random = np.random.default_rng(seed)
    eye, position = random.normal(0, 1 + seed % 3, (2, 3))
    light = light_at(kind, position, angle=random.uniform(5, 89))
    assert_true_shadows(ps.Scene([soup(seed), box(30)][: 1 + (kind != "sun")]), view(eye, fov_y=70), light, shadows)


@every_light
def test_facing_and_turned_away_go_by_the_plane(kind):
    scene, camera, light = ps.Scene(sphere(2, subdivisions=1)), view(), light_at(kind, (-5, 1, 0))
    frame, seen = ps.render(scene, camera, light, shadows=None, outputs=("visibility", "facing")), look(scene, camera)
    cosine, steady = dot(seen.plane, unit(towards(light, seen.point))), even_around(seen.triangle)
    assert np.array_equal(frame.facing[steady], cosine[steady] > 0.05)
    assert np.array_equal(frame.visibility[steady], ((cosine > 0) | (seen.triangle < 0))[steady])


@every_light
@with_shadows(*ON_GROUND)
@pytest.mark.parametrize("eye", [(1, 0.2, 0.1), (0.6, 0.01, 0), (1.2, 0.29, 0.45)])
def test_camera_inside_a_shadow(kind, shadows, eye):
    camera = view(eye, (2, 0, 0.5), fov_y=90)
    frame = assert_true_shadows(cube_scene(), camera, light_at(kind, (-4, 4, 0)), shadows)
    assert 0 < frame.visibility[frame.facing].mean() < 1


@every_light
@with_shadows(*TECHNIQUES)
@pytest.mark.parametrize("flaw", ["open", "unwelded", "mixed winding", "doubled", "degenerate"])
def test_flawed_meshes_cast_true_shadows(kind, shadows, flaw):
    cube = box(1.5, (0, 1, 0))
    corners = cube.vertices[cube.faces]
    flawed = {
        "open": corners[2:-3],
        "unwelded": corners,
        "mixed winding": [*corners[::2], *corners[1::2, ::-1]],
        "doubled": [*corners, *corners[:5], *corners[3:, ::-1]],
        "degenerate": [*corners, *corners[:, (0, 0, 1)], [(0, 3, 0), (1, 3, 1), (2, 3, 2)]],
    }
    assert_true_shadows(
        over_ground(loose(flawed[flaw])), view(width=56, height=42), light_at(kind, (-3, 4, 1)), shadows
    )


@with_shadows(*EXACT, ps.Planar())
@pytest.mark.parametrize("layers", [2, 256, 65536])
def test_any_number_of_stacked_casters_darkens_once(shadows, layers):
    quad, rises = plane(1, (0, 1, 0)), np.linspace(0, 1, layers)[:, None, None, None] * (0, 1, 0)
    stack, overhead, camera = loose(quad.vertices[quad.faces] + rises), ps.DirectionalLight((0, 1, 0)), plan(2, size=8)
    shadows = type(shadows)(strength=0.5) if not isinstance(shadows, ps.Planar) else ps.Planar((0, 0, 0), strength=0.5)
    one, many = (ps.render(over_ground(mesh), camera, overhead, shadows=shadows).rgb for mesh in (quad, stack))
    assert np.array_equal(one, many)
    assert many[4, 4, 0] == int(204 * (0.25 + 0.75 / 2))


@every_light
@with_shadows(*ON_GROUND)
@pytest.mark.parametrize("option", ["cast_shadow", "two_sided"])
@pytest.mark.parametrize("scale", [1, (-1, 1, 1)], ids=["plain", "mirrored"])
def test_meshes_that_cast_from_one_side_or_not_at_all(kind, shadows, option, scale):
    quads = [plane(1, transform=moving((x, 1, 0), scale, tip=tip), **{option: False}) for x, tip in ((-1, 0), (1, 180))]
    frame = assert_true_shadows(over_ground(*quads), plan(5, size=50), light_at(kind, (0, 5, 0.1)), shadows)
    assert (frame.visibility[25, 14], frame.visibility[25, 36]) == (option == "cast_shadow", 1)


@pytest.mark.parametrize("kind", ["spot", "point"])
@with_shadows(*TECHNIQUES)
@pytest.mark.parametrize(
    "position",
    [
        (-1.2, 0.5, 0.3),
        (0, 1e-3, 2),
        (-1.2, 1, 0.3),
        (-1.2, 1.001, 0.3),
        (-6e2, 8e2, 2e2),
        (-6e6, 8e6, 2e6),
        (-6e12, 8e12, 0),
        (-6e25, 8e25, 0),
    ],
    ids=[
        "in the box",
        "just over the ground",
        "on the box",
        "just over the box",
        "1e3 away",
        "1e7 away",
        "1e13 away",
        "1e26 away",
    ],
)
def test_lights_in_awkward_places(kind, shadows, position):
    light = light_at(kind, position, (1, 0.9, -0.4), angle=70)
    frame = assert_true_shadows(still_life(), view(), light, shadows)
    assert frame.facing.any()


@with_shadows(*TECHNIQUES)
def test_a_light_on_a_ceiling_lights_the_room(shadows):
    room = ps.Scene([box((6, 3, 6), (0, 1.5, 0)), box(1, (1, 0.5, 0))])
    frame = assert_true_shadows(room, view((-2, 2, 2.5), (1, 0, 0)), ps.PointLight((0.2, 3, 0.3)), shadows)
    assert frame.visibility[frame.facing].mean() > 0.9


@with_shadows(*ON_GROUND)
def test_what_lies_beyond_a_light_casts_nothing(shadows):
    scene = over_ground(plane(5, (0, 3, 0)), box(1, (0, -2, 0)))
    assert lit_share(scene, plan(10), ps.PointLight((0, 2, 0)), shadows).min() == 1


def test_volume_refuses_cut_outs_and_says_why():
    with pytest.raises(ValueError, match=r"meshes\[1\].*alpha cut-outs"):
        lit_share(over_ground(plane(1, (0, 1, 0), texture=checker())), view(), SUN, ps.Volume())


@pytest.mark.parametrize("option", [{"cast_shadow": False}, {"alpha_cutoff": None}], ids=str)
def test_volume_takes_alpha_that_makes_no_hole_in_a_shadow(option):
    assert_true_shadows(over_ground(plane(2, (0, 1, 0), texture=checker(2), **option)), view(), SUN, ps.Volume())


def assert_planar_shadows(scene, camera, light, shadows, receiver):
    frame = ps.render(scene, camera, light, shadows=shadows, outputs=("visibility", "facing", "object_id"))
    on_plane = frame.object_id == receiver
    assert_agrees(frame.visibility, lambda at: visibility(scene, look(scene, camera, at), light), camera, 0.1, on_plane)
    assert (frame.visibility[on_plane] == 0).sum() > 20
    assert frame.visibility[frame.facing & ~on_plane].min() == 1


@every_light
@pytest.mark.parametrize("camera", [view(), SLANTED], ids=["perspective", "orthographic"])
@pytest.mark.parametrize("position", [(-3, 4, 1), (-0.1, 0.8, 0.6)], ids=["above", "among"])
def test_planar_shadows_fall_on_the_ground_alone(kind, camera, position):
    assert_planar_shadows(still_life(), camera, light_at(kind, position), ps.Planar(), 0)


@every_light
@pytest.mark.parametrize("up", ["y", "z"])
def test_planar_finds_the_ground_that_things_sink_into(kind, up):
    place = moving((3, 7, -2), tip=90 * (up == "z"))
    meshes = [box((20, 1, 20), (0, -0.5, 0)), sphere(1.5, (0, 0.2, 0), 1)]
    eye, target, position = np.array([(2, 4, 6), (0, 0, 0), (-4, 4, 0)]) @ place[:3, :3].T + place[:3, 3]
    scene = ps.Scene([mesh.with_transform(place) for mesh in meshes], up=up)
    assert_planar_shadows(scene, view(eye, target), light_at(kind, position, target), ps.Planar(), 0)


@every_light
@pytest.mark.parametrize("sign", [1, -1])
def test_planar_on_a_chosen_slope(kind, sign):
    slope = moving((0, -1, 0), turn=20, tip=25)
    scene = ps.Scene([sphere(0.8, (0, 1, 0), 1), plane(20, transform=slope)])
    shadows = ps.Planar(slope[:3, 3], sign * 3 * slope[:3, 1])
    assert_planar_shadows(scene, view(), light_at(kind, (-2, 5, 1)), shadows, 1)


def disk_share(offset):
    """The share of a unit disk that lies on the near side of a chord `offset` beyond its centre."""
    offset = np.clip(offset, -1, 1)
    return 0.5 + (offset * np.sqrt(1 - offset**2) + np.arcsin(offset)) / np.pi


@every_light
@pytest.mark.parametrize("turn", [0, 37, 90])
@pytest.mark.parametrize(("samples", "tolerance"), [(64, 0.06), (1024, 0.012)])
def test_penumbra_of_a_straight_edge_is_analytic(kind, turn, samples, tolerance):
    scene = over_ground(plane(10, (-5, 1, 0), transform=moving(turn=turn)))
    camera, size = plan(0.3, size=24), 10 if kind == "sun" else 1.6
    lit = lit_share(scene, camera, light_at(kind, (0, 9, 0)), ps.Traced(samples, size))
    x, z = ground_points(camera)
    outside = x * np.cos(np.radians(turn)) - z * np.sin(np.radians(turn))
    if kind == "sun":
        expected = disk_share(outside / np.tan(np.radians(size / 2)))
    else:
        expected = disk_share(8 * np.sin(np.arctan(outside)) / (size / 2))
    assert (expected.min(), expected.max()) == (0, 1)
    assert np.abs(lit - expected).max() < tolerance


@every_light
def test_a_small_caster_hides_its_share_of_a_large_light(kind):
    scene = over_ground(sphere(0.1, (0, 2, 0), 4))
    size = np.degrees(2 * np.arctan(0.1)) if kind == "sun" else 2
    lit = lit_share(scene, plan(1e-3, size=2), light_at(kind, (0, 10, 0)), ps.Traced(1024, size))
    assert lit == pytest.approx(0.75, abs=0.015)


@every_light
def test_soft_shadows_repeat_and_tend_to_hard_ones(kind):
    def drawn(**settings):
        return lit_share(still_life(), view(), light_at(kind, (-3, 4, 1)), ps.Traced(**settings))

    assert np.array_equal(drawn(light_size=1), drawn(light_size=1))
    assert np.array_equal(drawn(light_size=1, samples=1), drawn())
    assert np.abs(drawn(light_size=1e-5) - drawn()).sum() < 1 < np.abs(drawn(light_size=1) - drawn()).sum()


@every_light
@with_shadows(DEFAULT, ps.Traced(), ps.Planar())
@pytest.mark.parametrize("cutoff", [0.2, 0.5, 0.8])
def test_cut_outs_cast_the_shape_of_their_alpha(kind, shadows, cutoff):
    image = np.random.default_rng(3).integers(0, 256, (4, 5, 4))
    leaf = plane(3, transform=moving((0, 1.5, 0), turn=20, tip=15), texture=image, alpha_cutoff=cutoff)
    frame = assert_true_shadows(over_ground(leaf), plan(6, size=64), light_at(kind, (-1, 5, 0.5)), shadows)
    assert (frame.visibility == 0).sum() > 20
