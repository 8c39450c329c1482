//! The limit on depth: relief is scaled down where it would come near the far side of a part. It is scaled towards a
//! level a little above the surface, so that even the thinnest part keeps some relief and stays strong.
//!
//! ```text
//!   ─╮  ╭──╮  ╭─╮ ╭─╮_╭─╮_╭─      Each facet finds what lies close behind it. It is divided around those
//!    ╰──╯  ╰──╯ ╰─╯               spots, and each corner gets a factor. Corners that are joined smoothly
//!                  ╭─────────     take the least of theirs, so the relief has no step.
//!   ───────────────╯
//! ```

use std::collections::BTreeMap;
use std::sync::OnceLock;

use glam::{DVec2, DVec3, I64Vec3, Vec3Swizzles};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use spade::{DelaunayTriangulation, Point2, Triangulation};

use super::solids::Solids;
use super::trims::Trims;
use crate::geometry::clip_polygon_by;
use crate::scene::{Facet, FacetId, Material, Reshaped, Scene, Weld, rect_around};
use crate::threads::least_share;

/// The share of a plate's thickness that the reliefs on its two sides may take together.
const OF_PLATE: f64 = 0.8;
/// The same share for a rod or a rim, which relief cuts into from all sides.
const OF_ROD: f64 = 0.5;
/// The pivot is this share of the relief's depth below the surface, but no higher than the relief's top.
const PIVOT: f64 = 0.4;
/// A facet is on the far side if the cosine between the normals is below the first value. A facet that touches this one
/// must be below the second, since mitres already keep the sides of a blunter wedge apart.
const OPPOSED: [f64; 2] = [-0.5, -0.88];
/// A facet is divided until its parts are this many times as wide as its relief is deep, at most `MOST_HALVINGS` times.
const PART_WIDTH: f64 = 16.0;
const MOST_HALVINGS: u32 = 10;

/// A convex part of a facet's plane. Each corner has the largest factor that is safe there as its `z`.
type Spot = Vec<DVec3>;
/// Convex parts of a facet, each corner with its factor.
type Pieces = Vec<Vec<(DVec3, f64)>>;
/// A point, and the rounded direction of the relief there.
type Joint = (Weld, I64Vec3);

impl Scene {
    /// Scales the relief down wherever it would pass through the far side of a part, as a [`Baker`](crate::Baker) does
    /// by default. Frames and queries then use the same limited relief.
    ///
    /// It measures the scene as it is at the call. A polygon that is edited later gets its full relief back until the
    /// next call. Each instance is measured separately.
    pub fn limit_depth(&mut self) {
        self.reshape(&self.depth_limits(None));
        self.limit_prototypes(Self::limit_depth);
    }

    /// A copy with its depth [limited](Self::limit_depth); `None` if that changes nothing. If this scene is a part of
    /// `whole`, the far side of an open surface is searched for in `whole`.
    pub(crate) fn limited(&self, whole: Option<&Self>) -> Option<Self> {
        let limits: BTreeMap<FacetId, Reshaped> = self.depth_limits(whole);
        (!limits.is_empty()).then(|| {
            let mut copy: Self = self.copy();
            copy.reshape(&limits);
            copy
        })
    }

    fn depth_limits(&self, whole: Option<&Self>) -> BTreeMap<FacetId, Reshaped> {
        let ids: Vec<FacetId> = self.facets().filter(|&id| self.facet(id).has_own_relief()).collect();
        let elsewhere = whole.into_iter().flat_map(Self::materials).map(|(_, material)| material.reach());
        let deepest: f64 = ids.iter().map(|&id| sinking(self, self.facet(id))).chain(elsewhere).fold(0.0, f64::max);
        let solids: OnceLock<Solids> = OnceLock::new();
        let divide_thin = |&id: &FacetId| -> Option<Pieces> {
            let sheet: Sheet<'_> = Sheet::new(self, id);
            let spots: Vec<Spot> = sheet.thin_spots(deepest, &solids, whole);
            (!spots.is_empty()).then(|| sheet.divided(&spots))
        };
        let thin: Vec<Option<Pieces>> = ids.par_iter().with_min_len(least_share(64)).map(divide_thin).collect();

        let mut least: FxHashMap<Joint, f64> = FxHashMap::default();
        for (&id, pieces) in ids.iter().zip(&thin) {
            for &(point, factor) in pieces.iter().flatten().flatten().filter(|corner| corner.1 < 1.0) {
                let known: &mut f64 = least.entry(joint(self.facet(id), point)).or_insert(factor);
                *known = known.min(factor);
            }
        }
        let join = |(id, pieces): (FacetId, Option<Pieces>)| -> Option<(FacetId, Reshaped)> {
            let sheet: Sheet<'_> = Sheet::new(self, id);
            let factor = |point: DVec3| least.get(&joint(sheet.facet, point)).copied().unwrap_or(1.0);
            let pieces: Pieces = pieces.or_else(|| {
                let lowered = sheet.facet.corners.iter().filter(|corner| factor(corner.position) < 1.0);
                let spots: Vec<Spot> = lowered.map(|corner| vec![sheet.flat(corner.position).extend(1.0)]).collect();
                (!spots.is_empty()).then(|| sheet.divided(&spots))
            })?;
            let joined = |piece: Vec<(DVec3, f64)>| even(piece.into_iter().map(|(at, _)| (at, factor(at))).collect());
            Some((
                id,
                Reshaped { pieces: pieces.into_iter().flat_map(joined).collect(), pivot: pivot(self, sheet.facet) },
            ))
        };
        ids.into_iter().zip(thin).filter(|_| !least.is_empty()).filter_map(join).collect()
    }
}

/// The facet's `peak` without the limit.
fn whole_peak(facet: &Facet) -> f64 {
    facet.limit.as_ref().map_or(facet.peak, |limit| limit.whole_peak)
}

/// How far a facet's relief sinks below it without the limit.
fn sinking(scene: &Scene, facet: &Facet) -> f64 {
    let ([a, b], _) = scene.offsets(facet);
    (-a.min(b)).max(0.0) * whole_peak(facet)
}

/// The offset that the relief is scaled towards. It is the same for a whole material, so that neighbours meet.
fn pivot(scene: &Scene, facet: &Facet) -> f64 {
    let material: &Material = scene.material_of(facet);
    let range: Option<[f32; 2]> = material.field().and_then(|heights| heights.extent().range());
    let [a, b] = range.map_or([0.0; 2], |range| range.map(|value| material.offset(value)));
    (-PIVOT * a.min(b)).min(a.max(b)).max(0.0)
}

fn joint(facet: &Facet, point: DVec3) -> Joint {
    let direction: DVec3 = facet.chart.direction.at(facet.chart.grid_step(point - facet.chart.position.base));
    (Weld::new(point), (direction * 99.0).round().as_i64vec3())
}

/// Keeps a convex piece whole if its corners have equal factors. Otherwise splits it into triangles, over which any
/// factors are affine.
fn even(piece: Vec<(DVec3, f64)>) -> Pieces {
    match piece.iter().all(|corner| corner.1 == piece[0].1) {
        true => vec![piece],
        false => (2..piece.len()).map(|last| vec![piece[0], piece[last - 1], piece[last]]).collect(),
    }
}

/// A facet with 2D coordinates in its own plane, in world units.
#[derive(Clone, Copy)]
struct Sheet<'a> {
    scene: &'a Scene,
    id: FacetId,
    facet: &'a Facet,
    axes: [DVec3; 2],
}

impl<'a> Sheet<'a> {
    fn new(scene: &'a Scene, id: FacetId) -> Self {
        let facet: &Facet = scene.facet(id);
        let inward: DVec3 = facet.inward(0);
        Self { scene, id, facet, axes: [inward.cross(facet.normal), inward] }
    }

    fn flat(&self, point: DVec3) -> DVec2 {
        self.axes.map(|axis| axis.dot(point - self.facet.corners[0].position)).into()
    }

    fn outline(&self) -> Vec<DVec2> {
        self.facet.corners.iter().map(|corner| self.flat(corner.position)).collect()
    }

    /// The regions where the facet's relief is too deep. No relief in the scene sinks farther than `deepest`.
    fn thin_spots(&self, deepest: f64, solids: &OnceLock<Solids>, whole: Option<&Scene>) -> Vec<Spot> {
        let (Self { scene, id, facet, .. }, own, outline) = (*self, sinking(self.scene, self.facet), self.outline());
        if own == 0.0 {
            return Vec::new();
        }
        let above: f64 = pivot(scene, facet) * whole_peak(facet);
        let factor = |allowed: f64| (allowed + above) / (own + above);
        let narrow: f64 = factor(OF_ROD * self.depth_between_mitres());
        let mut spots: Vec<Spot> = vec![outline.iter().map(|corner| corner.extend(narrow)).collect()];
        let usable: f64 = if facet.chart.is_curved() { OF_ROD } else { OF_PLATE };
        let solids = || solids.get_or_init(|| Solids::new(scene));
        let whole: Option<&Scene> = whole.filter(|_| solids().is_open(id));
        let around: &Scene = whole.unwrap_or(scene);
        around.for_each_facet_in(facet.bounds((own + deepest) / usable), |other_id| {
            let other: &Facet = around.facet(other_id);
            let cosine: f64 = facet.normal.dot(other.normal);
            let touches = || match whole {
                Some(_) => other.corners.iter().any(|it| facet.corners.iter().any(|own| own.position == it.position)),
                None => scene.junctions(id).iter().any(|junction| junction.facets().any(|it| it == other_id)),
            };
            if cosine > OPPOSED[0] || (cosine > OPPOSED[1] && touches()) {
                return;
            }
            let behind = |point: DVec3| self.flat(point).extend((facet.corners[0].position - point).dot(facet.normal));
            let far_side: Spot = other.corners.iter().rev().map(|corner| behind(corner.position)).collect();
            let mut spot: Spot = kept(&within(&far_side, &outline), |corner| corner.z);
            // Two faces back to back have no thickness to protect.
            let has_inside: bool = spot.iter().any(|corner| corner.z > 1e-5 * facet.room.free);
            let allowed: f64 = -cosine * usable * own / (own + sinking(around, other));
            spot.iter_mut().for_each(|corner| corner.z = factor(corner.z * allowed));
            spot = kept(&spot, |corner| 1.0 - corner.z);
            if has_inside && !spot.is_empty() && (whole.is_some() || solids().may_be_one([id, other_id])) {
                spots.push(spot);
            }
        });
        let left: f64 = facet.limit.as_ref().map_or(1.0, |limit| limit.factors[1]);
        spots.retain(|spot| is_wide(spot) && least_factor(spot) < 0.999 * left);
        spots
    }

    /// The depth at which the mitres on two sides of a narrow face meet, and leave nothing of it.
    fn depth_between_mitres(&self) -> f64 {
        let outer = || Trims::steady_of(self.scene, self.id).mitres.iter().filter(|mitre| mitre.slope > 0.0);
        let pairs = outer().flat_map(|a| outer().map(move |b| (a, b))).filter(|(a, b)| a.cosine_to(b) < -0.95);
        let depths = pairs.map(|(a, b)| {
            let widths = self.facet.footprint().map(|corner| a.distance.at(corner) + b.distance.at(corner));
            widths.fold(0.0, f64::max) / (a.slope + b.slope)
        });
        depths.fold(f64::MAX.sqrt(), f64::min)
    }

    /// Divides the facet into pieces that are small around the spots' rims, with factors that are safe over each whole
    /// piece.
    fn divided(&self, spots: &[Spot]) -> Pieces {
        let (outline, mut points) = (self.outline(), Vec::<DVec2>::new());
        halve(&outline, spots, PART_WIDTH * self.scene.own_depth(self.facet), MOST_HALVINGS, &mut points);
        let mut mesh: DelaunayTriangulation<Point2<f64>> = DelaunayTriangulation::new();
        let apart: f64 = 1e-4 * self.facet.room.free;
        for point in outline.iter().chain(&points).filter(|_| !points.is_empty()) {
            let place: Point2<f64> = spade::mitigate_underflow(Point2::new(point.x, point.y));
            if mesh.nearest_neighbor(place).is_none_or(|near| near.position().distance_2(place) > apart * apart) {
                mesh.insert(place).ok();
            }
        }
        let flat = |vertex: Point2<f64>| DVec2::new(vertex.x, vertex.y);
        // Points on the outline are not exactly collinear, and leave slivers along it.
        let is_solid =
            |[a, b, c]: &[DVec2; 3]| (b - a).perp_dot(c - a) > 1e-5 * apart * a.distance(*b).max(a.distance(*c));
        let triangles = mesh.inner_faces().map(|face| face.positions().map(flat)).filter(is_solid).map(Vec::from);
        let pieces: Vec<Vec<DVec2>> = if points.is_empty() { vec![outline.clone()] } else { triangles.collect() };
        let position = |point: DVec2| match outline.iter().position(|&corner| corner == point) {
            Some(corner) => self.facet.corners[corner].position,
            None => self.facet.corners[0].position + self.axes[0] * point.x + self.axes[1] * point.y,
        };
        let limited = |piece: &Vec<DVec2>| -> Vec<(DVec3, f64)> {
            let over = spots.iter().map(|spot| within(spot, piece)).filter(is_wide);
            let mut factors: Vec<f64> = vec![1.0; piece.len()];
            over.for_each(|spot| lower(&mut factors, piece, &spot));
            piece.iter().map(|&corner| position(corner)).zip(factors).collect()
        };
        pieces.iter().map(limited).collect()
    }
}

/// Lowers the factors at a piece's corners until they are safe over a spot inside it.
fn lower(factors: &mut [f64], piece: &[DVec2], spot: &Spot) {
    // A spot's factors are affine, so they can be extrapolated to each corner. That preserves a wedge's relief.
    let normal: DVec3 = spot.windows(2).map(|pair| (pair[0] - spot[0]).cross(pair[1] - spot[0])).sum();
    let even = |corner: DVec2| spot[0].z - normal.xy().dot(corner - spot[0].xy()) / normal.z;
    let is_usable: bool = piece.iter().all(|&corner| even(corner) >= least_factor(spot) - 1e-9);
    for (factor, &corner) in factors.iter_mut().zip(piece) {
        *factor = factor.min(if is_usable { even(corner) } else { least_factor(spot) }).max(0.0);
    }
}

/// Halves a piece recursively wherever spots cover it only partly or unevenly, and adds the halves' corners to
/// `points`.
fn halve(piece: &[DVec2], spots: &[Spot], narrowest: f64, halvings: u32, points: &mut Vec<DVec2>) {
    let spots: Vec<Spot> = spots.iter().map(|spot| within(spot, piece)).filter(|spot| !spot.is_empty()).collect();
    let [low, high] = rect_around(piece.iter().copied());
    let whole: Spot = piece.iter().map(|corner| corner.extend(0.0)).collect();
    let least: f64 = spots.iter().map(least_factor).fold(1.0, f64::min);
    let covered: f64 = spots.iter().filter(|spot| least_factor(spot) <= 1.5 * least + 1e-9).map(area).sum();
    if spots.is_empty() || covered >= 0.9 * area(&whole) || halvings == 0 || (high - low).max_element() <= narrowest {
        return;
    }
    let axis: usize = (high - low).max_position();
    for side in [-1.0, 1.0] {
        let half: Spot = kept(&whole, |corner| (corner[axis] - low[axis].midpoint(high[axis])) * side);
        let half: Vec<DVec2> = half.iter().map(|corner| corner.xy()).collect();
        points.extend(&half);
        halve(&half, &spots, narrowest, halvings - 1, points);
    }
}

/// Clips a spot to where `distance` is not negative. A single-point spot that passes is kept as it is.
fn kept(spot: &Spot, distance: impl Fn(&DVec3) -> f64) -> Spot {
    if spot.iter().all(|corner| distance(corner) >= -1e-12) {
        return spot.clone();
    }
    let mut out: Spot = Vec::new();
    clip_polygon_by(spot, distance, 0.0, &mut out);
    out
}

/// The part of a spot that is inside a convex piece.
fn within(spot: &Spot, piece: &[DVec2]) -> Spot {
    let edges = piece.iter().zip(piece.iter().cycle().skip(1));
    edges.fold(spot.clone(), |spot, (&from, &to)| kept(&spot, |corner| (to - from).perp_dot(corner.xy() - from)))
}

fn area(spot: &Spot) -> f64 {
    spot.windows(2).map(|pair| (pair[0] - spot[0]).xy().perp_dot((pair[1] - spot[0]).xy())).sum::<f64>().abs() / 2.0
}

/// Whether a spot has real area, as opposed to being a line widened by rounding.
fn is_wide(spot: &Spot) -> bool {
    let length: f64 = spot.iter().map(|corner| corner.xy().distance(spot[0].xy())).fold(0.0, f64::max);
    area(spot) > 1e-6 * length * (1.0 + length)
}

fn least_factor(spot: &Spot) -> f64 {
    spot.iter().map(|corner| corner.z).fold(f64::MAX, f64::min)
}
