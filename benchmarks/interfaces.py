"""The groups that time files, the command line and the reference."""

import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import stages
import trimesh
from timing import Action, Row, milliseconds, times
from workbench import Workbench

import pyshadow as ps

FORMATS = {
    "OBJ": ("obj", {}),
    "GLB": ("glb", {}),
    "Binary STL": ("stl", {}),
    "Text STL": ("stl", {"file_type": "stl_ascii"}),
    "Binary PLY": ("ply", {}),
    "Text PLY": ("ply", {"encoding": "ascii"}),
    "OFF": ("off", {}),
}


def loading(bench: Workbench) -> Iterator[Row]:
    """`Scene.load`, on files that trimesh wrote."""
    counts = bench.scale.triangles // 2000 + 2, bench.scale.triangles // 10
    for name in FORMATS:
        paths = dict(_write_model(bench, name, count) for count in counts)
        yield bench.row(name, {label: partial(ps.Scene.load, path) for label, path in paths.items()})


def saving(bench: Workbench) -> Iterator[Row]:
    """Writing out the knot's frame, sweep and page."""
    stage, folder, shadows = bench.knot, bench.folder, bench.shadow_map()
    subject = stage.scene, bench.camera(stage), stage.sun
    frame = ps.render(*subject, shadows=shadows)
    table = ps.sweep(*subject, shadows=shadows, progress=False, bias=range(0, 2048, 64), pcf=[1, 3])
    actions: dict[str, Action] = {
        "Frame.save": partial(frame.save, folder / "frame.png"),
        "Frame.save_depth_map": partial(frame.save_depth_map, folder / "map.png"),
        "Frame.sha256": lambda: frame.sha256,
        "A sweep as netCDF": partial(table.to_netcdf, folder / "sweep.nc"),
        "A WebGL page": lambda: ps.view(*subject, shadows=shadows).save(folder / "page.html"),
    }
    return (bench.row(case, {"Time": action}) for case, action in actions.items())


def commands(bench: Workbench) -> Iterator[Row]:
    """Each in a new process."""
    label, model = _write_model(bench, "OBJ", bench.scale.triangles // 20)
    size = "--size", f"{bench.scale.width}x{bench.scale.height}", "--resolution", str(bench.scale.resolution)
    command = "-m", "pyshadow"
    cases = {
        "import pyshadow": ("-c", "import pyshadow"),
        "pyshadow --help": (*command, "--help"),
        "pyshadow render": (*command, "render", *size),
        f"pyshadow render, OBJ of {label}": (*command, "render", model.name, *size),
        "pyshadow sweep, 4 biases": (*command, "sweep", *size, "--bias", "auto,0,64,256"),
        "pyshadow view": (*command, "view", *size),
    }

    def python(*words: str) -> Action:
        return partial(
            subprocess.run, [sys.executable, *words], cwd=bench.folder, check=True, stdout=subprocess.DEVNULL
        )

    for case, words in cases.items():
        ours, numpy = bench.time(python(*words), python("-c", "import numpy"))
        yield {"Case": case, "Time": milliseconds(ours), "Over import numpy": times(ours / numpy)}


def reference(bench: Workbench) -> Iterator[Row]:
    """The plain Python twin, on the built-in scene at the lantern tutorial's size."""
    stage = bench.balls
    camera = stage.camera(min(320, bench.scale.width), min(240, bench.scale.height))
    settings = {
        "Map 256, bias 256, PCF 1": ps.ShadowMap(256, 256, 1, "scene"),
        "Map 256, automatic": ps.ShadowMap(256),
        "Traced()": ps.Traced(),
    }
    for case, shadows in settings.items():
        renders = {"Reference": ps.reference.render, "C core": ps.render}
        yield bench.row(
            case,
            {
                name: partial(render, stage.scene, camera, stage.sun, shadows=shadows)
                for name, render in renders.items()
            },
        )


def _write_model(bench: Workbench, kind: str, triangles: int) -> tuple[str, Path]:
    """A label for the model's size, and its file."""
    (suffix, options), model = FORMATS[kind], trimesh.Trimesh(*stages.hill_arrays(triangles), process=False)
    path = bench.folder / f"hills{triangles}.{suffix}"
    model.export(path, **options)
    return f"{len(model.faces):,} triangles", path
