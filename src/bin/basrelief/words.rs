//! Formats numbers and names for messages.

use std::time::Duration;

use indicatif::HumanCount;

/// Replaces control characters, since names from files could contain escape sequences or line breaks.
pub fn printable(text: &str) -> String {
    text.replace(char::is_control, " ")
}

/// Five significant digits, without trailing zeros.
pub fn number(value: impl Into<f64>) -> String {
    let value: f64 = value.into();
    let rounded: f64 = format!("{value:.4e}").parse().unwrap_or(value);
    if value == 0.0 || (1e-6..1e12).contains(&value.abs()) { rounded.to_string() } else { format!("{rounded:e}") }
}

pub fn count(value: usize) -> HumanCount {
    HumanCount(value as u64)
}

pub fn milliseconds(time: Duration) -> f64 {
    time.as_secs_f64() * 1e3
}
