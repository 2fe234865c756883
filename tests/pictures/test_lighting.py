"""Shading against the textbook formulas in float64."""

import numpy as np
import pytest
from brute_force import dot, even_around, look, pixel_centres, towards, unit
from small_scenes import (
    ON_GROUND,
    SUN,
    cube_scene,
    every_light,
    ground_points,
    light_at,
    lit_share,
    loose,
    over_ground,
    plan,
    soup,
    still_life,
    view,
    with_shadows,
)

import pyshadow as ps
from pyshadow.primitives import plane

ALBEDO = np.array([230, 140, 60])
SLANTED = ps.Camera.orthographic((2.1, 4.3, 6.2), (0, 0.4, 0), extent=6, width=64, height=48)


def arriving(light, points):
    """The light's (..., 3) brightness at each point, shadows and slant aside."""
    ways, share = towards(light, points), np.ones(points.shape[:-1])
    if getattr(light, "falloff", None):
        share /= 1 + dot(ways, ways) / light.falloff**2
    if isinstance(light, ps.SpotLight):
        cosine = dot(unit(ways), unit(np.subtract(light.position, light.target)))
        outer, inner = np.cos(np.radians([light.angle, light.angle * (1 - light.softness)]))
        inside = np.clip((cosine - outer) / max(inner - outer, 1e-12), 0, 1)
        share *= inside**2 * (3 - 2 * inside)
    return share[..., None] * light.intensity * np.divide(light.color, 255)


def phong(scene, seen, lights, shares):
    """The colour of a scene of one material, with flat normals and each light's visibility in `shares`."""
    mesh = scene.meshes[0]
    color = np.multiply(mesh.ambient_color or mesh.color, scene.ambient) + np.zeros_like(seen.point)
    for light, share in zip(lights, shares, strict=True):
        to_light = unit(towards(light, seen.point))
        cosine = np.maximum(dot(seen.plane, to_light), 0)[..., None]
        mirrored = np.maximum(dot(2 * cosine * seen.plane - to_light, seen.to_eye), 0)[..., None]
        highlight = np.where((cosine > 0) & (mirrored > 0), mirrored**mesh.shininess, 0)
        color += arriving(light, seen.point) * share[..., None] * (cosine * mesh.color + highlight * mesh.specular)
    return np.minimum(color, 255)


def assert_phong(scene, camera, lights, shadows=None, strength=1):
    frame = ps.render(scene, camera, lights, shadows=shadows, outputs=("visibility", "triangle_id"))
    seen = look(scene, camera)
    shares = [1 - strength * (1 - each.visibility.astype(float)) for each in frame.shadows]
    same = (frame.triangle_id == seen.triangle) & (seen.triangle >= 0)
    assert same.sum() > 300
    expected = phong(scene, seen, lights, shares)
    snapped = phong(scene, look(scene, camera, pixel_centres(camera) + 1 / 128), lights, shares)
    # Colours are rounded down.
    assert (np.abs(expected - 0.5 - frame.rgb) - np.abs(snapped - expected))[same].max() < 0.7
    return frame


def painted(**material):
    """Loose triangles over a ground, as one mesh."""
    ground, above = plane(12, (0, -2, 0)), soup(7, 12)
    return loose(np.vstack((ground.vertices[ground.faces], above.vertices[above.faces])), color=ALBEDO, **material)


@pytest.mark.parametrize(("ambient", "intensity"), [(0.25, 0.75), (0, 1), (0.1, 0), (0.5, 3), (2, 128)])
def test_diffuse_light_is_the_tutorials_integer_formula(ambient, intensity):
    scene = ps.Scene(plane(20, color=ALBEDO), ambient=ambient)
    for degrees in (90, 61, 30, 3):
        sun = ps.DirectionalLight((np.cos(np.radians(degrees)), np.sin(np.radians(degrees)), 0), intensity)
        diffuse = round(np.sin(np.radians(degrees)) * 65536) * round(intensity * 65536) >> 16
        expected = np.minimum(ALBEDO * (round(ambient * 65536) + diffuse) // 65536, 255)
        assert (ps.render(scene, plan(2, size=8), sun).rgb == expected).all()


@every_light
@pytest.mark.parametrize("camera", [view(), SLANTED], ids=["perspective", "orthographic"])
@pytest.mark.parametrize("shininess", [0, 1, 7.5, 32, 500])
def test_phong_highlights(kind, camera, shininess):
    scene = ps.Scene(painted(specular=(90, 160, 255), shininess=shininess, ambient_color=(10, 200, 90)))
    assert_phong(scene, camera, [light_at(kind, (-2, 3, -6), (0, -1, 0))], ps.ShadowMap(128, pcf=5))


@every_light
@pytest.mark.parametrize("technique", [ps.ShadowMap, ps.Traced, ps.Volume, ps.Planar])
@pytest.mark.parametrize("strength", [0, 0.4, 1])
def test_strength_dims_a_shadow_and_never_the_ambient_light(kind, technique, strength):
    scene, light = ps.Scene(painted(specular=(99, 99, 99))), light_at(kind, (-2, 7, -3))
    frame = assert_phong(scene, view(), [light], technique(strength=strength), strength)
    assert np.array_equal(frame.visibility, lit_share(scene, view(), light, technique()))


@pytest.mark.parametrize("kind", ["spot", "point"])
@pytest.mark.parametrize("falloff", [0.5, 3, 1e4])
def test_distance_falloff(kind, falloff):
    assert_phong(ps.Scene(painted()), view(), [light_at(kind, (0.5, 3, 1), falloff=falloff, intensity=2)])


@pytest.mark.parametrize("angle", [0.01, 1, 30, 75, 89])
@pytest.mark.parametrize("softness", [0, 0.2, 1])
def test_cone_has_its_angle_and_soft_rim(angle, softness):
    radius = 2 * np.tan(np.radians(angle))
    scene, camera = ps.Scene(plane(3 * radius, color=ALBEDO)), plan(2.5 * radius, size=60, altitude=radius)
    frame = assert_phong(scene, camera, [ps.SpotLight((0, 2, 0), (0, 0, 0), angle, softness=softness)], ps.ShadowMap())
    assert (frame.rgb[np.hypot(*ground_points(camera)) > radius] == ALBEDO // 4).all()
    assert frame.rgb[30, 30, 0] > ALBEDO[0] // 4 + 10
    assert frame.visibility.min() == 1, "the cone is no part of visibility"


@with_shadows(*ON_GROUND)
def test_asking_for_visibility_beyond_the_cone_does_not_change_the_picture(shadows):
    spot = ps.SpotLight((-3, 4, 1), (1, 0, 0), 15)
    plain, full = (
        ps.render(still_life(), view(), spot, shadows=shadows, outputs=names) for names in ((), "visibility")
    )
    assert plain.sha256 == full.sha256


@pytest.mark.parametrize("count", [2, 8, 32])
def test_coloured_lights_add_up(count):
    random = np.random.default_rng(count)
    lights = [
        light_at(
            ("sun", "spot", "point")[index % 3],
            random.uniform((-5, 2, -5), 6),
            color=random.integers(0, 256, 3),
            intensity=2 / count,
        )
        for index in range(count)
    ]
    assert_phong(ps.Scene(painted(specular=(80, 80, 80)), ambient=0.1), view(), lights, ps.ShadowMap(128))


def test_each_light_keeps_its_own_shadow_settings():
    own = ["inherit", None, ps.Traced(), ps.Volume(), ps.Planar(), ps.ShadowMap(64, pcf=7), ps.Traced(16, 1), "inherit"]
    places = [(4 * np.cos(turn), 4, 4 * np.sin(turn)) for turn in range(8)]
    kinds, scene, shared = ["sun", "spot", "point"] * 3, still_life(), ps.ShadowMap(128)
    lights = [light_at(kinds[index], places[index], shadows=own[index]) for index in range(8)]
    frame = ps.render(scene, view(), lights, shadows=shared, outputs="visibility")
    for index, part in enumerate(frame.shadows):
        settings = shared if own[index] == "inherit" else own[index]
        assert np.array_equal(
            part.visibility, lit_share(scene, view(), light_at(kinds[index], places[index]), settings)
        )
        assert {len(layer.depth) for layer in part.layers} == {getattr(settings, "resolution", 0)} - {0}
    assert np.array_equal(frame.visibility, frame.shadows[0].visibility)


def test_no_shadows_leaves_only_the_slant():
    frame = ps.render(cube_scene(), plan(4, altitude=5), SUN, shadows=None)
    assert (frame.rgb == int(204 * (0.25 + 0.75 * np.sqrt(0.5)))).all()


def test_a_glossy_neighbour_leaves_plain_meshes_their_bytes():
    scene = still_life()
    glossy = ps.Scene([*scene.meshes, plane(1, (2, 0.1, 2), specular=(255, 255, 255), ambient_color=(9, 9, 9))])
    before, after = (
        ps.render(each, view(), SUN, shadows=ps.Traced(), outputs=("object_id", "visibility"))
        for each in (scene, glossy)
    )
    untouched = (after.object_id < 4) & (before.visibility == after.visibility)
    assert np.array_equal(before.rgb[untouched], after.rgb[untouched])


@every_light
def test_light_does_not_pass_through_a_two_sided_sheet(kind):
    scene = over_ground()
    frame = ps.render(scene, view((1, -4, 3)), light_at(kind, (0, 4, 0)), shadows=None, outputs=("object_id", "normal"))
    covered = (frame.object_id == 0) & even_around(frame.object_id)
    assert (frame.rgb[covered] == 204 // 4).all()
    assert np.abs(frame.normal[covered] - (0, -1, 0)).max() < 1e-6
