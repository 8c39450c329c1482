//! A patch in its compact form, for an engine that expands it in a shader of its own.

use bytemuck::{Pod, Zeroable, cast_slice};
use glam::{DVec2, DVec3, Vec3A};

use super::piece::{Form, Piece};
use crate::scene::{Chart, Linear};
use crate::tessellator::part::{Part, Placement, Terms};

/// The patch of a [`Piece`]. Upload its data once for each [key](Self::key), and its [placement](Self::placement) for
/// each piece. The shader is in `docs/own-engine.md`.
#[derive(Clone, Copy)]
pub struct CompactPatch<'a> {
    part: &'a Part,
    placement: &'a Placement,
}

/// Where one piece places its patch, in the piece's [own space](Piece::transform).
///
/// It is 13 rows of 16 bytes, in the order of its fields, and can be copied directly into a storage or constant buffer.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
#[non_exhaustive]
pub struct PatchPlacement {
    /// The position of column 0 and row 0, relative to the origin.
    pub corner: [f32; 3],
    /// The height of level 0.
    pub low: f32,
    /// What one column adds to the position.
    pub along_column: [f32; 3],
    /// The height of one level.
    pub step: f32,
    /// What one row adds to the position.
    pub along_row: [f32; 3],
    /// The height of one unit of a loose vertex's rise. It is the material's height scale, or 1 with layers or a height
    /// source.
    pub scale: f32,
    /// What one unit of height adds to the position, at the corner.
    pub direction: [f32; 3],
    /// 1 if `turn_column` or `turn_row` may be non-zero, and 0 otherwise.
    pub is_curved: u32,
    /// What one column adds to the direction.
    pub turn_column: [f32; 3],
    /// 1 if each triangle's last two corners must be swapped, and 0 otherwise.
    pub is_flipped: u32,
    /// What one row adds to the direction.
    pub turn_row: [f32; 3],
    /// The patch's [`bits`](CompactPatch::bits).
    pub bits: u32,
    /// What one level adds to the position. It is zero if `is_curved` is 1.
    pub up: [f32; 3],
    /// How many [lattice](CompactPatch::lattice) vertices the patch has.
    pub lattice_count: u32,
    /// For u and for v: what a column adds, what a row adds, the value at the corner, and 0.
    pub uv: [[f32; 4]; 2],
    /// As `uv`, for the lightmap.
    pub lightmap_uv: [[f32; 4]; 2],
    /// As `uv`, for the height map.
    pub height_uv: [[f32; 4]; 2],
}

impl<'a> Piece<'a> {
    /// The piece's patch. `None` for a seam, a plain polygon, or a piece of an instance that is not near;
    /// [expand](Self::expand) those instead.
    pub fn patch(&self) -> Option<CompactPatch<'a>> {
        let Form::Part(_, part) = self.form else { return None };
        Some(CompactPatch { part, placement: part.placement()? })
    }
}

impl<'a> CompactPatch<'a> {
    /// Patches with the same key have the same vertices and triangles, wherever they lie and whatever their material.
    pub fn key(&self) -> u128 {
        self.placement.patch.digest()
    }

    /// How many bits a lattice vertex has for its column, and for its row: from 9 to 13.
    pub fn bits(&self) -> u32 {
        self.placement.patch.levels.layout.0.into()
    }

    /// The vertices that lie on samples. From the lowest bit up, each has its column, its row and its level.
    pub fn lattice(&self) -> &'a [u32] {
        cast_slice(&self.placement.patch.lattice)
    }

    /// The other vertices, which are numbered after the lattice vertices. Each has its column, its row and its rise.
    pub fn loose(&self) -> &'a [[f32; 3]] {
        cast_slice(&self.placement.patch.loose)
    }

    /// The triangles. They are counter-clockwise from the front, unless a placement
    /// [is flipped](PatchPlacement::is_flipped).
    pub fn triangles(&self) -> Vec<[u32; 3]> {
        let mut triangles: Vec<[u32; 3]> = vec![[0; 3]; self.part.triangle_count as usize];
        self.placement.patch.unroll(0, false, &mut triangles);
        triangles
    }

    /// Where this piece places the patch. `origin` is in the piece's own space; use the same origin as for its seams.
    pub fn placement(&self, origin: impl Into<DVec3>) -> PatchPlacement {
        let Terms { corner, along, direction, turn, low, step, scale, up, .. } =
            Terms::new(self.placement, origin.into());
        let chart: Chart = self.part.basis.chart.rebased(self.part.grid_origin);
        let rows = |map: Linear<DVec2>| {
            let Linear { base, du, dv } = self.placement.patch.ruler().map_or(map, |ruler| map.after(ruler));
            [0, 1].map(|it| [du[it], dv[it], base[it], 0.0].map(|it| it as f32))
        };
        PatchPlacement {
            corner: corner.into(),
            low,
            along_column: along[0].into(),
            step,
            along_row: along[1].into(),
            scale,
            direction: direction.into(),
            is_curved: up.is_none().into(),
            turn_column: turn[0].into(),
            is_flipped: self.placement.flipped.into(),
            turn_row: turn[1].into(),
            bits: self.bits(),
            up: up.unwrap_or(Vec3A::ZERO).into(),
            lattice_count: self.lattice().len() as u32,
            uv: rows(chart.uv),
            lightmap_uv: rows(chart.lightmap),
            height_uv: rows(chart.height_uv),
        }
    }
}

const _: () = assert!(size_of::<PatchPlacement>() == 13 * 16);

impl std::fmt::Debug for CompactPatch<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "CompactPatch({:#x}, {} triangles)", self.key(), self.part.triangle_count)
    }
}
