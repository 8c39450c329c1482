//! What the cut and bakes keep of the imprints in one window.

use glam::DVec2;

use super::regions::Regions;
use crate::height::CellRect;
use crate::key::mix;
use crate::scene::{Imprints, Near, rect_around};
use crate::tessellator::patch::{Blank, Fit, Press, Recipe};

/// A summary of the imprints in a window. The default is for a window in which no imprint moves the relief.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Stamped {
    /// A hash of everything that a [`Press`] holds.
    pub key: u64,
    /// The largest displacement by the imprints, in map values.
    pub depth: f32,
    /// The diagonal of the imprints' bounding rectangle, in world units.
    pub width: f32,
}

impl Stamped {
    /// The factor by which a patch's error may exceed the tolerance of its relief.
    pub fn room(&self) -> f64 {
        if self.depth > 0.0 { Press::ROOM } else { 1.0 }
    }

    /// False if omitting the imprints stays within [`room`](Self::room). The patch then remains the one that all walls
    /// share.
    pub fn is_pressed_at(&self, tolerance: f32) -> bool {
        f64::from(self.depth) > (self.room() - 1.0) * f64::from(tolerance)
    }

    pub fn press(&self, blank: Blank, tolerance: f32) -> Blank {
        if self.is_pressed_at(tolerance) { Blank { pressed: Some(self.key), tolerance, ..blank } } else { blank }
    }

    /// The extra error of a patch that was built with the `other` imprints, in map values.
    pub fn differs_by(&self, other: &Self) -> f64 {
        if self.key == other.key { 0.0 } else { f64::from(self.depth) + f64::from(other.depth) }
    }
}

impl<'a> Regions<'a> {
    fn imprints(&self, window: CellRect) -> Near<'a> {
        self.facet.imprints.as_ref().map(|imprints| imprints.deep(self.facet.rect_of(window))).unwrap_or_default()
    }

    pub(super) fn stamped(&self, window: CellRect) -> Stamped {
        let (imprints, [first, last], units) = (self.imprints(window), self.facet.rect_of(window), self.material.units);
        if imprints.is_empty() {
            return Stamped::default();
        }
        let [down, up] = Imprints::moves(imprints.iter().copied());
        let [low, high] = rect_around(imprints.iter().flat_map(|imprint| imprint.rect));
        let (size, position): (DVec2, _) = (high.min(last) - low.max(first), self.facet.chart.position);
        let numbers = [first.x, first.y, units.midlevel, units.scale].map(f64::to_bits);
        Stamped {
            key: imprints.iter().map(|imprint| imprint.key).chain(numbers).fold(0, mix),
            depth: (self.in_values(up.max(-down)) as f32).next_up(),
            width: (position.du.length() * size.x).hypot(position.dv.length() * size.y) as f32,
        }
    }

    /// The recipe for a blank over a window.
    pub fn recipe(&self, window: CellRect, blank: Blank, fit: Fit) -> Recipe {
        let press = |_| Press {
            imprints: self.imprints(window).into_iter().cloned().collect(),
            first: self.facet.rect_of(window)[0],
            midlevel: self.material.units.midlevel,
            scale: self.material.units.scale,
        };
        Recipe { blank, fit, press: blank.pressed.map(press) }
    }
}
