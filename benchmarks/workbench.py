"""What every group of the benchmark works with."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import stages
from stages import Stage
from timing import Action, Row, best_times, milliseconds

import pyshadow as ps


class Scale(NamedTuple):
    width: int
    height: int
    resolution: int
    bias: int  # a constant that suits that resolution
    triangles: int  # of the largest scene
    meshes: int
    seconds: float  # spent on repeating each case


FULL = Scale(1280, 720, 2048, 256, 2_000_000, 10_000, 0.15)
QUICK = Scale(160, 90, 512, 1024, 4000, 64, 0)


@dataclass
class Workbench:
    scale: Scale
    folder: Path  # for files, and removed afterwards
    gl: Any  # a context on llvmpipe, or None

    @cached_property
    def balls(self) -> Stage:
        return stages.balls()

    @cached_property
    def knot(self) -> Stage:
        return stages.knot(self.scale.triangles // 20)

    @cached_property
    def town(self) -> Stage:
        return stages.town(self.scale.meshes)

    @cached_property
    def hills(self) -> Stage:
        return stages.hills(self.scale.triangles)

    def stages(self, *names: str) -> dict[str, Stage]:
        """By a label that gives their size."""
        found = {name: getattr(self, name) for name in names}
        return {f"{name} ({stage.scene.triangle_count:,})": stage for name, stage in found.items()}

    def camera(self, stage: Stage) -> ps.Camera:
        return stage.camera(self.scale.width, self.scale.height)

    def shadow_map(self, **settings: Any) -> ps.ShadowMap:
        return ps.ShadowMap(self.scale.resolution, **settings)

    def time(self, *actions: Action) -> list[float]:
        return best_times(actions, self.scale.seconds)

    def row(self, case: str, actions: dict[str, Action]) -> Row:
        """A time for each column."""
        return {"Case": case} | {column: milliseconds(*self.time(action)) for column, action in actions.items()}
