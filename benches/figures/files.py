"""The maps and meshes that pass between the two sides."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from command import Unsound

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Mesh:
    # A row for each vertex: x, y and z with +Y up, and then whatever else its file has.
    vertices: Floats
    triangles: NDArray[np.int64]


def level_heights(source: Path, copy: Path) -> Floats:
    """Stretches a picture's first channel to 16 bits, for both sides. Writes it as a PNG, and returns it in 0..1."""
    try:
        with Image.open(source) as image:
            channels: Floats = np.atleast_3d(np.asarray(image.convert() if image.mode == "P" else image, np.float64))
    except (OSError, ValueError) as error:
        raise Unsound(f"{source} cannot be read ({error}); give a picture, such as a 16-bit PNG") from error
    values: Floats = channels[:, :, 0]
    low, high = values.min(), values.max()
    if not 0 < high - low < np.inf:
        raise Unsound(f"{source} is level or has holes, which Delatin does not take")
    steps: Floats = np.rint((values - low) * (0xFFFF / (high - low)))
    Image.fromarray(steps.astype(np.uint16)).save(copy)
    return steps / 0xFFFF


def read_ply(path: Path) -> Mesh:
    """Reads the binary PLY that basrelief writes."""
    header, body = path.read_bytes().split(b"end_header\n", 1)
    count, faces = map(int, re.findall(rb"element \w+ (\d+)", header))
    vertices = np.frombuffer(body, "<f4", count * header.count(b"property float"))
    records = np.frombuffer(body, [("corners", "u1"), ("indices", "<i4", 3)], faces, vertices.nbytes)
    if faces == 0:
        raise Unsound("basrelief made no triangles")
    return Mesh(vertices.reshape(count, -1).astype(np.float64), records["indices"].astype(np.int64))
