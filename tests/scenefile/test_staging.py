"""The ground, camera and sun that a bare model gets."""

import numpy as np
import pytest
import trimesh

import pyshadow as ps


def staged(path, mesh, **options):
    trimesh.Trimesh(mesh.vertices, mesh.faces, process=False).export(path)
    return ps.load_setup(path, **{"size": (96, 72)} | options)


@pytest.mark.parametrize("size", [(96, 72), (48, 96)])
@pytest.mark.parametrize(
    ("sides", "centre"),
    [(1, 0), ((1, 8, 1), 0), ((8, 1, 1), 0), (0.001, 0), (1000, 0), (2, (500_000, 100, 5_000_000))],
)
def test_a_model_of_any_shape_and_size_is_framed_above_its_shadow(tmp_path, sides, centre, size):
    setup = staged(tmp_path / "a.off", ps.primitives.box(sides, np.broadcast_to(centre, 3)), size=size)
    frame = setup.render(outputs=("object_id", "visibility"))
    model, ground = frame.object_id == 0, frame.object_id == 1
    assert model.sum() == model[1:-1, 1:-1].sum()
    assert max(model.any(axis=0).mean(), model.any(axis=1).mean()) > 0.5
    assert (frame.visibility[ground] == 0).any() and (frame.visibility[ground] == 1).mean() > 0.5


def test_a_z_up_model_looks_like_its_y_up_twin(tmp_path):
    y_up = staged(tmp_path / "y.off", ps.primitives.box((1, 3, 2), (4, 5, 6)))
    z_up = staged(tmp_path / "z.off", ps.primitives.box((1, 2, 3), (4, -6, 5)), up="z")
    first, second = (setup.render(shadows=ps.Traced()).rgb.astype(int) for setup in (y_up, z_up))
    assert (np.abs(first - second) > 1).mean() < 0.002


def test_the_ground_lies_just_under_a_flat_model_and_can_be_left_out(tmp_path):
    floor = ps.primitives.plane(2)
    model, ground = staged(tmp_path / "a.off", floor).scene.meshes
    assert -0.01 < ground.vertices[:, 1].max() < model.vertices[:, 1].min()
    assert len(staged(tmp_path / "a.off", floor, ground=False).scene.meshes) == 1


def test_the_built_in_scene():
    assert ps.load_setup().scene.triangle_count == 896
    with pytest.raises(ValueError, match="need a model"):
        ps.load_setup(up="z")
