//! Back-face culling of parts. A part's facing is known only once it is built: a step or a mitre can face any way,
//! whatever the slopes of the height map.

use glam::{DMat3, DVec2, DVec3};

use crate::scene::Facet;
use crate::tessellator::part::Placement;

/// Bounds on a part's position and slopes, in its facet's own space. An eye is behind the part if it is below the plane
/// of every triangle that fits these bounds. The default value is never culled.
#[derive(Default)]
pub(super) struct Facing {
    /// The centre of the part's underside.
    pub base: DVec3,
    /// The rows that map a world vector to the facet's space: two coordinates along the facet, and the offset.
    pub rows: [DVec3; 3],
    /// Half its size along the facet.
    pub half: DVec2,
    /// The least and greatest change of offset along each axis. This is its cone of normals.
    pub slopes: [DVec2; 2],
}

impl Facing {
    pub fn plain(facet: &Facet) -> Self {
        Self { base: facet.corners[0].position, rows: [DVec3::ZERO, DVec3::ZERO, facet.normal], ..Self::default() }
    }

    pub fn patch(facet: &Facet, placement: &Placement) -> Self {
        let (patch, direction) = (&*placement.patch, placement.direction.base);
        // That space is undefined if the displacement direction varies or does not point out of the facet's front.
        if placement.curved || direction.dot(facet.normal) < 0.1 || !patch.slopes[1].is_finite() {
            return Self::default();
        }
        let rows: DMat3 =
            DMat3::from_cols(placement.position.du, placement.position.dv, direction).inverse().transpose();
        // Rows of unit length keep every number within the range of `f32`.
        let cells: DVec2 = DVec2::new(rows.x_axis.length(), rows.y_axis.length());
        let [low, high] = patch.bounds.map(|end| end.as_dvec3());
        let facing: Self = Self {
            base: placement.at(low.midpoint(high).truncate(), if placement.scale > 0.0 { low.z } else { high.z }),
            rows: [rows.x_axis / cells.x, rows.y_axis / cells.y, rows.z_axis],
            half: (high - low).truncate() / 2.0 / cells,
            slopes: patch.slopes.map(|slope| slope.as_dvec2() * placement.scale * cells),
        };
        let is_usable: bool =
            facing.base.is_finite() && facing.slopes.iter().all(|it| it.abs().cmplt(DVec2::splat(1e12)).all());
        if is_usable { facing } else { Self::default() }
    }
}
