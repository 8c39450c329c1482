//! How large an error a removal may leave for repair. Effort goes where it buys most.

/// The share of removals that succeed on most ground.
const USUAL_ODDS: f32 = 0.5;
/// What a repair takes on grows this many times as fast as the odds.
const GAIN: f32 = 8.0;
/// The weight of the latest removal in the odds.
const LATEST: f32 = 0.02;
/// The cells of a star on usual ground. Past the second number, a repair takes on no less.
const STAR_CELLS: [f32; 2] = [210.0, 2000.0];
/// An edit costs as much as a scan of this many cells more than it has.
const OVERHEAD_CELLS: f32 = 100.0;

pub(super) struct Reach {
    /// By how much the error may be past the bound, on usual ground.
    usual: f32,
    /// The share of the latest removals that succeeded. It is high on smooth, long shapes, where harder repairs pay best.
    odds: f32,
}

impl Reach {
    pub fn new(usual: f32) -> Self {
        Self { usual: usual - 1.0, odds: USUAL_ODDS }
    }

    /// That of a removal from a star of this many cells. A small one saves as many triangles as a large one, sooner.
    pub fn of_star(&self, cells: f32) -> f32 {
        let cheapness: f32 = (STAR_CELLS[0] + OVERHEAD_CELLS) / (cells.min(STAR_CELLS[1]) + OVERHEAD_CELLS);
        1.0 + self.usual * cheapness.sqrt().sqrt() * (1.0 + GAIN * (self.odds - USUAL_ODDS).max(0.0))
    }

    pub fn note(&mut self, succeeded: bool) {
        self.odds += (f32::from(succeeded) - self.odds) * LATEST;
    }
}
