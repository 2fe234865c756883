import numpy as np
import pytest
import trimesh
from model_files import GREEN, RED, triangles
from PIL import Image

import pyshadow as ps


def test_a_mesh_with_its_colours():
    box = trimesh.creation.box()
    np.testing.assert_array_equal(triangles(ps.Scene(box)), box.triangles)
    box.visual.face_colors = [RED, GREEN] * 6
    assert ps.Scene([box]).meshes[0].shape.face_color.tolist() == [RED, GREEN] * 6
    box.visual.vertex_colors = [RED, GREEN] * 4
    assert ps.Scene([box]).meshes[0].shape.vertex_color.tolist() == [RED, GREEN] * 4


@pytest.mark.parametrize("pbr", [False, True])
def test_a_texture(pbr):
    box, image = trimesh.creation.box(), Image.new("RGB", (1, 1), tuple(RED))
    look = {"material": trimesh.visual.material.PBRMaterial(baseColorTexture=image)} if pbr else {"image": image}
    box.visual = trimesh.visual.TextureVisuals(uv=box.vertices[:, :2], **look)
    (mesh,) = ps.Scene(box).meshes
    assert (mesh.texture.image.tolist(), mesh.color) == ([[[*RED, 255]]], (255, 255, 255))
    np.testing.assert_array_equal(mesh.shape.uv, box.vertices[:, :2])


def test_a_scene_keeps_its_instances():
    source = trimesh.Scene({"box": trimesh.creation.box()})
    source.graph.update("copy", matrix=trimesh.transformations.translation_matrix((5, 0, 0)), geometry="box")
    scene = ps.Scene(source)
    np.testing.assert_array_equal(scene.bounds, source.bounds)
    assert scene.meshes[0].shape is scene.meshes[1].shape


def test_a_point_cloud_is_refused():
    cloud = trimesh.PointCloud(np.eye(3))
    with pytest.raises(TypeError, match="no triangles"):
        ps.Scene(cloud)
    with pytest.raises(ValueError, match="no triangles"):
        ps.Scene(trimesh.Scene(cloud))
