//! The search of a facet's tiles.

use std::sync::Arc;

use glam::{DVec3, Vec3Swizzles};

use super::Coarse;
use super::layout::{Layout, Leaf, may_bend};
use super::square::Square;
use crate::height::CellRect;
use crate::query::bundle::{Bundle, Collector};
use crate::query::cache::Key;
use crate::query::probe::{Kind, Piece, Probe};
use crate::query::seams::KeptSeams;
use crate::query::windows::{aligned, overlap};
use crate::surface::Displaced;

/// Up to this many tiles, visiting each is faster than bounding their heights.
const FEWEST_TILES: usize = 16;

impl Coarse<'_> {
    /// Passes a probe the nearby triangles of a facet's relief.
    pub(in crate::query) fn visit_tiles<P: Probe>(&self, relief: &Displaced<'_>, seams: &KeptSeams, probe: &mut P) {
        let Some(near) = probe.within(seams.bounds).and_then(|near| relief.cells_near(near)) else { return };
        let side: i64 = self.tile_side(relief);
        // Round out to whole tiles, since the heights in one part of a tile do not bound its triangles there as
        // tightly.
        let window: CellRect = overlap(aligned(near, side), relief.cells);
        relief.nearest_first(window, self.margin(relief.depth), probe, &mut |window, probe| {
            let are_many: bool = Square::over(window, side).nth(FEWEST_TILES).is_some();
            if !are_many {
                Square::over(window, side).for_each(|tile| self.visit_tile(relief, seams, tile, probe));
            }
            are_many
        });
    }

    #[inline]
    fn visit_tile(&self, relief: &Displaced<'_>, seams: &KeptSeams, tile: Square, probe: &mut impl Probe) {
        let key: Key = Key::Tile { owner: seams.stamp, first: tile.first, tolerance: self.tolerance.to_bits() };
        let window: CellRect = overlap(tile.window(), relief.cells);
        let renewed = || -> Option<Arc<Bundle>> {
            relief.entered_by(window, self.margin(relief.depth), probe).map(|_| self.renewed_tile(relief, tile, key))
        };
        let Some(bundle) = self.shelf.current(&key).or_else(renewed) else { return };
        bundle.visit(probe);
        if bundle.has_stamps {
            relief.search_where(window, |window| relief.is_stamped(window), probe);
        }
    }

    fn renewed_tile(&self, relief: &Displaced<'_>, tile: Square, key: Key) -> Arc<Bundle> {
        let layout: Layout<'_> = Layout::new(self, relief);
        self.shelf.renewed(key, layout.content(tile.window()), |collector| {
            layout.for_each_leaf(tile, &|_| true, &mut |square, leaf| match leaf {
                Leaf::Stamped => collector.has_stamps = true,
                Leaf::Cells => relief.sweep(overlap(square.window(), relief.cells), collector),
                Leaf::Meshed(sheet) => {
                    for triangle in sheet.triangles(may_bend(relief)) {
                        add_triangle(relief, triangle.map(|vertex| layout.point(square, vertex)), collector);
                    }
                }
            });
        })
    }
}

/// Adds a sheet's triangle, after cutting it to the footprint and applying the fades and mitres.
fn add_triangle(relief: &Displaced<'_>, [a, b, c]: [DVec3; 3], collector: &mut Collector) {
    let mut cuts: u32 = 0;
    for edge in 0..relief.facet.corners.len() {
        let (from, inward) = relief.footprint_edge(edge);
        let distances: DVec3 = [a, b, c].map(|corner| (corner.xy() - from).dot(inward)).into();
        if distances.max_element() <= 0.0 {
            return;
        }
        cuts |= u32::from(distances.min_element() < 0.0) << edge;
    }
    let corners: [DVec3; 3] = if relief.facet.flipped { [a, b, c] } else { [a, c, b] };
    let mut take = |corners| collector.take(&Piece::new(corners, Kind::Face, relief.slack));
    relief.cut(corners.map(|corner| corner.extend(0.0)), cuts, &mut take);
}
