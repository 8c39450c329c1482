//! Level decisions that record the ranges in which they stay valid.

use crate::tessellator::patch::Blank;

/// A tolerance below this share of a window's relief becomes zero, so that the number of steps is finite.
const FINEST_STEP: f64 = 1.0 / (1 << 16) as f64;

/// The error and width that the camera allows one node. Each query narrows the ranges in which all answers so far stay
/// the same, so a node is decided again exactly when a new tessellator could decide differently.
pub(crate) struct Gauge {
    /// The error and the width that are allowed, in world units.
    allowed: [f32; 2],
    /// For the error and the width, the half-open range in which the answers hold.
    pub calm: [[f32; 2]; 2],
}

impl Gauge {
    pub fn new(error: f32, width: f32) -> Self {
        Self { allowed: [error, width], calm: [[0.0, f32::INFINITY]; 2] }
    }

    pub fn allows_error(&mut self, error: f64) -> bool {
        self.allows(0, error)
    }

    pub fn allows_width(&mut self, width: f64) -> bool {
        self.allows(1, width)
    }

    fn allows(&mut self, which: usize, asked: f64) -> bool {
        let asked: f32 = if asked > 0.0 { (asked as f32).next_up() } else { 0.0 };
        let (allows, [low, high]) = (asked <= self.allowed[which], self.calm[which]);
        self.calm[which] = if allows { [low.max(asked), high] } else { [low, high.min(asked)] };
        allows
    }

    /// The highest [step](Blank::step) of tolerance that is allowed, or zero, for a relief of `span` map values that
    /// are each `scale` world units.
    pub fn tolerance(&mut self, span: f64, scale: f64) -> f32 {
        let step_within = |values: f64| Blank::step_within(values.clamp(1e-30, 1e30) as f32);
        let least: i32 = step_within(span * FINEST_STEP) + 1;
        let guess: i32 = step_within(f64::from(self.allowed[0]) / scale.max(f64::MIN_POSITIVE));
        // Rounding can put the guess one step off.
        let mut steps = (least..=(guess + 1).max(least)).rev().map(Blank::step);
        steps.find(|&step| self.allows_error(f64::from(step) * scale)).unwrap_or(0.0)
    }
}
