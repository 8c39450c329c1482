//! Convex regions that can be merged.

use bevy::prelude::*;

/// A convex region in two forms: its bounding planes, and the points and rays that span it.
#[derive(Clone, Default)]
pub(super) struct Hull {
    /// Each keeps the points where `dot(plane, (x, y, z, 1))` is not negative.
    pub planes: Vec<Vec4>,
    pub points: Vec<Vec3>,
    /// The directions in which the region is unbounded.
    pub rays: Vec<Vec3>,
}

fn axes() -> impl Iterator<Item = Vec3> {
    Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis])
}

impl Hull {
    pub fn cube(centre: Vec3, half_side: f32) -> Self {
        let corner =
            |bits: u32| centre + ((UVec3::new(bits, bits >> 1, bits >> 2) & 1).as_vec3() * 2.0 - 1.0) * half_side;
        let planes = axes().map(|normal| normal.extend(half_side - normal.dot(centre)));
        Self { planes: planes.collect(), points: (0..8).map(corner).collect(), rays: Vec::new() }
    }

    /// The region swept to infinity along a direction.
    pub fn swept(mut self, direction: Vec3) -> Self {
        self.planes.retain(|plane| plane.truncate().dot(direction) >= 0.0);
        self.rays.push(direction);
        self
    }

    pub fn middle(&self) -> Vec3 {
        self.points.iter().sum::<Vec3>() / self.points.len() as f32
    }

    /// A hull that contains all the others. Its planes are axis-aligned, or parallel to the first hull's.
    pub fn around<'a>(hulls: impl Iterator<Item = &'a Self>) -> Self {
        let (mut all, mut normals) = (Self::default(), axes().collect::<Vec<Vec3>>());
        for hull in hulls {
            if all.points.is_empty() && !hull.rays.is_empty() {
                normals.extend(hull.planes.iter().map(|plane| plane.truncate()));
            }
            all.points.extend(&hull.points);
            all.rays.extend(&hull.rays);
        }
        // A frustum's own edges lie in its planes, to within rounding.
        normals.retain(|normal| all.rays.iter().all(|ray| ray.dot(*normal) >= -1e-5));
        let reach = |normal: Vec3| all.points.iter().map(|point| -point.dot(normal)).fold(f32::MIN, f32::max);
        Self { planes: normals.into_iter().map(|normal| normal.extend(reach(normal))).collect(), ..all }
    }
}
