//! How imprints shade and paint a point.

use glam::{DVec2, Vec4};

use super::imprint::{Effect, Imprint, eased};
use super::rect::rects_meet;

/// The relief at a point, as it is shaded.
#[derive(Clone, Copy, Default)]
pub(crate) struct Look {
    pub offset: f64,
    /// The offset's gradient, per cell.
    pub slope: DVec2,
}

impl Imprint {
    /// Converts an area in facet cells to brush cells. It uses the denser axis, since a brush seen edge-on is smeared
    /// along the other.
    pub fn texels(&self, cells: f64) -> f64 {
        cells * self.point.du.length_squared().max(self.point.dv.length_squared())
    }

    /// Applies the imprint to the shaded relief at a point, for a sample that covers `cells` cells of the facet.
    pub fn shaded(&self, grid: DVec2, cells: f64, look @ Look { offset, slope }: Look) -> Look {
        if !self.has_depth() || !rects_meet(self.rect, [grid; 2]) {
            return look;
        }
        let (mut strength, rise) = self.brush.shading(self.point.at(grid), self.texels(cells));
        let mut change: DVec2 = DVec2::new(rise.dot(self.point.du), rise.dot(self.point.dv));
        for ramp in self.ramps.iter().filter(|ramp| ramp.at(grid) < 1.0) {
            let share: f64 = ramp.at(grid).max(0.0);
            change = change * eased(share) + DVec2::new(ramp.du, ramp.dv) * (6.0 * share * (1.0 - share) * strength);
            strength *= eased(share);
        }
        let (step, tilt): (f64, DVec2) = match self.effect {
            Effect::Shift(depth) => (depth, DVec2::ZERO),
            Effect::Flatten(level) => (level.at(grid) - offset, DVec2::new(level.du, level.dv) - slope),
        };
        Look { offset: offset + step * strength, slope: slope + change * step + tilt * strength }
    }

    /// The brush's [colour](super::Brush::color) at a point, before the tint.
    pub fn color(&self, grid: DVec2, cells: f64) -> Vec4 {
        match rects_meet(self.rect, [grid; 2]) {
            true => self.brush.color(self.point.at(grid), self.texels(cells)) * self.weight(grid) as f32,
            false => Vec4::ZERO,
        }
    }
}
