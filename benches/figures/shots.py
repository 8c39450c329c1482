"""The scenes that both renderers draw."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from command import ROOT
from files import Floats, level_heights

SIZE: tuple[int, int] = (1920, 1080)
FOV_DEGREES: float = 60


@dataclass(frozen=True)
class Shot:
    name: str
    # What `basrelief render` takes: a model or a height map, and its flags.
    subject: Path
    flags: dict[str, object]
    colors: Path
    # In cells, so that their differences are slopes.
    heights: Floats
    # The width of the whole scene.
    extent: float
    # The camera at the last frame, and what the fast camera adds to its eye in each frame.
    eye: Floats
    forward: Floats
    step: Floats


def own_maps(name: str) -> list[Path]:
    return [ROOT / f"data/{name}_height.png", ROOT / f"data/{name}_color.jpg"]


def floor(maps: list[Path] | None, work: Path) -> Shot:
    """A square of 6 m with 4×4 repeats, from the height of a table. The fast camera moves at 1.5 m/s and 60 Hz."""
    side, repeats, depth = 6, 4, 0.04
    source, colors = maps or own_maps("bricks")
    heights: Floats = level_heights(source, work / "floor.png")
    (work / "floor.obj").write_text(
        f"v 0 0 {side}\nv {side} 0 {side}\nv {side} 0 0\nv 0 0 0\n"
        f"vt 0 0\nvt {repeats} 0\nvt {repeats} {repeats}\nvt 0 {repeats}\n"
        "f 1/1 2/2 3/3 4/4\n"
    )
    return Shot(
        name=f"floor of {source.name}",
        subject=work / "floor.obj",
        flags={"height": work / "floor.png", "height_scale": depth},
        colors=colors,
        heights=heights * depth * heights.shape[1] * repeats / side,
        extent=side,
        eye=np.array([2.5, 0.8, 5.6]),
        forward=np.array([0.3, -0.5, -1.0]),
        step=np.array([-0.007, 0.0, 0.024]),
    )


def terrain(maps: list[Path] | None, work: Path) -> Shot:
    """Mountains from the air. The fast camera would cross them in a minute at 60 Hz."""
    source, colors = maps or own_maps("mountain")
    heights: Floats = level_heights(source, work / "terrain.png")
    rows, columns = heights.shape
    relief: float = 0.185 * columns
    return Shot(
        name=f"terrain of {source.name}",
        subject=work / "terrain.png",
        flags={"height_scale": relief},
        colors=colors,
        heights=heights * relief,
        extent=max(rows, columns),
        eye=np.array([0.4 * columns, 1.1 * relief, 0.9 * rows]),
        forward=np.array([0.3, -0.45, -1.0]),
        step=np.array([-0.29, 0.0, 0.96]) * rows / 3600,
    )
