"""The light pass, the shadow test and its filters, the bias controls, fits and cascades."""

import dataclasses

import numpy as np
import pytest
from brute_force import assert_true_shadows, corners_of, crossings, even_around, look, unit
from small_scenes import (
    DEFAULT,
    SUN,
    checker,
    cube_scene,
    every_light,
    ground_points,
    light_at,
    lit_share,
    moving,
    over_ground,
    plan,
    shadow_area,
    soup,
    still_life,
    view,
    with_shadows,
)

import pyshadow as ps
from pyshadow.primitives import box, plane, sphere

EMPTY = 65535
OVERHEAD = ps.DirectionalLight((0, 1, 0))
# Under OVERHEAD, 16 texels to a unit at resolution 128, and 8192 steps of depth to a unit.
PINNED = ps.ShadowMap(128, bias=8, pcf=1, fit=ps.LightBox((0, 0, 0), 4, -4, 4))


def pinned(**changes):
    return dataclasses.replace(PINNED, **changes)


def in_map(matrix, points):
    """Column, row and depth."""
    x, y, depth, w = np.moveaxis(points @ matrix[:, :3].T + matrix[:, 3], -1, 0)
    return x / w, y / w, depth


def traced_map(scene, layer):
    """Each texel's triangle and depth, from rays along the lines that `matrix` sends to its centre."""
    (column, row, depth, w), size = layer.matrix, len(layer.depth)
    x, y = (np.indices((size, size))[::-1] + 0.5).reshape(2, -1, 1)
    planes = np.stack(np.broadcast_arrays(column - x * w, row - y * w, w if w[:3].any() else depth), axis=1)
    inverse = np.linalg.inv(planes[..., :3])
    origins, directions = -np.einsum("nij,nj->ni", inverse, planes[..., 3]), inverse[..., 2]
    start = 0 if w[:3].any() else -np.inf
    distance, _ = crossings(scene, origins, directions, start, np.inf, seen_from_origin=True)
    hit = np.isfinite(nearest := distance.min(axis=1))
    depths = (origins + directions * np.where(hit, nearest, 1)[:, None]) @ depth[:3] + depth[3]
    hit &= depths < EMPTY
    return np.where(hit, distance.argmin(axis=1), -1).reshape(size, size), depths.reshape(size, size)


def assert_true_map(scene, layer):
    triangle, depths = traced_map(scene, layer)
    steady = even_around(triangle)
    assert np.array_equal((layer.depth == EMPTY)[steady], triangle[steady] < 0)
    assert np.mean((layer.depth == EMPTY) != (triangle < 0)) < 0.005
    allowed = 1.5 + np.abs(np.gradient(depths)).sum(axis=0) / 64
    wrong = steady & (triangle >= 0) & (np.abs(layer.depth - np.clip(depths, 0, EMPTY - 1)) > allowed)
    assert not wrong.any(), f"{wrong.sum()} texels, first {np.argwhere(wrong)[0]}"
    return np.count_nonzero(steady & (triangle >= 0))


@pytest.mark.parametrize("kind", ["sun", "spot"])
@pytest.mark.parametrize("resolution", [57, 64, 97])
def test_depth_map_agrees_with_rays(kind, resolution):
    scene = ps.Scene(soup(2))
    layer = ps.depth_map(scene, light_at(kind, (-5, 7, 2), angle=30), resolution)
    assert (layer.depth.shape, layer.depth.dtype) == ((resolution, resolution), np.uint16)
    assert assert_true_map(scene, layer) > 20


@pytest.mark.parametrize("face", range(6))
def test_each_cube_face_agrees_with_rays(face):
    scene = ps.Scene([soup(2), box(12)])
    assert assert_true_map(scene, ps.depth_map(scene, ps.PointLight((0.3, 0.1, -0.2)), 48, layer=face)) > 20


@every_light
def test_a_frames_layers_agree_with_rays(kind):
    scene, shadows = still_life(), ps.ShadowMap(48, cascades=2)
    frame = ps.render(scene, view(), light_at(kind, (-3, 4, 1)), shadows=shadows)
    layers = frame.shadows[0].layers
    assert np.array_equal(frame.shadow_map, layers[0].depth)
    assert np.array_equal(frame.shadows[0].matrices, [layer.matrix for layer in layers])
    assert assert_true_map(scene, layers[0]) > 20


@every_light
def test_scene_fit_ignores_the_camera_and_equals_depth_map(kind):
    scene, light = still_life(), light_at(kind, (-3, 4, 1))
    depth, matrix = ps.depth_map(scene, light, 100)
    for camera in (view(), plan(1), view((0, 30, 0), (0, 40, 1))):
        frame = ps.render(scene, camera, light, shadows=ps.ShadowMap(100, fit="scene", pcf=1))
        assert np.array_equal(frame.shadow_map, depth)
        assert np.array_equal(frame.shadows[0].matrices[0], matrix)


def test_scene_fit_holds_everything_and_wastes_little():
    scene = still_life()
    column, row, depth = in_map(ps.depth_map(scene, ps.DirectionalLight((-3, 4, 1)), 256).matrix, corners_of(scene))
    for values, size in ((column, 256), (row, 256), (depth, 65535)):
        assert 0 <= values.min() <= values.max() <= size
        assert np.ptp(values) > 0.6 * size


def test_light_box_pins_the_map():
    scene = ps.Scene([plane(2, (1, 1, 1)), plane(1, (-2, 9, -2)), plane(1, (2, -9, -2))])
    depth, matrix = ps.depth_map(scene, OVERHEAD, 128, PINNED.fit)
    assert in_map(matrix, np.array([0.0, 0, 0])) == pytest.approx((64, 64, 32768))
    assert np.count_nonzero(depth == 3 * 8192) == 32 * 32
    assert np.count_nonzero(depth == 0) == 16 * 16, "nearer casters are clamped"
    assert np.count_nonzero(depth < EMPTY - 1) == 32 * 32 + 16 * 16


@pytest.mark.parametrize(("cull", "height"), [("none", 2), ("back", 2), ("front", 1)])
@pytest.mark.parametrize("scale", [1, (-1, 1, 1)], ids=["plain", "mirrored"])
def test_cull_chooses_the_side_in_the_map(cull, height, scale):
    scene = ps.Scene(box(1, (0, 1.5, 0), transform=moving(scale=scale)))
    assert ps.depth_map(scene, OVERHEAD, 128, PINNED.fit, cull=cull).depth[64, 64] == (4 - height) * 8192


@every_light
@pytest.mark.parametrize(("cull", "casts"), [("none", (True, True)), ("back", (True, False)), ("front", (False, True))])
def test_cull_chooses_the_casters(kind, cull, casts):
    scene = over_ground(plane(1, (-1, 1, 0)), plane(1, transform=moving((1, 1, 0), tip=180)))
    lit = lit_share(scene, plan(5, size=50), light_at(kind, (0, 5, 0.1)), ps.ShadowMap(cull=cull))
    assert (lit[25, 14] == 0, lit[25, 36] == 0) == casts


@pytest.mark.parametrize(("bias", "lit"), [(0, 0), (1023, 0), (1024, 1), (65536, 1)])
def test_a_tap_is_occluded_when_the_gap_exceeds_the_bias(bias, lit):
    scene = over_ground(plane(2, (0, 1024 / 8192, 0)))
    assert (lit_share(scene, plan(1, size=8, altitude=0.1), OVERHEAD, pinned(bias=bias)) == lit).all()


@every_light
@pytest.mark.parametrize("pcf", range(1, 16, 2))
def test_box_filter_is_the_tutorials_sum_over_the_map(kind, pcf):
    scene, camera = over_ground(soup(4).with_transform(moving((0, 2.5, 0), 0.4))), plan(3.1, size=40)
    fit = ps.LightBox((0.1, 0, 0), 1, -5, 2) if kind == "sun" else "scene"
    light, shadows = light_at(kind, (0.5, 9, 0.3), angle=20), ps.ShadowMap(90, 3000, pcf, fit)
    frame = ps.render(scene, camera, light, shadows=shadows, outputs="visibility")
    layer = frame.shadows[0].layers[0]
    column, row, depth = in_map(layer.matrix, look(scene, camera).point)
    padded, taps = np.pad(layer.depth, 64, constant_values=EMPTY), np.arange(pcf) - pcf // 2 + 64
    rows, columns = (np.floor(values).astype(int)[..., None] + taps for values in (row, column))
    stored = padded[rows[..., None], columns[..., None, :]]
    occluded = ((stored != EMPTY) & (depth[..., None, None] - stored > 3000)).sum(axis=(2, 3))
    expected = (pcf**2 - occluded) * 65536 // pcf**2 / 65536
    off_borders = (np.abs(np.array([column, row]) % 1 - 0.5) < 0.48).all(axis=0)
    assert expected.min() < 0.8
    assert np.array_equal(frame.visibility[off_borders], expected[off_borders])


def edge_profile(**settings):
    """Visibility across a straight shadow edge, eight pixels to a texel; and each column's distance in texels."""
    camera = plan(2, size=256)
    lit = lit_share(over_ground(plane(8, (-4, 1, 0))), camera, OVERHEAD, pinned(filter="poisson", **settings))
    return lit, ground_points(camera)[0][0] * 16


@pytest.mark.parametrize("radius", [1, 4, 12])
@pytest.mark.parametrize("samples", [16, 64, 256])
def test_poisson_filter_is_a_disk_on_average(radius, samples):
    lit, texels = edge_profile(radius=radius, samples=samples)
    offset = np.clip(texels / radius, -1, 1)
    disk = 0.5 + (offset * np.sqrt(1 - offset**2) + np.arcsin(offset)) / np.pi
    assert np.abs(lit.mean(axis=0) - disk).max() < 0.06
    assert (lit[:, np.abs(texels) > radius] == disk[np.abs(texels) > radius].round()).all()
    assert (lit * samples % 1 == 0).all()


def test_poisson_rotation_depends_on_the_pixel_and_the_seed_alone():
    lit, _ = edge_profile(radius=8)
    assert len(np.unique(lit[:, 150])) > 1
    assert not np.array_equal(lit, edge_profile(radius=8, seed=1)[0])
    shifted = over_ground(plane(8, (-4, 2, 1)), box(1, (9, 0, 9)))
    assert np.array_equal(lit, lit_share(shifted, plan(2, (0, 1), 256), OVERHEAD, pinned(filter="poisson", radius=8)))


@every_light
@pytest.mark.parametrize("cure", [{"slope_bias": 2}, {"normal_offset": 2}, {"cull": "front"}, {"bias": 4000}], ids=str)
def test_each_bias_control_cures_acne_and_keeps_the_shadow(kind, cure):
    scene, light, camera = (
        over_ground(plane(1, transform=moving((0, 3, 0), tip=180))),
        light_at(kind, (-6, 8, 1), angle=35),
        plan(9),
    )
    bare = ps.ShadowMap(256, bias=4, pcf=1, fit="scene")
    true = lit_share(scene, camera, light, ps.Traced())
    steady = even_around(even_around(true)) & even_around(true)
    assert np.mean(lit_share(scene, camera, light, bare) != true) > 0.05
    assert np.mean((lit_share(scene, camera, light, dataclasses.replace(bare, **cure)) != true)[steady]) < 0.002


@pytest.mark.parametrize("control", ["slope_bias", "normal_offset"])
@pytest.mark.parametrize(("texels", "lit"), [(7, 0), (9, 1)])
def test_bias_controls_are_in_texels(control, texels, lit):
    # The slope falls one texel's width per texel, and the plate is eight such steps nearer to the light.
    gap = 8 / 16 * (1 if control == "slope_bias" else np.sqrt(2))
    scene = ps.Scene([plane(6, transform=moving((0, rise, 0), tip=45)) for rise in (0, gap)])
    camera = ps.Camera.orthographic((0, 0.1, 0.1), (0, 0, 0), extent=0.5, width=16, height=16)
    assert (lit_share(scene, camera, OVERHEAD, pinned(bias=0, **{control: texels})) == lit).all()


def avenue():
    posts = [box((0.5, 2, 0.5), (side * 1.5, 1, -distance)) for distance in (0, 4, 12, 40) for side in (-1, 1)]
    return ps.Scene([plane(400), *posts]), view((0.2, 1.7, 5), (0, 0.5, -10), 96, 72)


@every_light
@pytest.mark.parametrize("cascades", ["auto", 2, 4, 8])
def test_cascades_give_true_shadows_near_and_far(kind, cascades):
    scene, camera = avenue()
    frame = assert_true_shadows(scene, camera, light_at(kind, (-30, 40, -20)), ps.ShadowMap(cascades=cascades))
    assert kind != "sun" or cascades in ("auto", len(frame.shadows[0].layers))


@every_light
@pytest.mark.parametrize("cascades", [2, 3, 8])
@with_shadows(ps.ShadowMap(512), ps.ShadowMap(512, pcf=9), ps.ShadowMap(512, filter="poisson", radius=5))
def test_cascade_seams_neither_leak_nor_darken(kind, cascades, shadows):
    camera = view((0.2, 1.7, 5), (0, 0, -1), 160, 120, far=60)
    light, shadows = light_at(kind, (-30, 90, -20)), dataclasses.replace(shadows, cascades=cascades)
    assert lit_share(ps.Scene(plane(400)), camera, light, shadows).min() == 1
    roofed = ps.render(
        ps.Scene([plane(400), plane(400, (0, 9, 0))]), camera, light, shadows=shadows, outputs=("visibility", "facing")
    )
    assert roofed.visibility[roofed.facing].max() == 0


def test_cascades_and_the_view_fit_reduce_the_error():
    scene, camera = avenue()
    camera, sun = camera.enlarged(4), ps.DirectionalLight((-3, 4, -2))
    true = lit_share(scene, camera, sun, ps.Traced())
    settings = {"fit": "scene"}, {"cascades": 1}, {"cascades": 4}, {}
    whole, one, four, auto = (
        np.abs(lit_share(scene, camera, sun, ps.ShadowMap(1024, **each)) - true).sum() for each in settings
    )
    assert max(four, auto) < one / 3
    assert one < whole


@with_shadows(
    DEFAULT,
    ps.ShadowMap(128, pcf=15),
    ps.ShadowMap(64, pcf=7, fit="scene"),
    ps.ShadowMap(128, filter="poisson", radius=9),
)
@pytest.mark.parametrize("target", [(1, 1, 1), (-1, -1, 1), (1, -1, -1), (-1, 1, -1)])
@pytest.mark.parametrize(
    "light", [ps.PointLight((0, 0, 0)), ps.SpotLight((0, 0, 0), (0, -1, 0), 89)], ids=["point", "wide spot"]
)
def test_cube_faces_meet_without_seams(shadows, target, light):
    walls, camera = sphere(5, subdivisions=5), view(2 * unit(target), target * np.array(9), 96, 96, fov_y=130)
    assert lit_share(ps.Scene(walls), camera, light, shadows).min() == 1
    assert lit_share(ps.Scene([walls, sphere(1)]), camera, light, shadows).max() == 0


@with_shadows(ps.ShadowMap(256, pcf=9, fit="scene"), ps.ShadowMap(256, pcf=9))
def test_a_filtered_edge_runs_on_across_a_cube_seam(shadows):
    # The edge lies along z = 0, and the seam between two faces crosses it at x = 2.
    scene, camera = over_ground(plane(20, (0, 1, -10))), plan(1, (2, 0), 100)
    lit_rows = lit_share(scene, camera, ps.PointLight((0, 2, 0)), shadows).sum(axis=0)
    assert np.abs(lit_rows - 50).max() < 2


@pytest.mark.parametrize("resolution", [16, 17, 100, 1000, 4097])
def test_any_resolution_keeps_the_area_to_a_texel(resolution):
    scene = ps.Scene([plane(3), plane(1, (0, 1, 0))])
    area = shadow_area(scene, plan(2.5, size=200), OVERHEAD, ps.ShadowMap(resolution, pcf=1))
    assert abs(np.sqrt(area) - 1) < 5 / resolution + 1 / 80


def test_cut_outs_leave_holes_in_the_map():
    depth, _ = ps.depth_map(ps.Scene(plane(2, texture=checker())), OVERHEAD, 128, PINNED.fit)
    assert np.count_nonzero(depth != EMPTY) == 32 * 32 / 2


def test_taps_outside_a_pinned_map_are_lit():
    shadows = ps.ShadowMap(64, fit=ps.LightBox((0, 0, 0), 1, -4, 4), pcf=1)
    assert shadow_area(over_ground(plane(8, (0, 1, 0))), plan(4), OVERHEAD, shadows) == pytest.approx(4)


def test_the_cubes_shadow_is_a_unit_square():
    camera = plan(4, altitude=5)
    frame = ps.render(cube_scene(), camera, SUN, outputs="visibility")
    x, z = ground_points(camera)
    assert np.array_equal(frame.visibility < 0.5, (np.abs(x - 1) < 0.5) & (np.abs(z) < 0.5))
