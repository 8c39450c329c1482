//! The *reach* of a removal: the largest error that it may leave for repair. The reach adapts, so that time is spent
//! where it removes most triangles.

/// The fraction of removals that succeed on typical ground.
const USUAL_ODDS: f32 = 0.5;
/// The allowed excess over the bound grows this many times as fast as the success rate.
const GAIN: f32 = 8.0;
/// The weight of the latest removal in the moving average of the success rate.
const LATEST: f32 = 0.02;
/// The area of a star on typical ground, in cells, and the area above which the reach stops shrinking.
const STAR_CELLS: [f32; 2] = [210.0, 2000.0];
/// The fixed cost of an edit, as a number of scanned cells.
const OVERHEAD_CELLS: f32 = 100.0;

pub(super) struct Reach {
    /// How far the error may exceed the bound on typical ground.
    usual: f32,
    /// The recent success rate of removals. It is high on long, smooth shapes, where harder repairs gain most.
    odds: f32,
}

impl Reach {
    pub fn new(usual: f32) -> Self {
        Self { usual: usual - 1.0, odds: USUAL_ODDS }
    }

    /// The reach of a removal from a star of this many cells. A small star gets more, since it saves as many triangles
    /// as a large one in less time.
    pub fn of_star(&self, cells: f32) -> f32 {
        let cheapness: f32 = (STAR_CELLS[0] + OVERHEAD_CELLS) / (cells.min(STAR_CELLS[1]) + OVERHEAD_CELLS);
        1.0 + self.usual * cheapness.sqrt().sqrt() * (1.0 + GAIN * (self.odds - USUAL_ODDS).max(0.0))
    }

    pub fn note(&mut self, succeeded: bool) {
        self.odds += (f32::from(succeeded) - self.odds) * LATEST;
    }
}
