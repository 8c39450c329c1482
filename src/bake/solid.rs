//! A baked shape: points, and triangles that record where on the coarse polygons they came from.

use std::sync::Arc;

use glam::{DVec2, DVec3, Vec3};

use super::source::Source;
use super::storage::Storage;

pub(crate) struct Solid {
    pub storage: Storage,
    pub sources: Arc<[Source]>,
    /// In storage space. The points of one scene or instance are distinct.
    pub points: Vec<[f32; 3]>,
    pub wedges: Vec<Wedge>,
    /// Counter-clockwise in world space.
    pub triangles: Vec<Triangle>,
}

/// A point with its attributes on one facet. Facets that share a point each have their own wedge.
#[derive(Clone, Copy)]
pub(crate) struct Wedge {
    pub point: u32,
    /// Relative to the origin of the source's chart.
    pub grid: DVec2,
    /// The normal of the plain surface that the point was displaced from. On the far side of a seam, this is the other
    /// facet's normal.
    pub up: Vec3,
}

#[derive(Clone, Copy)]
pub(crate) struct Triangle {
    pub wedges: [u32; 3],
    pub source: u32,
    pub kind: Kind,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Kind {
    /// An undisplaced part of a polygon.
    Plain,
    Relief,
    /// A strip or cap between reliefs.
    Seam,
    /// Where relief ends on a plain face.
    EndFace,
}

impl Solid {
    /// Concatenates solids that have the same storage. They are not welded, even where they touch.
    pub fn joined(mut solids: Vec<Self>) -> Option<Self> {
        if solids.len() < 2 {
            return solids.pop();
        }
        let (storage, mut sources) = (solids[0].storage, Vec::<Source>::new());
        let (mut points, mut wedges, mut triangles) = (Vec::new(), Vec::new(), Vec::new());
        for solid in solids {
            let [point, wedge, source] = [points.len(), wedges.len(), sources.len()].map(|first| first as u32);
            points.extend(solid.points);
            wedges.extend(solid.wedges.into_iter().map(|own| Wedge { point: point + own.point, ..own }));
            triangles.extend(solid.triangles.into_iter().map(|own| Triangle {
                wedges: own.wedges.map(|it| wedge + it),
                source: source + own.source,
                ..own
            }));
            sources.extend_from_slice(&solid.sources);
        }
        Some(Self { storage, sources: sources.into(), points, wedges, triangles })
    }

    #[inline]
    pub fn corners(&self, triangle: &Triangle) -> [u32; 3] {
        triangle.wedges.map(|wedge| self.wedges[wedge as usize].point)
    }

    #[inline]
    pub fn point(&self, point: u32) -> DVec3 {
        Vec3::from(self.points[point as usize]).as_dvec3()
    }

    /// A triangle's world-space normal, with a length of twice its area.
    pub fn area(&self, triangle: &Triangle) -> DVec3 {
        let [a, b, c] = self.corners(triangle).map(|point| self.storage.node.transform_vector3(self.point(point)));
        (b - a).cross(c - a)
    }
}
