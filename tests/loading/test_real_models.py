"""Public sample models, from the folder that PYSHADOW_MODELS names."""

import os
from pathlib import Path

import numpy as np
import pytest
import trimesh

import pyshadow as ps

FOLDER = Path(os.environ.get("PYSHADOW_MODELS", ""))
TRIANGLES = {
    "AlphaBlendModeTest.glb": 61,
    "CesiumMilkTruck.glb": 3624,
    "CornellBox-Original.obj": 36,
    "ballA.off": 3796,
    "featuretype.STL": 3476,
    "negative_scale/Node_NegativeScale_01.gltf": 54,
    "pins.glb": 3408,
    "rabbit.obj": 1252,
    "reference.ply": 1610,
    "sphereWithHole.stl": 285,
    "stanford-bunny.obj": 69451,
    "tree/scene.gltf": 778,
    "utah_teapot.stl": 9438,
    "zdm2.glb": 58772,
}
pytestmark = [
    pytest.mark.skipif(not os.environ.get("PYSHADOW_MODELS"), reason="PYSHADOW_MODELS names no folder of models"),
    pytest.mark.filterwarnings("error::UserWarning"),
]


@pytest.mark.parametrize("name", TRIANGLES)
def test_a_model_loads_whole_and_at_its_true_size(name):
    scene = ps.Scene.load(FOLDER / name)
    assert scene.triangle_count == TRIANGLES[name]
    # trimesh misreads the Cornell box, whose size is documented.
    size = (2.02, 1.99, 2.03) if "Cornell" in name else trimesh.load(FOLDER / name, force="mesh").extents
    np.testing.assert_allclose(np.ptp(scene.bounds, axis=0), size, rtol=1e-5)


@pytest.mark.parametrize("name", TRIANGLES)
def test_a_model_is_framed_whole_and_shadows_its_ground(name):
    setup = ps.load_setup(FOLDER / name, size=(160, 120))
    frame = setup.render(outputs=("object_id", "visibility"))
    ground = frame.object_id == len(setup.scene.meshes) - 1
    model = (frame.object_id >= 0) & ~ground
    assert model.sum() == model[1:-1, 1:-1].sum() > 200
    assert (frame.visibility[ground] < 1).any()
