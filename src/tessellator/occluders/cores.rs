//! A facet as an occluder.
//!
//! A frame's mesh is the plain polygons, each displaced by at most its *sway*, without tears. Consider a line of sight
//! that crosses some facets from the front, farther than the sway from their outer edges. The displacement cannot move
//! the mesh off that line, so the line hits a front face of the mesh, whatever the mitres, bevels and levels are.

use glam::{DVec2, DVec3};
use smallvec::SmallVec;

use super::canvas::{Figure, Rule, Shape};
use super::stage::Stage;
use crate::geometry::Plane;
use crate::key::mix;
use crate::scene::{Facet, FacetId, Material, Scene};
use crate::surface::{Trims, greater, lesser};
use crate::tessellator::view::Depths;

/// An orthographic camera sees a facet edge on if the cosine between its axis and the facet's normal is below this.
const EDGE_ON: f64 = 1e-3;

/// The camera-independent occluder data of a facet.
struct Core {
    /// The largest distance of the relief from the facet.
    sway: f64,
    rims: Box<[Rim]>,
}

/// One segment of a facet's outline.
struct Rim {
    /// Sorted, so that the facets on both sides agree.
    ends: [DVec3; 2],
    key: u64,
    /// The facet across this segment and its normal, if there is exactly one and it is opaque.
    neighbour: Option<(FacetId, DVec3)>,
}

impl Core {
    fn of(scene: &Scene, id: FacetId) -> &Self {
        scene.facet(id).surveyed.core.get(|| Self::new(scene, id))
    }

    fn new(scene: &Scene, id: FacetId) -> Self {
        let (facet, points) = (scene.facet(id), &scene.outline(id).points);
        let (chart, depth) = (&facet.chart, scene.depth(facet));
        let sway: f64 = if depth == 0.0 || chart.is_curved() {
            scene.reach(id)
        } else {
            let footprint: SmallVec<[DVec2; 4]> = facet.footprint().collect();
            let prism = footprint.iter().flat_map(|point| [point.extend(-depth), point.extend(depth)]);
            let (slide, lean) = (Trims::steady_of(scene, id).slide(prism), chart.direction.base.cross(facet.normal));
            (1.001 * (slide + depth * lean.length()).hypot(depth)).min(scene.reach(id))
        };
        // Where a neighbour's corner is joined to an edge, the outline is not quite straight.
        let astray = points.iter().map(|point| point.position.distance(chart.position.at(point.grid - chart.origin)));
        let rim = |(from, to): (usize, usize)| -> Rim {
            let [from, to] = [from, to].map(|index| &*scene.junctions(id)[index]);
            let neighbour: Option<FacetId> = from.seam_to(to.point).and_then(|seam| match seam.sides[..] {
                [a, b] if a.forwards != b.forwards => Some(if a.forwards { b.facet } else { a.facet }),
                _ => None,
            });
            let neighbour = neighbour.filter(|&other| scene.material_of(scene.facet(other)).is_opaque());
            let neighbour: Option<(FacetId, DVec3)> = neighbour.map(|other| (other, scene.facet(other).normal));
            let ends = [from.point.min(to.point), from.point.max(to.point)];
            Rim { ends: ends.map(|end| end.position()), key: mix(ends[0].key(), ends[1].key()), neighbour }
        };
        let rims: Box<[Rim]> = (0..points.len()).map(|index| (index, (index + 1) % points.len())).map(rim).collect();
        Self { sway: sway + astray.fold(0.0, f64::max), rims }
    }
}

impl Stage<'_> {
    /// Whether the eye is more than `clearance` in front of a plane.
    fn faces(&self, point: DVec3, normal: DVec3, clearance: f64) -> bool {
        match self.camera.perspective {
            true => normal.dot(self.camera.eye - point) > clearance,
            false => normal.dot(self.camera.axes.z_axis) > EDGE_ON,
        }
    }

    /// Projects a facet. `None` if it is not certain to hide anything. The caller sets the figure's rows.
    pub(super) fn core(&self, id: FacetId, depths: &Depths) -> Option<Figure> {
        let (facet, mut figure) = (self.scene.facet(id), Figure::default());
        let material: &Material = self.scene.material_of(facet);
        let side: f64 =
            if self.is_two_sided && !self.faces(facet.corners[0].position, facet.normal, 0.0) { -1.0 } else { 1.0 };
        let normal: DVec3 = facet.normal * side;
        let has_holes = || material.field().is_some_and(|it| it.extent().holes) && self.scene.offsets(facet).1;
        if !self.faces(facet.corners[0].position, normal, self.leeway) || !self.is_opaque(id, material) || has_holes() {
            return None;
        }
        let core: &Core = Core::of(self.scene, id);
        let mut thickness: f64 = 0.0;
        for rim in &core.rims {
            // If the neighbour is not drawn after all, the join stays open, which is conservative.
            let faces = |normal: DVec3, sway: f64| self.faces(rim.ends[0], normal * side, sway + self.leeway);
            let neighbour =
                rim.neighbour.filter(|(other, normal)| faces(*normal, 0.0) && !self.concealed.contains(other));
            let other: Option<f64> = neighbour
                .and_then(|(other, normal)| Some(Core::of(self.scene, other).sway).filter(|&it| faces(normal, it)));
            let radius: f64 = core.sway.max(other.unwrap_or(0.0)) + self.leeway;
            let band: Shape = Shape::new(&self.band(rim.ends, radius, depths)?, Rule::Touched, depths);
            match other {
                Some(_) => figure.joins.push((band, rim.key)),
                None => figure.rims.push(band),
            }
            thickness = thickness.max(radius);
        }
        let (eye, forward) = (self.camera.eye, -self.camera.axes.z_axis);
        let distance: f64 = normal.dot(eye - facet.corners[0].position);
        if !self.faces(facet.corners[0].position, normal, thickness) {
            return None;
        }
        let sides: SmallVec<[DVec3; 4]> =
            (0..facet.corners.len()).map(|edge| self.side(facet, edge, depths) * side).collect();
        figure.body.extend(sides.chunks(4).map(|lines| Shape::new(lines, Rule::Middle, depths)));

        let slab: [DVec3; 2] = [-thickness, thickness].map(|it| depths.nearness_of(normal, distance + it));
        let near: Plane = Plane::new(forward, -self.camera.near - forward.dot(eye)).ok()?;
        let cuts = |plane: &&Plane| {
            facet.corners.iter().any(|corner| plane.distance(corner.position) <= thickness + self.leeway)
        };
        for plane in self.camera.clip_planes.iter().chain([&near]).filter(cuts) {
            figure.limits.push(Shape::new(&slab.map(|side| self.kept_by(plane, side, depths)), Rule::Whole, depths));
        }
        let ends = facet.corners.iter().map(|corner| forward.dot(corner.position - eye));
        let [least, most] =
            ends.fold([f64::MAX, f64::MIN], |[least, most], depth| [lesser(least, depth), greater(most, depth)]);
        figure.nearest = (slab[0], depths.nearness_at((least - thickness).max(self.camera.near)) as f32);
        figure.farthest = (slab[1], depths.nearness_at(most + thickness) as f32);
        (most > self.camera.near).then_some(figure)
    }

    /// The screen line through an edge of a facet, positive on the facet's side.
    fn side(&self, facet: &Facet, edge: usize, depths: &Depths) -> DVec3 {
        let [from, to] = facet.edge(edge).map(|corner| corner.position - self.camera.eye);
        match self.camera.perspective {
            true => depths.across((to - from).cross(from)),
            false => beside(self.camera.axes.z_axis.cross(to - from), from, 0.0, depths),
        }
    }

    /// The screen line that is positive where a clip plane keeps the points of a second plane, given by its nearness.
    fn kept_by(&self, plane: &Plane, nearness: DVec3, depths: &Depths) -> DVec3 {
        let (across, at_eye) = (depths.across(plane.normal()), plane.distance(self.camera.eye) - self.leeway);
        match self.camera.perspective {
            true => across + nearness * at_eye,
            false => across + DVec3::Z * at_eye + nearness * plane.normal().dot(self.camera.axes.z_axis),
        }
    }

    /// Four screen lines around all points within `radius` of a segment. `None` if the eye is within `radius` of the
    /// segment's line.
    fn band(&self, ends: [DVec3; 2], radius: f64, depths: &Depths) -> Option<[DVec3; 4]> {
        let ([from, to], back) = (ends.map(|end| end - self.camera.eye), self.camera.axes.z_axis);
        if !self.camera.perspective {
            let along: DVec3 = (to - from).reject_from_normalized(back).try_normalize()?;
            let sides = [(along, from), (-along, to), (along.cross(back), from), (back.cross(along), from)];
            return Some(sides.map(|(normal, point)| beside(normal, point, radius, depths)));
        }
        let along: DVec3 = (to - from).try_normalize()?;
        let foot: DVec3 = from.reject_from_normalized(along);
        // The squared distance of the eye from the line, and the squared length of a tangent to the cylinder.
        let (distance, room) = (foot.length_squared(), foot.length_squared() - radius * radius);
        // Planes through the eye: two that touch the cylinder, and one that touches the ball at each end.
        let aside: DVec3 = along.cross(foot) * room.sqrt();
        let end = |point: DVec3, inward: f64| -> DVec3 {
            let square: DVec3 = (along * distance - foot * point.dot(along)) * inward;
            square * ((point.length_squared() - radius * radius) / distance).sqrt() + point * radius
        };
        let normals = || [foot * radius + aside, foot * radius - aside, end(from, 1.0), end(to, -1.0)];
        (room > 0.0).then(|| normals().map(|normal| depths.across(normal)))
    }
}

/// For an orthographic camera: the line that lies `gap` behind a point, with this normal.
fn beside(normal: DVec3, point: DVec3, gap: f64, depths: &Depths) -> DVec3 {
    depths.across(normal) + DVec3::Z * (gap - normal.dot(point))
}
