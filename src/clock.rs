//! Elapsed time. Bare WebAssembly has no clock, and `std` panics there if asked for one.

#[cfg(not(any(feature = "web", all(target_family = "wasm", target_os = "unknown"))))]
pub(crate) use std::time::Instant;

#[cfg(feature = "web")]
pub(crate) use web_time::Instant;

#[cfg(all(not(feature = "web"), target_family = "wasm", target_os = "unknown"))]
pub(crate) use self::counted::Instant;

#[cfg(all(not(feature = "web"), target_family = "wasm", target_os = "unknown"))]
mod counted {
    use std::cell::Cell;
    use std::time::Duration;

    /// A fake clock. Each reading is a millisecond later than the last, which is about the time of one streaming step.
    pub(crate) struct Instant(Cell<u64>);

    impl Instant {
        pub fn now() -> Self {
            Self(Cell::new(0))
        }

        pub fn elapsed(&self) -> Duration {
            Duration::from_millis(self.0.replace(self.0.get() + 1))
        }
    }
}
