//! Seeded shapes, from 1e-3 to 1e6 in size and in distance from the origin.

use std::f64::consts::TAU;

use basrelief::geometry::Plane;
use basrelief::glam::{DVec3, IVec3};
use fastrand::Rng;

pub fn signed(rng: &mut Rng) -> f64 {
    rng.f64() * 2.0 - 1.0
}

pub fn scale(rng: &mut Rng) -> f64 {
    10f64.powf(rng.f64() * 9.0 - 3.0)
}

pub fn point(rng: &mut Rng) -> DVec3 {
    DVec3::new(signed(rng), signed(rng), signed(rng))
}

/// A unit vector, often along an axis.
pub fn direction(rng: &mut Rng) -> DVec3 {
    if rng.u8(..4) == 0 { DVec3::AXES[rng.usize(..3)] * signed(rng).signum() } else { point(rng).normalize() }
}

/// The value itself, or one of the floats next to it. Zero stays zero.
pub fn nudged(rng: &mut Rng, value: f64) -> f64 {
    if value == 0.0 { value } else { [value.next_down(), value, value, value.next_up()][rng.usize(..4)] }
}

/// A convex polygon, sometimes a sliver.
pub fn convex_polygon(rng: &mut Rng) -> Vec<DVec3> {
    let (center, size, count) = (point(rng) * scale(rng) * f64::from(rng.u8(..2)), scale(rng), rng.u8(3..12));
    let (u, v) = direction(rng).any_orthonormal_pair();
    let width = if rng.u8(..4) == 0 { 1e-3 } else { 1.0 };
    let angles = (0..count).map(|i| (f64::from(i) + 0.8 * rng.f64()) / f64::from(count) * TAU);
    angles.map(|angle| center + (u * angle.cos() + v * angle.sin() * width) * size).collect()
}

/// A plane through a polygon's middle, a corner or an edge, or nearly coplanar with it; often with a tiny offset.
pub fn awkward_plane(rng: &mut Rng, polygon: &[DVec3]) -> Plane {
    let corner = rng.usize(..polygon.len());
    let (a, b) = (polygon[corner], polygon[(corner + 1) % polygon.len()]);
    let hair = |rng: &mut Rng| if rng.bool() { 0.0 } else { signed(rng) * 10f64.powi(-rng.i32(3..17)) };
    let (through, normal) = match rng.u8(..5) {
        0 => (a, direction(rng)),
        1 => (a, (b - a).cross(point(rng)).normalize()),
        2 => (a.midpoint(b), direction(rng)),
        3 => (a, Plane::from_polygon(polygon.iter().copied()).unwrap().normal()),
        _ => (polygon.iter().sum::<DVec3>() / polygon.len() as f64, direction(rng)),
    };
    Plane::through(through + normal * hair(rng), normal + point(rng) * hair(rng)).unwrap()
}

/// A random set of unit cubes: concave, with cavities, and with edges and corners that only touch.
pub struct Voxels {
    filled: Vec<bool>,
}

impl Voxels {
    pub const SIDE: i32 = 4;

    pub fn new(rng: &mut Rng) -> Self {
        Self { filled: (0..Self::SIDE.pow(3)).map(|_| rng.bool()).collect() }
    }

    pub fn is_filled(&self, cell: IVec3) -> bool {
        (cell.min_element() >= 0 && cell.max_element() < Self::SIDE)
            && self.filled[((cell.z * Self::SIDE + cell.y) * Self::SIDE + cell.x) as usize]
    }

    /// Whether any, and whether all, of the cells that touch a point are filled.
    pub fn around(&self, point: DVec3) -> [bool; 2] {
        let (low, high) = (point.ceil().as_ivec3() - 1, point.floor().as_ivec3());
        let cells = || lattice(2).map(|pick| self.is_filled(low + (high - low) * pick));
        [cells().any(|filled| filled), cells().all(|filled| filled)]
    }

    /// The surface, counter-clockwise from outside.
    pub fn quads(&self) -> Vec<[DVec3; 4]> {
        let mut quads = Vec::new();
        for cell in lattice(Self::SIDE).filter(|&cell| self.is_filled(cell)) {
            for axis in 0..3 {
                let [out, u, v] = [0, 1, 2].map(|i| IVec3::AXES[(axis + i) % 3]);
                for (neighbour, origin, u, v) in [(cell + out, cell + out, u, v), (cell - out, cell, v, u)] {
                    if !self.is_filled(neighbour) {
                        quads.push([origin, origin + u, origin + u + v, origin + v].map(|corner| corner.as_dvec3()));
                    }
                }
            }
        }
        quads
    }
}

pub fn lattice(side: i32) -> impl Iterator<Item = IVec3> {
    (0..side.pow(3)).map(move |i| IVec3::new(i % side, i / side % side, i / side / side))
}
