"""Check that the C core and the Python reference give the same bytes.

The reference is slow, so a small --size saves time on large models.

example:
  pyshadow verify bunny.obj --size 320x240 --resolution 512
"""

import argparse

from ..rendering import info
from .options import add_antialias_option, add_scene_options, setup_from
from .status import DIFFERENT, SUCCESS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_antialias_option(parser)
    add_scene_options(parser)


def run(options: argparse.Namespace) -> int:
    setup = setup_from(options)
    from ..testing import assert_matches_reference

    scene, camera = setup.scene, setup.camera
    try:
        assert_matches_reference(scene, camera, setup.lights, shadows=setup.shadows, antialias=setup.antialias)
    except AssertionError as difference:
        print(f"different: {difference}")
        return DIFFERENT
    print(f"identical: the C core ({info()['isa']}) and the reference, at {camera.width} x {camera.height}")
    return SUCCESS
