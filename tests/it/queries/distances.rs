//! Distances between points, segments and triangles, from every pair of their corners, edges and faces.

use basrelief::Capsule;
use basrelief::geometry::Aabb;
use basrelief::glam::{DMat2, DMat3, DVec2, DVec3};

use super::Corners;

fn edges<const N: usize>(corners: [DVec3; N]) -> impl Iterator<Item = [DVec3; 2]> {
    (0..N).map(move |index| [corners[index], corners[(index + 1) % N]])
}

pub fn point_to_segment(point: DVec3, [a, b]: [DVec3; 2]) -> f64 {
    let share = if a == b { 0.0 } else { ((point - a).dot(b - a) / a.distance_squared(b)).clamp(0.0, 1.0) };
    point.distance(a.lerp(b, share))
}

/// The `s` and `t` that bring `s × u + t × v` nearest to a point. They are not finite if the two are parallel.
fn least_squares(u: DVec3, v: DVec3, point: DVec3) -> DVec2 {
    DMat2::from_cols_array(&[u.dot(u), u.dot(v), u.dot(v), v.dot(v)]).inverse() * DVec2::new(u.dot(point), v.dot(point))
}

pub fn point_to_triangle(point: DVec3, [a, b, c]: Corners) -> f64 {
    let at = least_squares(b - a, c - a, point - a);
    let face =
        (at.x >= 0.0 && at.y >= 0.0 && at.x + at.y <= 1.0).then(|| point.distance(a + (b - a) * at.x + (c - a) * at.y));
    edges([a, b, c]).map(|edge| point_to_segment(point, edge)).chain(face).fold(f64::INFINITY, f64::min)
}

/// Ignores the first segment's end points, which the caller tests.
fn segment_to_segment([a, b]: [DVec3; 2], [c, d]: [DVec3; 2]) -> f64 {
    let at = least_squares(b - a, c - d, c - a);
    let within = (0.0..=1.0).contains(&at.x) && (0.0..=1.0).contains(&at.y);
    let across = within.then(|| a.lerp(b, at.x).distance(c.lerp(d, at.y)));
    [c, d].map(|end| point_to_segment(end, [a, b])).into_iter().chain(across).fold(f64::INFINITY, f64::min)
}

fn segment_to_triangle([from, to]: [DVec3; 2], [a, b, c]: Corners) -> f64 {
    let at = DMat3::from_cols(b - a, c - a, from - to).inverse() * (from - a);
    let within = at.cmpge(DVec3::ZERO).all() && at.x + at.y <= 1.0 && at.z <= 1.0;
    let through = within.then(|| from.lerp(to, at.z).distance(a + (b - a) * at.x + (c - a) * at.y));
    let ends = [from, to].map(|end| point_to_triangle(end, [a, b, c]));
    edges([a, b, c])
        .map(|edge| segment_to_segment([from, to], edge))
        .chain(ends)
        .chain(through)
        .fold(f64::INFINITY, f64::min)
}

/// The least distance from the triangles to a shape's axis along its whole motion, or `most` if that is less.
pub fn clearance(triangles: &[Corners], shape: &Capsule, motion: DVec3, most: f64) -> f64 {
    let [a, b] = shape.ends();
    let (swept, mut least) = ([a, b, b + motion, a + motion], most);
    let mut near = Aabb::from_points(swept).padded(least);
    for &triangle in triangles {
        if near.intersects(&Aabb::from_points(triangle)) {
            let halves = [[swept[0], swept[1], swept[2]], [swept[0], swept[2], swept[3]]];
            let inside = edges(triangle).flat_map(|edge| halves.map(|half| segment_to_triangle(edge, half)));
            least = edges(swept).map(|edge| segment_to_triangle(edge, triangle)).chain(inside).fold(least, f64::min);
            near = Aabb::from_points(swept).padded(least);
        }
    }
    least
}

/// Whether a point is within a distance of any of some triangles.
pub fn is_near(triangles: &[Corners], point: DVec3, distance: f64) -> bool {
    let near = Aabb::new(point, point).padded(distance);
    triangles.iter().any(|&it| near.intersects(&Aabb::from_points(it)) && point_to_triangle(point, it) <= distance)
}
