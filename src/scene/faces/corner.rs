//! A polygon's corners in world space.

use glam::{DVec2, DVec3};

use crate::scene::chart::{Corner, for_normals};
use crate::scene::polygon::Polygon;
use crate::scene::weld::Weld;

/// The corners of a polygon that has passed its check, counter-clockwise and without repeats. Their directions may
/// have any length, and are zero where the polygon gives none.
pub(super) fn corners(polygon: &Polygon) -> Vec<Corner> {
    let (linear, extras) = (polygon.to_world().matrix3, polygon.extras());
    let (mirrored, turn) = (linear.determinant() < 0.0, for_normals(linear));
    let width: usize = extras.carried.len() / polygon.positions.len().max(1);
    let corner = |(index, position): (usize, DVec3)| -> Corner {
        let uv: DVec2 = polygon.uvs.get(index).copied().unwrap_or_default();
        Corner {
            position: Weld::new(position).position(),
            direction: turn * polygon.normals.get(index).copied().unwrap_or_default(),
            uv,
            lightmap: extras.lightmap_uvs.get(index).copied().unwrap_or(uv),
            height_uv: extras.height_uvs.get(index).copied().unwrap_or(uv),
            mask: extras.mask.get(index).copied().unwrap_or(1.0),
            limit: 1.0,
            // The weights have no simple ratios, so non-affine parts of two attributes do not cancel.
            mark: (extras.carried[index * width..][..width].iter().zip(1..))
                .map(|(value, place)| value * (1.0 + f64::from(place).sin().abs()))
                .sum(),
        }
    };
    let mut corners: Vec<Corner> = polygon.corners().enumerate().map(corner).collect();
    corners.dedup_by_key(|corner| corner.position);
    if corners.len() > 1 && corners[0].position == corners[corners.len() - 1].position {
        corners.pop();
    }
    if mirrored {
        corners.reverse();
    }
    corners
}
