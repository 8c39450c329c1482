//! Progress output on standard error: a bar on a terminal, and otherwise an occasional line.

use std::io::{IsTerminal, Write};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};

/// The delay before the bar appears, so that a short run shows nothing.
const FIRST_BAR: Duration = Duration::from_millis(500);
const FIRST_LINE: Duration = Duration::from_millis(1500);
const BETWEEN_BARS: Duration = Duration::from_millis(100);
const LEAST_BETWEEN_LINES: Duration = Duration::from_secs(2);
const BAR_STEPS: u64 = 1000;

struct Progress {
    /// The current step; `None` once the run has ended.
    doing: Option<&'static str>,
    /// The fraction done; `None` if the step does not report it.
    share: Option<f32>,
    bar: Option<ProgressBar>,
}

static PROGRESS: Mutex<Progress> = Mutex::new(Progress { doing: None, share: None, bar: None });

fn lock() -> MutexGuard<'static, Progress> {
    PROGRESS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Shows the steps of the run from now until [`end`].
pub fn show() {
    lock().doing = Some("reading");
    let (start, is_terminal) = (Instant::now(), std::io::stderr().is_terminal());
    std::thread::spawn(move || {
        std::thread::sleep(if is_terminal { FIRST_BAR } else { FIRST_LINE });
        while lock().draw(is_terminal, start.elapsed()) {
            // The interval between lines grows, so that a run of hours does not fill a log.
            std::thread::sleep(if is_terminal { BETWEEN_BARS } else { LEAST_BETWEEN_LINES.max(start.elapsed() / 10) });
        }
    });
}

/// Starts a step with this name.
pub fn begin(doing: &'static str) {
    let mut progress: MutexGuard<'_, Progress> = lock();
    (progress.doing, progress.share) = (progress.doing.and(Some(doing)), None);
}

/// Sets the fraction of the current step that is done, from 0 to 1.
pub fn advance(share: f32) {
    lock().share = Some(share);
}

/// Prints a note immediately, above the bar if there is one.
pub fn announce(text: &str) {
    let print = || _ = writeln!(std::io::stderr(), "note: {text}");
    lock().bar.as_ref().map_or_else(print, |bar| bar.suspend(print));
}

/// Clears the bar. Nothing more is shown.
pub fn end() {
    let mut progress: MutexGuard<'_, Progress> = lock();
    progress.doing = None;
    progress.bar.take().inspect(ProgressBar::finish_and_clear);
}

impl Progress {
    /// Returns whether to keep drawing.
    fn draw(&mut self, is_terminal: bool, elapsed: Duration) -> bool {
        let Some(doing) = self.doing else { return false };
        let percent: String = self.share.map(|share| format!(" {:.0}%", (share * 100.0).floor())).unwrap_or_default();
        let text: String = format!("{doing}{percent}, {:.0} s", elapsed.as_secs_f64());
        if !is_terminal {
            return writeln!(std::io::stderr(), "progress: {text}").is_ok();
        }
        let template: &str = if self.share.is_some() { "{spinner} {msg:24} {wide_bar}" } else { "{spinner} {msg}" };
        let bar: &ProgressBar = self.bar.get_or_insert_with(|| ProgressBar::new(BAR_STEPS));
        bar.set_style(ProgressStyle::with_template(template).expect("a fixed template"));
        bar.set_message(text);
        bar.update(|state| state.set_pos((self.share.unwrap_or(0.0) * BAR_STEPS as f32) as u64));
        true
    }
}
