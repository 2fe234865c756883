"""The groups that time sweeps, or use them."""

import multiprocessing
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from typing import Any

from timing import Row
from workbench import Workbench

import pyshadow as ps

ERROR_BUDGET = 0.01


def axes(bench: Workbench) -> Iterator[Row]:
    """`sweep` over each kind of axis, with the other settings at their defaults; then `tune` and `diagnose`."""
    resolutions = [bench.scale.resolution >> step for step in range(4)]
    sweep = partial(ps.sweep, shadows=bench.shadow_map(), progress=False)
    swept: dict[str, Any] = {
        "bias": range(0, 4096, 4),
        "resolution": resolutions,
        "pcf": [1, 3, 5, 7],
        "cascades": [1, 2, 3, 4],
        "fit": ["view", "scene"],
        "cull": ["none", "back", "front"],
        "filter": ["box", "poisson"],
        "slope_bias": [0, 0.5, 1, 2],
        "normal_offset": [0, 0.5, 1, 2],
        "strength": [0.25, 0.5, 0.75, 1],
    }
    yield _study(bench, "One setting", partial(sweep, bias=[256]))
    for name, values in swept.items():
        yield _study(bench, f"{len(values):,} of {name}", partial(sweep, **{name: values}))
    yield _study(bench, "2 of light_size, 8 samples", partial(sweep, shadows=ps.Traced(8), light_size=[1, 2]))
    yield _study(bench, "8 of bias, keeping rgb", partial(sweep, bias=range(0, 512, 64), keep="rgb"))
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
        yield _study(bench, "4 of resolution, in 2 processes", partial(sweep, resolution=resolutions, executor=pool))
    yield _study(bench, f"tune, to {ERROR_BUDGET:.0%}", partial(ps.tune, max_error=ERROR_BUDGET))
    yield _study(bench, "diagnose", partial(ps.diagnose, shadows=bench.shadow_map(bias=0)))


def accuracy(bench: Workbench) -> Iterator[Row]:
    """Share of light-facing pixels that differ from `Traced()`, with hard shadows and maps of half the usual size."""
    defaults = ps.ShadowMap(bench.scale.resolution // 2, pcf=1)
    for label, stage in bench.stages("balls", "knot", "town", "hills").items():
        sweep = partial(ps.sweep, stage.scene, bench.camera(stage), stage.sun, shadows=defaults, progress=False)
        errors = {
            "One map, best constant bias": sweep(fit="scene", bias=range(0, 8192, 8)).error.min(),
            "One map, automatic bias": sweep(fit="scene").error,
            "Defaults": sweep().error,
        }
        yield {"Case": label} | {column: f"{float(error):.3%}" for column, error in errors.items()}


def _study(bench: Workbench, case: str, call: Callable[..., object]) -> Row:
    found = bench.stages("balls", "knot")
    return bench.row(
        case, {label: partial(call, stage.scene, bench.camera(stage), stage.sun) for label, stage in found.items()}
    )
