"""`basrelief mesh` beside Delatin: the C++ of `hmm`, as `pydelatin` wraps it."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean

import numpy as np
from PIL import Image
from pydelatin import Delatin

from brute_force import largest_error
from command import ROOT, Command, Unsound
from files import Floats, Mesh, level_heights, read_ply
from table import print_head, print_row

EFFORTS: tuple[str, ...] = ("fast", "balanced", "best")
# The height of every map, in cells.
RELIEF: float = 100
# Both sides use single precision, so an error may exceed the tolerance by this fraction of the relief.
ROUNDING: float = 1e-5
# The smaller maps in `data` are drawn figures, which take too little time to measure.
LEAST_SIDE: int = 512


@dataclass(frozen=True)
class Result:
    triangles: int
    # As a share of the tolerance.
    error: float
    # The least time from samples to mesh, on one thread.
    milliseconds: float


def own_maps() -> list[Path]:
    return [path for path in sorted(ROOT.glob("data/*_height.png")) if min(Image.open(path).size) >= LEAST_SIDE]


def compare(
    command: Command, maps: Sequence[Path], tolerance: float, efforts: Sequence[str], rounds: int, work: Path
) -> None:
    print(f"At {tolerance * 100:g}% of the relief. Errors are by brute force, as shares of that tolerance.\n")
    columns: list[str] = ["Triangles", "Error", "Time", "Triangles, against Delatin", "Speed", "Gain on two threads"]
    print_head(["Map", "Mesher"], columns)
    ratios: dict[str, list[list[float]]] = {effort: [] for effort in efforts}
    for path in maps:
        heights: Floats = level_heights(path, work / "heights.png") * RELIEF
        peer, ours = take_turns(command, heights, tolerance * RELIEF, efforts, rounds, work)
        print_row(f"{path.name}, {heights.shape[1]}×{len(heights)}", "Delatin", *cells(peer), "", "", "")
        for effort, (own, gain) in ours.items():
            ratios[effort].append([own.triangles / peer.triangles, peer.milliseconds / own.milliseconds, gain])
            print_row("", f"`{effort}`", *cells(own), *ratio_cells(*ratios[effort][-1]))
    for effort, rows in ratios.items():
        means: list[float] = [geometric_mean(column) for column in zip(*rows, strict=True)]
        print_row("Geometric mean", f"`{effort}`", "", "", "", *ratio_cells(*means))


def cells(result: Result) -> list[str]:
    return [f"{result.triangles:,}", f"{result.error:.3f}", f"{result.milliseconds:.1f} ms"]


def ratio_cells(triangles: float, speed: float, gain: float) -> list[str]:
    return [f"{triangles:.3f}×", f"{speed:.2f}×", f"{gain:.2f}×"]


def take_turns(
    command: Command, heights: Floats, tolerance: float, efforts: Sequence[str], rounds: int, work: Path
) -> tuple[Result, dict[str, tuple[Result, float]]]:
    """Delatin's result, and for each effort ours with its gain on two threads. `work` has the heights as a file."""
    peer_times: list[float] = []
    times: dict[tuple[str, int], list[float]] = {(effort, threads): [] for effort in efforts for threads in (1, 2)}
    for _ in range(rounds):
        peer_mesh, milliseconds = delatin(heights, tolerance)
        peer_times.append(milliseconds)
        for (effort, threads), taken in times.items():
            report = command.run(
                "mesh",
                work / "heights.png",
                output=work / f"{effort}-{threads}.ply",
                height_scale=RELIEF,
                error=tolerance,
                effort=effort,
                threads=threads,
            )
            taken.append(report["mesh_ms"])

    def checked(name: str, mesh: Mesh, taken: list[float]) -> Result:
        error: float = largest_error(mesh, heights)
        if error > tolerance + ROUNDING * RELIEF:
            raise Unsound(f"{name} errs by {error / tolerance:.3f} times the tolerance")
        return Result(len(mesh.triangles), error / tolerance, min(taken))

    ours: dict[str, tuple[Result, float]] = {}
    for effort in efforts:
        if (work / f"{effort}-1.ply").read_bytes() != (work / f"{effort}-2.ply").read_bytes():
            raise Unsound(f"{effort} makes another mesh on two threads than on one")
        own: Result = checked(effort, read_ply(work / f"{effort}-1.ply"), times[effort, 1])
        ours[effort] = own, own.milliseconds / min(times[effort, 2])
    return checked("Delatin", peer_mesh, peer_times), ours


def delatin(heights: Floats, tolerance: float) -> tuple[Mesh, float]:
    """The mesh, and the milliseconds from samples to triangulation."""
    single = heights.astype(np.float32)
    start: float = time.perf_counter()
    result = Delatin(single, max_error=tolerance)
    milliseconds: float = (time.perf_counter() - start) * 1000
    # Delatin has +Z up, and counts rows from the bottom.
    vertices: Floats = result.vertices[:, [0, 2, 1]] * [1.0, 1.0, -1.0] + [0, 0, len(heights) - 1]
    return Mesh(vertices, result.triangles.astype(np.int64)), milliseconds
