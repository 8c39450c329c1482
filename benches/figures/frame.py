"""`basrelief render`, from patches to pixels, beside llvmpipe drawing the triangles that it made."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean, median

import numpy as np
from PIL import Image

from command import Command, Unsound
from files import Floats, Mesh, read_ply
from llvmpipe import Llvmpipe
from shots import FOV_DEGREES, SIZE, Shot
from table import print_head, print_row

# The frames in one run. Each side's first frame is excluded, since it meshes patches or compiles shaders.
FRAMES: int = 31
# The renderers round vertices differently, so this fraction of the pixels may be covered by only one.
MOST_UNSHARED: float = 1e-4
# Each camera's multiplier for a shot's step. The slow camera's median frame finds its patches cached.
CAMERAS: dict[str, float] = {"slow": 0.1, "fast": 1}


@dataclass(frozen=True)
class Turn:
    triangles: int
    # The share of the last picture that both cover, and the pixels that only one does.
    covered: float
    unshared: int
    # Of the median frame.
    own_milliseconds: float
    tessellation_milliseconds: float
    peer_milliseconds: float


def compare(command: Command, shots: Sequence[Shot], rounds: int, work: Path, pictures: Path | None) -> None:
    columns: list[str] = ["Triangles", "Covered", "By one alone", "Ours", "Its tessellation", "llvmpipe", "Speed"]
    print_head(["Scene", "Camera"], columns)
    speeds: dict[str, list[float]] = {camera: [] for camera in CAMERAS}
    for shot in shots:
        with closing(Llvmpipe(shot)) as peer:
            for camera, pace in CAMERAS.items():
                eyes: list[Floats] = [shot.eye - shot.step * pace * left for left in reversed(range(FRAMES))]
                turns: list[Turn] = [take_turn(command, peer, eyes, work) for _ in range(rounds)]
                own: Turn = min(turns, key=lambda turn: turn.own_milliseconds)
                other: float = min(turn.peer_milliseconds for turn in turns)
                speeds[camera].append(other / own.own_milliseconds)
                times: list[float] = [own.own_milliseconds, own.tessellation_milliseconds, other]
                cells: list[str] = [f"{own.triangles:,}", f"{own.covered:.0%}", f"{own.unshared:,} px"]
                print_row(shot.name, camera, *cells, *(f"{it:.1f} ms" for it in times), f"{speeds[camera][-1]:.1f}×")
            if pictures:
                pictures.mkdir(parents=True, exist_ok=True)
                Image.open(work / "frame.png").save(pictures / f"{shot.subject.stem}.png")
                Image.fromarray(peer.picture()).save(pictures / f"{shot.subject.stem}-llvmpipe.png")
    for camera, ratios in speeds.items():
        print_row("Geometric mean", camera, *[""] * (len(columns) - 1), f"{geometric_mean(ratios):.1f}×")
    print(f"\nThe peer is {peer.name}. Both use every core.")


def take_turn(command: Command, peer: Llvmpipe, eyes: list[Floats], work: Path) -> Turn:
    """Both draw from each eye. The camera backs away, so the last frame's mesh serves llvmpipe for all of them."""
    shot: Shot = peer.shot
    report = command.run(
        "render",
        shot.subject,
        **shot.flags,
        color=shot.colors,
        size=f"{SIZE[0]}x{SIZE[1]}",
        fov=FOV_DEGREES,
        eye=spelled(eyes[0]),
        target=spelled(eyes[0] + shot.forward),
        fly_to=spelled(eyes[-1]),
        frames=len(eyes),
        transparent=True,
        output=work / "frame.png",
        export=work / "frame.ply",
    )
    mesh: Mesh = read_ply(work / "frame.ply")
    peer_times: list[float] = peer.draw(mesh, eyes)
    ours, theirs = np.asarray(Image.open(work / "frame.png").getchannel("A")) > 0, peer.picture()[:, :, 3] > 0
    unshared: int = int(np.count_nonzero(ours != theirs))
    if unshared > MOST_UNSHARED * ours.size:
        raise Unsound(f"{unshared:,} pixels of the {shot.name} are covered by only one of the renderers")
    return Turn(
        triangles=len(mesh.triangles),
        covered=float(np.mean(ours & theirs)),
        unshared=unshared,
        own_milliseconds=report["frame_ms"],
        tessellation_milliseconds=report["tessellate_ms"],
        peer_milliseconds=median(peer_times[1:]),
    )


def spelled(point: Floats) -> str:
    return ",".join(f"{coordinate:.9f}" for coordinate in point)
