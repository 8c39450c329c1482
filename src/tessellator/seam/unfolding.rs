//! The texture coordinates of a seam between facets: one facet's texture, continued outwards over its edge.

use glam::{DVec2, DVec3};

use crate::scene::Facet;

/// A vertex in world space, and in its own facet's grid.
#[derive(Clone, Copy)]
pub(super) struct Located {
    pub position: DVec3,
    pub grid: DVec2,
}

pub(super) struct Unfolding {
    ends: [Located; 2],
    normal: DVec3,
    /// The unit vector along the edge.
    along: DVec3,
    /// The change of grid coordinates for one world unit along the edge, and for one into the facet.
    steps: [DVec2; 2],
}

impl Located {
    #[inline(always)]
    fn towards(self, other: Self, share: f64) -> Self {
        let position: DVec3 = self.position + (other.position - self.position) * share;
        Self { position, grid: self.grid + (other.grid - self.grid) * share }
    }
}

impl Unfolding {
    pub fn new(facet: &Facet, edge: usize) -> Self {
        let [from, to] = facet.edge(edge);
        let ends: [Located; 2] =
            [Located { position: from.position, grid: from.grid }, Located { position: to.position, grid: to.grid }];
        let (along, grid) = ((to.position - from.position).normalize_or_zero(), facet.steps_beyond());
        Self { ends, normal: facet.normal, along, steps: [grid.of(along), grid.of(facet.normal.cross(along))] }
    }

    /// The grid coordinates of a point on the far side of a strip. It is opposite the point that is a `share` of the
    /// way between two vertices of this facet's border, and is mapped as far outside the facet as the strip is wide.
    #[inline(always)]
    pub fn across(&self, position: DVec3, [before, after]: [Located; 2], share: f64) -> DVec2 {
        let own: Located = before.towards(after, share);
        let across: DVec3 = position - own.position;
        let along: f64 = across.dot(self.along);
        own.grid + self.steps[0] * along - self.steps[1] * (across - self.along * along).length()
    }

    /// The grid coordinates of a point of an end face, above `place` on the edge. The face is unfolded beside the
    /// facet, so that it is textured at the same scale.
    #[inline]
    pub fn on_end_face(&self, position: DVec3, place: f64) -> DVec2 {
        let foot: Located = self.ends[0].towards(self.ends[1], place);
        let rise: DVec3 = position - foot.position;
        foot.grid + self.steps[1] * rise.length().copysign(rise.dot(self.normal))
    }
}
