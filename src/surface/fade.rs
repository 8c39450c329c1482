//! A fade: relief that is scaled down, by a mask or towards a plain face or a held border.

use glam::{DVec2, DVec3, Vec3};
use smallvec::SmallVec;

use super::trims::{Fade, Trims};
use crate::height::Lanes;
use crate::scene::{Facet, FacetId, Scene};

/// A facet's fades. Most materials have none, and then the facet is not surveyed.
pub(super) fn fades(scene: &Scene, id: FacetId) -> &[Fade] {
    if scene.may_fade(id, scene.facet(id)) { &Trims::steady_of(scene, id).fades } else { &[] }
}

/// Fades for shading, each as `x × u + y × v + z` for grid coordinates counted from `shift`.
pub(super) fn fades_at(fades: &[Fade], shift: DVec2) -> impl ExactSizeIterator<Item = Vec3> {
    fades.iter().map(move |fade| DVec3::new(fade.du, fade.dv, fade.at(shift)).as_vec3())
}

/// The fades to apply in a baked normal texture. A hold's fades are left out, so that its flat band is shaded like the
/// relief on both sides, and the joint between two modular pieces does not show.
pub(crate) fn shaded_fades(scene: &Scene, id: FacetId) -> SmallVec<[Fade; 1]> {
    let facet: &Facet = scene.facet(id);
    match facet.cells.is_none() || scene.held(id).is_any() {
        true => facet.is_scaled().then(|| facet.share.scaled(facet.depth_share)).into_iter().collect(),
        false => fades(scene, id).into(),
    }
}

/// The least of some fades at one point, or at a SIMD vector of points.
pub(crate) struct Fading<T> {
    /// From 0 to 1.
    pub share: T,
    /// The gradient of `share`, per cell.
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

    /// The slope of faded relief, by the product rule. `rise` is the unfaded height above the polygon, or NaN in a
    /// hole.
    #[inline(always)]
    pub fn slope(&self, [x, y]: [T; 2], rise: T) -> [T; 2] {
        let rise: T = rise.or(rise.splat(0.0));
        [x * self.share + self.change[0] * rise, y * self.share + self.change[1] * rise]
    }
}
