//! An edge fade: relief that dies away towards a plain face.

use glam::{DVec2, DVec3, Vec3};

use super::trims::Trims;
use crate::height::Lanes;
use crate::key::mix;
use crate::scene::{Facet, FacetId, Linear, Scene};

/// The share of the offset that is left near one edge, before it is clamped to 0..1 and the least is taken.
pub(crate) type Fade = Linear<f64>;

/// Most materials have none, and then nothing is surveyed.
fn fades(scene: &Scene, id: FacetId) -> &[Fade] {
    let facet: &Facet = scene.facet(id);
    if facet.cells.is_some() && scene.material_of(facet).edge_fade > 0.0 {
        &Trims::steady_of(scene, id).fades
    } else {
        &[]
    }
}

/// A facet's fades for shading, each as `x × u + y × v + z` for grid coordinates counted from `origin`.
pub(crate) fn fades_at(scene: &Scene, id: FacetId, origin: DVec2) -> impl ExactSizeIterator<Item = Vec3> {
    let shift: DVec2 = origin - scene.facet(id).chart.origin;
    fades(scene, id).iter().map(move |fade| DVec3::new(fade.du, fade.dv, fade.at(shift)).as_vec3())
}

/// A hash of a facet's fades.
pub(crate) fn fades_key(scene: &Scene, id: FacetId) -> u64 {
    fades(scene, id).iter().flat_map(|fade| [fade.base, fade.du, fade.dv]).map(f64::to_bits).fold(0, mix)
}

/// The least of some fades at one point, or at a vector of them.
pub(crate) struct Fading<T> {
    /// From 0 to 1.
    pub share: T,
    /// Its change a cell.
    change: [T; 2],
}

impl<T: Lanes> Fading<T> {
    /// `fades` are as [`fades_at`] gives them.
    #[inline(always)]
    pub fn new(fades: impl Iterator<Item = Vec3>, [u, v]: [T; 2]) -> Self {
        let none: T = u.splat(0.0);
        let (mut least, mut change) = (u.splat(1.0), [none; 2]);
        for fade in fades {
            let share: T = u * fade.x + v * fade.y + u.splat(fade.z);
            change =
                [share.if_less(least, u.splat(fade.x), change[0]), share.if_less(least, u.splat(fade.y), change[1])];
            least = share.if_less(least, share, least);
        }
        Self { share: least.if_less(none, none, least), change }
    }

    /// The slope of faded relief, by the product rule. `rise` is its height over the polygon, or a hole.
    #[inline(always)]
    pub fn slope(&self, [x, y]: [T; 2], rise: T) -> [T; 2] {
        let rise: T = rise.or(rise.splat(0.0));
        [x * self.share + self.change[0] * rise, y * self.share + self.change[1] * rise]
    }
}
