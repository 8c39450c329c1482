//! Raises a streamed channel's tolerance when a budget is tight, and lowers it again without oscillating.

/// Above this share of a budget, there is too little room to replace patches.
const TIGHT: f64 = 0.8;
/// Below this share, a finer step is tried.
const ROOMY: f64 = 0.65;
/// Below this share, a finer step nearly always fits, whatever happened before.
const EMPTY: f64 = TIGHT / 4.0;
/// The most frames to wait for a change to take effect while its patches are still being built.
const PATIENCE: u32 = 8;

/// How close a streamed frame is to its budget.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Pressure {
    #[default]
    None,
    /// Near the budget: request coarser patches immediately.
    Near,
    /// Over the budget: also drop finer patches before their replacements are ready.
    Over,
}

/// The feedback controller of a channel's *bias*: the number of steps by which its tolerance is raised.
#[derive(Default)]
pub(crate) struct Governor {
    pub pressure: Pressure,
    /// `Some` if the last change raised the tolerance. The inner value is the load that the channel then settled at.
    raised: Option<Option<f64>>,
    /// The nearly empty load from which a finer step was last tried.
    tried_from: Option<f64>,
    frames_since_change: u32,
}

impl Governor {
    /// The change of bias after a frame that used the share `load` of its tightest budget.
    pub fn steer(&mut self, load: f64, settled: bool) -> i32 {
        self.frames_since_change = self.frames_since_change.saturating_add(1);
        self.pressure =
            [Pressure::None, Pressure::Near, Pressure::Over][usize::from(load > TIGHT) + usize::from(load > 1.0)];
        if load > 1.0 || (load > TIGHT && (settled || self.frames_since_change > PATIENCE)) {
            (self.raised, self.frames_since_change) = (Some(None), 0);
            return 1;
        }
        if !settled || load > ROOMY {
            return 0;
        }
        // The finer step did not fit, so it is retried only once the load has dropped.
        if self.raised.as_mut().is_some_and(|calm| load >= 0.85 * *calm.get_or_insert(load)) {
            // The step from a plain polygon to its first patches can overflow even an empty budget.
            if load > EMPTY || self.tried_from == Some(load) {
                return 0;
            }
            self.tried_from = Some(load);
        }
        (self.raised, self.frames_since_change) = (None, 0);
        -1
    }
}
