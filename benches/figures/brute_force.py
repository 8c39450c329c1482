"""Measures a mesh's true error, independently of what either mesher reports."""

import numpy as np

from command import Unsound
from files import Floats, Mesh

# Triangles are taken this many at a time, to bound the memory.
BATCH: int = 4096
# A sample counts as inside a triangle until a barycentric weight is this far below zero.
EDGE_SLACK: float = 1e-9


def largest_error(mesh: Mesh, heights: Floats) -> float:
    """The greatest vertical distance to any sample. Sample `[row, column]` lies at x = column and z = row."""
    covered = np.zeros(heights.shape, bool)
    largest: float = 0
    for start in range(0, len(mesh.triangles), BATCH):
        corners: Floats = mesh.vertices[mesh.triangles[start : start + BATCH], :3]
        first = np.ceil(corners[:, :, ::2].min(axis=1)).astype(np.int64)
        size = np.floor(corners[:, :, ::2].max(axis=1)).astype(np.int64) - first + 1

        # One entry for each sample in each triangle's box.
        counts = size.prod(axis=1)
        owner = np.repeat(np.arange(len(corners)), counts)
        row, column = np.divmod(np.arange(len(owner)) - (counts.cumsum() - counts)[owner], size[owner, 0])
        row, column = row + first[owner, 1], column + first[owner, 0]

        x, z = corners[owner, :, 0] - column[:, None], corners[owner, :, 2] - row[:, None]
        areas: Floats = x[:, [1, 2, 0]] * z[:, [2, 0, 1]] - x[:, [2, 0, 1]] * z[:, [1, 2, 0]]
        with np.errstate(divide="ignore", invalid="ignore"):
            weights: Floats = areas / areas.sum(axis=1, keepdims=True)
        inside = (weights >= -EDGE_SLACK).all(axis=1) & np.isfinite(weights).all(axis=1)
        surface: Floats = (weights[inside] * corners[owner[inside], :, 1]).sum(axis=1)
        largest = max(largest, np.abs(surface - heights[row[inside], column[inside]]).max(initial=0))
        covered[row[inside], column[inside]] = True
    if not covered.all():
        raise Unsound(f"a mesh leaves {np.count_nonzero(~covered):,} samples uncovered")
    return largest
