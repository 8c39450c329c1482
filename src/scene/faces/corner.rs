//! A polygon's corners in world space.

use glam::{DMat3, DVec2, DVec3};

use crate::scene::chart::Corner;
use crate::scene::polygon::Polygon;
use crate::scene::weld::Weld;

/// The corners of a polygon that has passed its check, counter-clockwise and without repeats. Their directions may
/// have any length, and are zero where the polygon gives none.
pub(super) fn corners(polygon: &Polygon) -> Vec<Corner> {
    let linear: DMat3 = polygon.transform.matrix3;
    let mirrored: bool = linear.determinant() < 0.0;
    // The cofactors carry normals, as the inverse transpose does, and exist for a flattening transform too.
    let [x, y, z] = [linear.x_axis, linear.y_axis, linear.z_axis];
    let cofactors: DMat3 = DMat3::from_cols(y.cross(z), z.cross(x), x.cross(y)) * if mirrored { -1.0 } else { 1.0 };
    let width: usize = polygon.carried.len() / polygon.positions.len().max(1);
    let corner = |(index, position): (usize, DVec3)| -> Corner {
        let uv: DVec2 = polygon.uvs.get(index).copied().unwrap_or_default();
        Corner {
            position: Weld::new(position).position(),
            direction: cofactors * polygon.normals.get(index).copied().unwrap_or_default(),
            uv,
            lightmap: polygon.lightmap_uvs.get(index).copied().unwrap_or(uv),
            height_uv: polygon.height_uvs.get(index).copied().unwrap_or(uv),
            mask: polygon.mask.get(index).copied().unwrap_or(1.0),
            limit: 1.0,
            // No simple ratio joins the weights, so unevenness in two numbers does not cancel.
            mark: (polygon.carried[index * width..][..width].iter().zip(1..))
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
