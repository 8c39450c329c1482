//! Signal handling: an interrupted run removes its temporary files before it exits.

use crate::outputs::OUTPUTS;
use crate::progress;

/// Cleans up, and exits with 128 plus the signal's number, as a shell would report it.
fn stop(signal: i32) -> ! {
    OUTPUTS.cancel();
    progress::end();
    std::process::exit(128 + signal)
}

/// Installs the signal handlers. If that fails, a signal leaves a hidden temporary file, but still no partial output.
#[cfg(unix)]
pub fn watch() {
    use signal_hook::consts::{SIGALRM, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGXCPU, SIGXFSZ};

    // `nohup`, and a shell that starts a job in the background, ignore some signals on purpose.
    let fatal = [SIGALRM, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGXCPU, SIGXFSZ];
    let Ok(mut signals) = signal_hook::iterator::Signals::new(fatal.into_iter().filter(|&it| !is_ignored(it))) else {
        return;
    };
    // Once SIGXFSZ is caught, the write that raised it fails, and is reported like a full disk.
    std::thread::spawn(move || signals.forever().find(|&signal| signal != SIGXFSZ).map(stop));
}

#[cfg(unix)]
#[allow(unsafe_code)]
fn is_ignored(signal: i32) -> bool {
    // SAFETY: all zeros are a valid `sigaction`, and a call with a null new action only reads the current one.
    unsafe {
        let mut present: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &raw mut present) == 0 && present.sa_sigaction == libc::SIG_IGN
    }
}

/// Ctrl-C, Ctrl-Break and closing the console are all treated as SIGINT.
#[cfg(not(unix))]
pub fn watch() {
    ctrlc::set_handler(|| stop(2)).ok();
}
