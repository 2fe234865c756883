"""Texture filtering, wraps, mipmaps, and cut-outs in the camera pass."""

import numpy as np
import pytest
from brute_force import assert_agrees, bilinear, even_around, look
from PIL import Image
from small_scenes import SUN, checker, moving, over_ground, plan, view

import pyshadow as ps
from pyshadow.primitives import plane


def noise(height, width, channels=3):
    return np.random.default_rng(height * width).integers(0, 256, (height, width, channels), np.uint8)


def unlit(meshes, camera):
    return ps.render(ps.Scene(meshes, ambient=1), camera, []).rgb


@pytest.mark.parametrize("wrap", ["repeat", "clamp", "mirror"])
@pytest.mark.parametrize("size", [1, 7, 64])
def test_one_texel_to_a_pixel_shows_the_image(wrap, size):
    image = noise(size, size)
    assert np.array_equal(unlit(plane(1, texture=ps.Texture(image, wrap)), plan(1, size=size)), image)


def test_pillow_images_are_the_right_way_up():
    image = noise(8, 8)
    assert np.array_equal(unlit(plane(1, texture=Image.fromarray(image)), plan(1, size=8)), image)


@pytest.mark.parametrize("wrap", ["repeat", "clamp", "mirror"])
@pytest.mark.parametrize("shape", [(1, 1), (1, 4), (5, 3), (4, 4)])
def test_magnified_texture_is_bilinear_and_perspective_correct(wrap, shape):
    texture, uv = ps.Texture(noise(*shape), wrap), np.array([(-1.3, -1.1), (2.2, -0.9), (-1.2, 1.8), (2.1, 2.3)])
    mesh, camera = plane(5, texture=texture, uv=uv), view((1, 4, 3), (0, 0, 0))
    seen = look(ps.Scene(mesh), camera)
    expected = bilinear(texture, np.einsum("hwc,hwck->hwk", seen.weights, uv[mesh.faces[seen.triangle]]))[..., :3]
    inside = (seen.triangle >= 0) & even_around(seen.triangle >= 0)
    assert np.abs(unlit(mesh, camera) - expected)[inside].max() < 2


@pytest.mark.parametrize("step", [2, 4, 16, 64])
def test_minified_texture_is_the_mean_of_its_texels(step):
    image, size = noise(64, 64), 64 // step
    expected = image.reshape(size, step, size, step, 3).mean(axis=(1, 3))
    assert np.abs(unlit(plane(1, texture=image), plan(1, size=size)) - expected).max() <= 1.5


@pytest.mark.parametrize("shape", [(33, 33), (100, 3), (1, 77), (5, 5), (129, 65)])
def test_the_last_mip_of_any_size_is_the_mean_colour(shape):
    image = np.zeros((*shape, 3), np.uint8)
    image[..., 0] = np.linspace(0, 255, shape[1])
    image[..., 1] = np.linspace(0, 255, shape[0])[:, None]
    mesh = plane(1, texture=image, uv=plane(1, texture=image).shape.uv * 1000)
    assert np.abs(unlit(mesh, plan(1, size=4)) - image.mean(axis=(0, 1))).max() < 4


@pytest.mark.parametrize("size", [65, 100, 129])
def test_mips_of_any_size_keep_an_edge_in_its_place(size):
    image = np.zeros((size, size, 3), np.uint8)
    image[:, : size * 3 // 4] = 255
    row = unlit(plane(1, texture=ps.Texture(image, "clamp")), plan(1, size=8))[4, :, 0]
    assert row.mean() == pytest.approx(image.mean(), abs=5)


def test_a_fine_checker_fades_to_grey_without_moire():
    image = np.repeat(checker(256, 1)[..., 3:], 3, axis=2)
    rgb = unlit(plane(40, texture=image, uv=plane(1, texture=image).shape.uv * 40), view((0, 2, 5), (0, 0, 2)))
    assert np.abs(rgb - 127.5).max() <= 1


def test_texture_multiplies_colour_and_takes_light():
    image, color = noise(8, 8), np.array([255, 128, 30])
    rgb = ps.render(ps.Scene(plane(1, texture=image, color=color)), plan(1, size=8), SUN).rgb
    assert np.abs(rgb + 0.5 - image * (color / 255) * (0.25 + 0.75 * np.sqrt(0.5))).max() < 1


def test_neighbouring_meshes_keep_their_own_textures():
    images = [noise(9, 9), None, noise(9, 9)[::-1]]
    meshes = [
        plane(1, (x, 0, 0), texture=image, color=(255, 255, 255)) for x, image in zip((-1, 0, 1), images, strict=True)
    ]
    assert np.array_equal(
        unlit(meshes, plan(3, size=27))[9:18], np.hstack((images[0], np.full((9, 9, 3), 255), images[2]))
    )


@pytest.mark.parametrize("cutoff", [None, 0.2, 0.5, 0.8])
@pytest.mark.parametrize("eye", [(2.1, 4.3, 6.2), (0.3, 1.9, 0.2)], ids=["whole", "clipped"])
def test_the_camera_sees_through_cut_outs(cutoff, eye):
    image = noise(8, 9, 4) // 128 * 255
    places = moving((0, 1.5, 0), turn=20, tip=15), moving((0, 0.7, 0), turn=70)
    scene = over_ground(*(plane(4, transform=place, texture=image, alpha_cutoff=cutoff) for place in places))
    camera = view(eye, (0, 1, -1), fov_y=70)
    frame = ps.render(scene, camera, SUN, outputs="object_id")
    assert_agrees(frame.object_id, lambda at: look(scene, camera, at).triangle // 2, camera, slack=0.5)


@pytest.mark.parametrize("size", [16, 64, 256])
def test_the_colour_of_a_hole_does_not_bleed_into_what_is_left(size):
    image = checker(8, 16)
    image[..., :3] = image[..., 3:]
    frame = ps.render(ps.Scene(plane(1, texture=image), ambient=1), plan(1, size=size + 3), [], outputs="object_id")
    assert frame.rgb[frame.object_id == 0].min() >= 127
