//! A reference that clips every triangle of a frame to a box, and a mock engine that sees only the decals' deltas.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fmt::Debug;

use basrelief::glam::{DMat3, Vec3};
use fastrand::Rng;

use super::*;

/// A margin in box coordinates. A point this near a side may count as inside or outside.
pub const DOUBT: f64 = 2e-3;

#[derive(Clone, Copy, Debug)]
pub struct Stencil {
    pub centre: DVec3,
    /// Right, up and the normal.
    pub axes: DMat3,
    pub size: DVec3,
    pub limit: f64,
    /// The instance, and its transform when the decal was placed.
    pub instance: Option<(InstanceId, DAffine3)>,
    pub is_off_instances: bool,
}

impl Stencil {
    /// A small mark, a long strip, or a box around much of a model.
    pub fn random(rng: &mut Rng, centre: DVec3) -> Self {
        let (normal, right) = (direction(rng), direction(rng));
        let up = normal.cross(right).normalize();
        let side = between(rng, 0.2, 0.9);
        let size = [DVec3::splat(side), DVec3::new(side, 12.0, 2.0), DVec3::splat(2.0 + side)][rng.usize(..3)];
        let (axes, limit) =
            (DMat3::from_cols(up.cross(normal), up, normal), [180.0, 180.0, 100.0, 60.0][rng.usize(..4)]);
        Self { centre, axes, size, limit, instance: None, is_off_instances: false }
    }

    pub fn decal(&self) -> Decal {
        let decal = Decal::new(self.centre, self.axes.z_axis, self.size).up(self.axes.y_axis);
        let decal = if self.is_off_instances { decal.off_instances() } else { decal }.facing_limit_degrees(self.limit);
        self.instance.into_iter().fold(decal, |decal, (id, then)| decal.following(id, then.to_cols_array_2d()))
    }

    /// The map from world space to box coordinates, if the decal may lie on this piece.
    pub fn on(self, scene: &Scene, piece: &Piece) -> Option<impl Fn(DVec3) -> DVec3 + use<>> {
        let back = match self.instance {
            Some((id, then)) if piece.instance() == Some(id) => then * transform_of(scene, id)?.inverse(),
            None if !self.is_off_instances || piece.instance().is_none() => DAffine3::IDENTITY,
            _ => return None,
        };
        Some(move |point| {
            let along = self.axes.transpose() * (back.transform_point3(point) - self.centre) / self.size;
            along * DVec3::new(1.0, -1.0, -1.0) + 0.5
        })
    }

    /// `None` if unknown: the public interface names only the first polygon of an instance's shared piece.
    pub fn is_faced_by(&self, scene: &Scene, piece: &Piece) -> Option<bool> {
        if self.limit == 180.0 {
            return Some(true);
        }
        let (_, polygon, _) = scene.polygons().find(|it| it.0 == piece.polygon())?;
        let corners: Vec<DVec3> = polygon.corners().collect();
        let angle =
            (corners[1] - corners[0]).cross(corners[2] - corners[0]).angle_between(self.axes.z_axis).to_degrees();
        ((angle - self.limit).abs() > 0.01).then_some(angle < self.limit)
    }
}

/// Whether anything is left of a triangle that is clipped to the box, grown by `margin`.
fn touches(triangle: [DVec3; 3], margin: f64) -> bool {
    let sides = (0..3).flat_map(|axis| [1.0, -1.0].map(|sign| move |it: DVec3| 0.5 + margin + sign * (it[axis] - 0.5)));
    if sides.clone().any(|depth| triangle.iter().all(|&it| depth(it) < 0.0)) {
        return false;
    }
    let left = sides.fold(triangle.to_vec(), |polygon, depth| {
        let edges = (0..polygon.len()).map(|index| (polygon[index], polygon[(index + 1) % polygon.len()]));
        let kept = edges.flat_map(|(a, b)| {
            let crossing = ((depth(a) < 0.0) != (depth(b) < 0.0)).then(|| a.lerp(b, depth(a) / (depth(a) - depth(b))));
            (depth(a) >= 0.0).then_some(a).into_iter().chain(crossing)
        });
        kept.collect()
    });
    !left.is_empty()
}

/// The bits of every attribute at the corners of each triangle.
fn exact(mesh: &Mesh) -> impl Iterator<Item = [[u32; 12]; 3]> {
    mesh.triangles.iter().map(|triangle| {
        triangle.map(|vertex| {
            let ([a, b, c], [d, e, f]) = (mesh.positions[vertex as usize], mesh.normals[vertex as usize]);
            let ([g, h], [i, j, k, l]) = (mesh.uvs[vertex as usize], mesh.tangents[vertex as usize]);
            [a, b, c, d, e, f, g, h, i, j, k, l].map(f32::to_bits)
        })
    })
}

pub fn mesh_of(piece: &DecalPiece) -> Mesh {
    let mut mesh = Mesh::new();
    piece.expand_into([0.0; 3], &mut mesh);
    mesh
}

/// What an engine keeps of a decal's piece.
#[derive(PartialEq)]
struct Upload {
    owners: (DecalId, PieceId),
    mesh: Mesh,
    coordinates: Vec<[f32; 3]>,
    transform: [[f64; 3]; 4],
}

impl Upload {
    fn new(it: &DecalPiece) -> Self {
        let (owners, transform) = ((it.decal(), it.piece().id()), it.piece().transform());
        Self { owners, mesh: mesh_of(&it.unplaced()), coordinates: it.coordinates().collect(), transform }
    }
}

#[derive(Default)]
pub struct Engine(HashMap<DecalPieceId, Upload>);

impl Engine {
    /// Applies the deltas, and asserts that the stored pieces then match the frame's.
    #[track_caller]
    pub fn follow(&mut self, marks: DecalFrame, name: impl Debug) {
        assert!(marks.removed().iter().all(|id| self.0.remove(id).is_some() && marks.get(*id).is_none()), "{name:?}");
        marks.moved().for_each(|it| self.0.get_mut(&it.id()).unwrap().transform = it.piece().transform());
        assert!(marks.appeared().all(|it| self.0.insert(it.id(), Upload::new(&it)).is_none()), "{name:?}");
        assert!(marks.pieces().all(|it| self.0[&it.id()] == Upload::new(&it)), "{name:?}");
        let triangles: usize = self.0.values().map(|it| it.mesh.triangles.len()).sum();
        assert_eq!([self.0.len(), triangles], [marks.piece_count(), marks.triangle_count()], "{name:?}");
    }
}

/// Each decal has every visible triangle that is clearly under it, none that is clearly outside, and correct
/// coordinates.
#[track_caller]
pub fn assert_searched(
    marks: DecalFrame,
    (scene, frame): (&Scene, &Frame),
    stencils: &BTreeMap<DecalId, Stencil>,
    name: impl Debug,
) {
    let mut listed: HashMap<_, _> = marks.pieces().map(|it| ((it.decal(), it.piece().id()), it)).collect();
    assert_eq!(listed.len(), marks.piece_count(), "{name:?}");
    for piece in frame.pieces().filter(Piece::is_in_view) {
        let mesh = expanded(&piece);
        for (&id, stencil) in stencils {
            let is_faced = stencil.is_faced_by(scene, &piece);
            let Some(project) = stencil.on(scene, &piece).filter(|_| is_faced != Some(false)) else { continue };
            let mark = listed.remove(&(id, piece.id()));
            let own = mark.as_ref().map(mesh_of).unwrap_or_default();
            let (given, mut allowed) = (exact(&own).collect::<HashSet<_>>(), 0);
            for (corners, bits) in triangles(&mesh).zip(exact(&mesh)) {
                let corners = corners.map(|it| project(it.as_dvec3()));
                if given.contains(&bits) {
                    allowed += usize::from(touches(corners, DOUBT));
                } else {
                    assert!(is_faced.is_none() || !touches(corners, -DOUBT), "{name:?}: {piece:?} lacks {corners:?}");
                }
            }
            assert_eq!(allowed, own.triangles.len(), "{name:?}: {mark:?}");
            let Some(mark) = mark else { continue };
            assert!(allowed > 0 && mark.coordinates().len() == own.positions.len(), "{name:?}: {mark:?}");
            let projection = DAffine3::from_cols_array_2d(&mark.projection());
            let places = own.positions.iter().zip(mesh_of(&mark.unplaced()).positions);
            for (found, (&position, unplaced)) in mark.coordinates().zip(places) {
                let [found, position, unplaced] = [found, position, unplaced].map(|it| Vec3::from(it).as_dvec3());
                assert!(found.distance(project(position)) < DOUBT, "{name:?}: {found} in {mark:?}");
                assert!(found.distance(projection.transform_point3(unplaced)) < DOUBT, "{name:?}: {mark:?}");
            }
        }
    }
    assert!(listed.is_empty(), "{name:?}: {listed:?}");
}

/// A new set of the same decals has the same triangles on a frame, in the same order.
#[track_caller]
pub fn assert_fresh(decals: &Decals, frame: &Frame, name: impl Debug) {
    let mut fresh = Decals::new();
    decals.iter().for_each(|(_, decal)| _ = fresh.add(decal.clone()).unwrap());
    let all = |marks: DecalFrame| marks.pieces().map(|it| (it.piece().id(), mesh_of(&it))).collect::<Vec<_>>();
    assert!(all(fresh.update(frame).unwrap()) == all(decals.frame(frame).unwrap()), "{name:?}");
}
