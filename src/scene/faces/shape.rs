//! One polygon's faces.

use glam::DVec3;

use super::convex::Flat;
use super::corner::corners;
use super::even::Evenness;
use super::face::Face;
use super::triangulate::triangulate;
use crate::scene::chart::Corner;
use crate::scene::polygon::Polygon;

/// A polygon in world space.
pub(in crate::scene) struct Shape {
    pub corners: Vec<Corner>,
    /// `None` if it has no area.
    pub normal: Option<DVec3>,
}

impl Shape {
    /// The polygon must have passed its check.
    pub fn new(polygon: &Polygon) -> Self {
        let mut corners: Vec<Corner> = corners(polygon);
        let spokes = || corners.iter().map(|corner| corner.position - corners[0].position);
        let area: DVec3 = spokes().zip(spokes().skip(1)).map(|(a, b)| a.cross(b)).sum();
        let has_area: bool = area.length() > 1e-12 * spokes().map(DVec3::length_squared).fold(0.0, f64::max);
        let normal: DVec3 = area.normalize_or(DVec3::Y);
        corners.iter_mut().for_each(|corner| corner.direction = corner.direction.normalize_or(normal));
        Self { corners, normal: has_area.then_some(normal) }
    }

    /// Most polygons are one face. A concave one is a few, and a twisted or unevenly mapped one is its triangles.
    pub fn faces(&self) -> Vec<Face> {
        let face = |outline: &[usize]| Face::new(outline.iter().map(|&index| self.corners[index]), self.normal);
        match self.corners.len() {
            0..3 => return Vec::new(),
            3 => return vec![face(&[0, 1, 2])],
            _ => {}
        }
        let flat: Flat<'_> = Flat::new(&self.corners, self.normal.unwrap_or(DVec3::Y));
        let all: Vec<usize> = (0..self.corners.len()).collect();
        let evenness: Option<Evenness> = self.normal.and(Evenness::new(&self.corners));
        if !evenness.is_some_and(|evenness| self.corners.iter().all(|corner| evenness.holds(corner))) {
            return triangulate(&flat.points, &all).iter().map(|triangle| face(triangle)).collect();
        }
        let outline: Vec<usize> = flat.turning(&all, |_| false);
        if flat.is_convex(&outline) {
            return vec![face(&outline)];
        }
        flat.pieces(&triangulate(&flat.points, &outline), |_| false).iter().map(|piece| face(piece)).collect()
    }
}
