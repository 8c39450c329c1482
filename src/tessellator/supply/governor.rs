//! Raises a streamed channel's tolerance when a budget is tight, and lowers it again without hunting.

/// Above this share of a budget there is too little room to change patches in.
const TIGHT: f64 = 0.8;
/// Below this share, a finer step is tried.
const ROOMY: f64 = 0.65;
/// Below this share, a finer step nearly always fits, whatever happened before.
const EMPTY: f64 = TIGHT / 4.0;
/// Frames to let a change take effect in, if the patches for it are still not all built.
const PATIENCE: u32 = 8;

/// How hard a budget presses on a streamed frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Pressure {
    #[default]
    None,
    /// Ask for coarser patches at once.
    Near,
    /// Also give up finer ones before their replacements are ready.
    Over,
}

#[derive(Default)]
pub(crate) struct Governor {
    pub pressure: Pressure,
    /// The last change was upwards; and the load that it settled at.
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
        // The finer step was too much at this load, so it is tried again only once the view asks for less.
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
