//! The choice of one node's level: a patch at some tolerance and mip level, or its halves.

use super::gauge::Gauge;
use super::goal::Goal;
use super::node::Node;
use super::regions::Regions;
use super::stuff::Stuff;
use crate::height::Mip;
use crate::scene::Linear;
use crate::tessellator::patch::{Blank, MESHED_CELLS};

/// Halving a window with at most this many cells along a side would add more in seams than it saves.
const FEWEST_CELLS: i64 = 40;
/// A window that is cut from tiles is limited to this share of the maximum width, since its halves need no more
/// meshing.
const TILED_WIDTH: f64 = 0.65;
const MOST_REPEATS_AHEAD: i64 = 64;

/// The patch that the camera allows a node, or `None` if it must be halved.
pub(super) fn choose(
    regions: &Regions<'_>,
    node: &Node,
    stuff: &Stuff,
    gauge: &mut Gauge,
    goal: &Goal<'_>,
) -> Option<Blank> {
    let scale: f64 = regions.material.units.scale.abs();
    if stuff
        .flat_error
        .is_some_and(|error| gauge.allows_error((f64::from(error) + f64::from(stuff.stamps.depth)) * scale))
    {
        return Some(stuff.flat());
    }
    // The halves of a provisional node would have bounds as loose as its own.
    if !node.is_provisional() && (!stuff.may_be_whole() || is_too_wide(regions, node, gauge)) {
        return None;
    }
    let mip: Mip = coarsest_mip(regions, stuff.coarsest_mip(), gauge, goal);
    let span: f64 = stuff.summary.extent.span().max(stuff.stamps.depth.into());
    stuff.blank(gauge.tolerance(span, scale * stuff.stamps.room()), mip, goal.effort)
}

/// The coarsest mip level whose texel is no wider than a pixel.
fn coarsest_mip(regions: &Regions<'_>, most: Mip, gauge: &mut Gauge, goal: &Goal<'_>) -> Mip {
    let width: f64 = regions.cell_width() * goal.widest_in_pixels();
    most.coarsest_where(|mip| gauge.allows_width(width * mip.texel() as f64))
}

fn is_too_wide(regions: &Regions<'_>, node: &Node, gauge: &mut Gauge) -> bool {
    let (Linear { du, dv, .. }, cells) = (regions.facet.chart.position, node.cells());
    let width: f64 = ((du * cells.x as f64).length_squared() + (dv * cells.y as f64).length_squared()).sqrt();
    let is_tiled: bool = cells.max_element() > MESHED_CELLS && regions.heights.map().is_some();
    match cells.max_element() {
        ..=1 => false,
        // Imprints can be far finer than the cells.
        2..=FEWEST_CELLS => node.stuff().is_some_and(|stuff| !gauge.allows_width(stuff.stamps.width.into())),
        _ => !gauge.allows_width(width / if is_tiled { TILED_WIDTH } else { 1.0 }),
    }
}

/// Whether a node is narrow for its distance, but has too many repeats to plan ahead for.
pub(super) fn is_vast(regions: &Regions<'_>, node: &Node, gauge: &mut Gauge) -> bool {
    let repeats =
        |axis: usize| regions.heights.periods()[axis].map_or(1, |period| node.cells()[axis] / period.max(MESHED_CELLS));
    node.halves.is_none()
        && repeats(0).saturating_mul(repeats(1)) > MOST_REPEATS_AHEAD
        && !is_too_wide(regions, node, gauge)
}
