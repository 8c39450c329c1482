//! Follows a ray over a facet's grid, where it is a line on a flat facet and a curve on a curved one.

use glam::{DVec3, DVec4, Vec3Swizzles};

use super::cast::Cast;
use super::fit::Fit;
use super::sweep::halves;
use super::tube::Tube;
use crate::height::CellRect;
use crate::surface::{Displaced, Mitre, greater, lesser};

/// A tube with a larger radius than this, in cells, is refitted to a smaller window before it is marched.
const WIDEST_TUBE: f64 = 0.35;
/// A window of at most this many cells a side is not worth refitting.
const FEWEST_CELLS: i64 = 2;

impl Displaced<'_> {
    /// Passes a ray the cells that it may hit, apart from those that mitres have moved. `tube` must be valid for the
    /// whole shell.
    #[inline]
    pub(super) fn trace(&self, tube: &mut Tube, cast: &mut Cast<'_>) {
        if let Some(offsets) = self.all_offsets() {
            self.follow(self.cells, offsets, tube, cast);
        }
    }

    /// Searches a window, given bounds on its offsets and a tube that is valid there.
    #[inline(always)]
    fn follow(&self, window: CellRect, offsets: [f64; 2], tube: &mut Tube, cast: &mut Cast<'_>) {
        let Some(span) = tube.through(self.grid_box(window, offsets)) else { return };
        tube.span = span;
        match tube.width() <= WIDEST_TUBE || window.cells().max_element() <= FEWEST_CELLS {
            true if self.trims.mitres.is_empty() => self.march(window, tube, cast),
            true => self.march_before(&self.trims.mitres, window, tube, cast),
            false => self.refit(self.under(tube, window), tube, cast),
        }
    }

    /// Replaces a wide tube with narrower ones across a window. The error of a fit is proportional to its box's width
    /// times its depth, and the tube and the heights bound both.
    fn refit(&self, window: CellRect, wide: &Tube, cast: &mut Cast<'_>) {
        let Some([low, high]) = self.offsets(window) else { return };
        let Some(span) = wide.between(2, [low, high], cast.left_of(wide.span)) else { return };
        let wide: Tube = Tube { span, ..*wide };
        let (window, [lowest, highest]) = (self.under(&wide, window), wide.extent(2, span));
        let offsets: [f64; 2] = [greater(low, lowest), lesser(high, highest)];
        let Some(fit) = Fit::new(self, self.grid_box(window, offsets), (high - low) / 2.0) else {
            return self.sweep(window, cast);
        };
        let mut tube: Tube = fit.tube(span, cast);
        if tube.width() <= greater(WIDEST_TUBE, wide.width() / 2.0) || window.cells().max_element() <= FEWEST_CELLS {
            return self.follow(window, offsets, &mut tube, cast);
        }
        let [first, second] = halves(window);
        let backwards: bool = tube.step.xy().dot((second.first - first.first).as_dvec2()) < 0.0;
        for half in if backwards { [second, first] } else { [first, second] } {
            if let Some(span) = tube.through(self.grid_box(half, offsets)).filter(|_| self.touches(half)) {
                self.refit(half, &Tube { span, ..tube }, cast);
            }
        }
    }

    /// Marches the parts of a tube that are behind none of `mitres`. Any relief behind a mitre has been moved away.
    fn march_before(&self, mitres: &[Mitre], window: CellRect, tube: &Tube, cast: &mut Cast<'_>) {
        let ends: [DVec3; 2] = tube.ends();
        for (index, mitre) in mitres.iter().enumerate().filter(|(_, it)| it.has_behind_plane(&ends)) {
            let behind = |span: [f64; 2], plane: DVec4| {
                tube.across(plane, [f64::NEG_INFINITY, -mitre.thickness() - 2.0 * tube.blur(plane)], span)
            };
            let Some([first, last]) = mitre.planes().try_fold(tube.span, behind) else { continue };
            for span in [[tube.span[0], first], [last, tube.span[1]]].into_iter().filter(|span| span[0] < span[1]) {
                self.march_before(&mitres[index + 1..], window, &Tube { span, ..*tube }, cast);
            }
            return;
        }
        self.march(window, tube, cast);
    }
}
