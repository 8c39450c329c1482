//! The memory limit of a run. Running out is an ordinary failure: one message, exit code 1 and no output files.
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::io::{IsTerminal, Write};
use std::path::Path;
use std::sync::OnceLock;

use sysinfo::{MemoryRefreshKind, RefreshKind};

use crate::outputs::OUTPUTS;
use crate::words::printable;

#[global_allocator]
static ALLOCATOR: Watched = Watched;

static INPUT: OnceLock<String> = OnceLock::new();

/// [`OUTPUTS`] allocates only paths while it is locked, so a thread that allocates more than this does not hold the
/// lock.
const LONGEST_PATH: usize = 1 << 14;

/// Sets the input that the out-of-memory message names. Only the first call has an effect.
pub fn blame(input: &Path) {
    INPUT.get_or_init(|| printable(&format!("{}: ", input.display())));
}

/// The most bytes that this process can use: the smaller of its `ulimit` and the machine's or container's memory plus
/// swap.
pub fn limit() -> u64 {
    let memory =
        sysinfo::System::new_with_specifics(RefreshKind::nothing().with_memory(MemoryRefreshKind::everything()));
    let total =
        |it: sysinfo::System| it.cgroup_limits().map_or(it.total_memory(), |own| own.total_memory) + it.total_swap();
    memory.map_or(u64::MAX, total).min(address_space())
}

#[cfg(unix)]
fn address_space() -> u64 {
    let mut limit: libc::rlimit = libc::rlimit { rlim_cur: libc::RLIM_INFINITY, rlim_max: libc::RLIM_INFINITY };
    // SAFETY: the pointer is to a live `rlimit`, which a failed call leaves unchanged.
    unsafe { libc::getrlimit(libc::RLIMIT_AS, &raw mut limit) };
    limit.rlim_cur as _
}

#[cfg(not(unix))]
fn address_space() -> u64 {
    u64::MAX
}

struct Watched;

#[inline]
fn checked(block: *mut u8, size: usize) -> *mut u8 {
    if block.is_null() { give_up(size) } else { block }
}

/// Prints the out-of-memory message and exits, without allocating. The lock on standard error keeps other threads from
/// repeating the message.
#[cold]
fn give_up(size: usize) -> ! {
    let mut stderr = std::io::stderr().lock();
    let (input, mebibytes) = (INPUT.get().map_or("", String::as_str), size.div_ceil(1 << 20));
    let remedy: &str = "allow a larger error, give --max-triangles, or use a smaller map or picture";
    // A progress bar may be on the current line.
    let break_line: &str = if stderr.is_terminal() { "\n" } else { "" };
    writeln!(stderr, "{break_line}error: {input}the memory ran out when {mebibytes} MiB more were needed; {remedy}")
        .ok();
    if size > LONGEST_PATH {
        OUTPUTS.cancel();
    }
    std::process::exit(1)
}

// SAFETY: every call is passed on to `System` unchanged, and `give_up` does not unwind.
unsafe impl GlobalAlloc for Watched {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: `System.alloc` has the same contract as this method, and the caller upholds it.
        checked(unsafe { System.alloc(layout) }, layout.size())
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as for `alloc`.
        checked(unsafe { System.alloc_zeroed(layout) }, layout.size())
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: as for `alloc`, and `block` came from `System`.
        checked(unsafe { System.realloc(block, layout, size) }, size)
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: as for `realloc`.
        unsafe { System.dealloc(block, layout) }
    }
}
