//! Exact arithmetic, on big integers in a tiny unit.

use basrelief::geometry::Plane;
use basrelief::glam::{DVec2, DVec3};
use num_bigint::BigInt;

/// The unit is `2^-BITS`.
pub const BITS: i32 = 256;

pub type Vector = [BigInt; 3];

pub fn number(value: f64) -> BigInt {
    if value == 0.0 {
        return BigInt::ZERO;
    }
    let bits = value.to_bits();
    let shift = (bits >> 52 & 0x7ff) as i32 - 1075 + BITS;
    assert!(shift >= 0, "{value:e} is too small for the unit");
    let size = BigInt::from(bits & ((1 << 52) - 1) | 1 << 52) << shift;
    if value < 0.0 { -size } else { size }
}

pub fn vector(point: DVec3) -> Vector {
    point.to_array().map(number)
}

pub fn between(from: DVec3, to: DVec3) -> Vector {
    [0, 1, 2].map(|i| number(to[i]) - number(from[i]))
}

pub fn dot(a: &Vector, b: &Vector) -> BigInt {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

pub fn cross(a: &Vector, b: &Vector) -> Vector {
    [(1, 2), (2, 0), (0, 1)].map(|(i, j)| &a[i] * &b[j] - &a[j] * &b[i])
}

pub fn sign(value: &BigInt) -> i32 {
    value.cmp(&BigInt::ZERO) as i32
}

/// The signed distance, in squared units.
pub fn distance(plane: &Plane, point: DVec3) -> BigInt {
    dot(&vector(plane.normal()), &vector(point)) + (number(plane.offset()) << BITS)
}

/// Whether a point is within `limit` of a plane.
pub fn is_near(plane: &Plane, point: DVec3, limit: f64) -> bool {
    distance(plane, point).magnitude() <= (number(limit) << BITS).magnitude()
}

/// 1 in front of a counter-clockwise triangle, -1 behind it and 0 in its plane.
pub fn side([a, b, c]: [DVec3; 3], point: DVec3) -> i32 {
    sign(&dot(&cross(&between(a, b), &between(a, c)), &between(a, point)))
}

/// 1 for a counter-clockwise triangle, -1 for a clockwise one and 0 for one with no area.
pub fn turn(a: DVec2, b: DVec2, c: DVec2) -> i32 {
    let [a, b, c] = [a, b, c].map(|point| point.extend(0.0));
    sign(&cross(&between(a, b), &between(a, c))[2])
}
