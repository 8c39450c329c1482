//! Runs that block, and runs that a signal stops.

use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};

use super::*;

/// A run that has staged its mesh, and then waits for a reader of `pipe.png`.
fn waiting(folder: &Folder, shell_setup: &str, flags: &str) -> Child {
    assert!(Command::new("mkfifo").arg(folder.path("pipe.png")).status().unwrap().success());
    let script = format!("{shell_setup} exec \"$0\" mesh hills.png -o kept.ply --hillshade pipe.png {flags}");
    let mut shell = Command::new("sh");
    shell.current_dir(folder.path("")).args(["-c", &script, env!("CARGO_BIN_EXE_basrelief")]);
    let mut child = shell.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    let is_staged = |name: &String| name.starts_with('.') && folder.path(name).metadata().is_ok_and(|it| it.len() > 0);
    while !folder.names().iter().any(is_staged) {
        assert_eq!(child.try_wait().unwrap(), None);
        std::thread::sleep(std::time::Duration::from_millis(2));
    }
    child
}

fn send(child: &Child, signal: &str) {
    assert!(Command::new("sh").args(["-c", &format!("kill -{signal} {}", child.id())]).status().unwrap().success());
}

#[test]
fn a_signal_removes_what_was_staged() {
    for (signal, code) in [("HUP", 129), ("INT", 130), ("QUIT", 131), ("TERM", 143)] {
        // A signal that was ignored when the tests started is also ignored in every child.
        if Command::new("sh").args(["-c", &format!("ulimit -c 0; kill -{signal} $$")]).status().unwrap().success() {
            assert_ne!(signal, "TERM");
            continue;
        }
        let folder = workplace();
        folder.write("kept.ply", "earlier work");
        let mut child = waiting(&folder, "", "");
        send(&child, signal);
        assert_eq!(child.wait().unwrap().code(), Some(code));
        assert!(folder.names().iter().all(|name| !name.starts_with('.')) && folder.read("kept.ply") == b"earlier work");
    }
}

#[test]
fn a_run_under_nohup_survives_the_hangup() {
    let folder = workplace();
    let mut child = waiting(&folder, "trap '' HUP;", "");
    send(&child, "HUP");
    assert!(folder.read("pipe.png").starts_with(b"\x89PNG") && child.wait().unwrap().success());
}

#[test]
fn a_long_run_tells_what_it_is_doing_unless_asked_not_to() {
    let folders = [workplace(), workplace()];
    let (quiet, mut child) = (waiting(&folders[0], "", "--no-progress"), waiting(&folders[1], "", ""));
    let mut lines = BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
    assert!(lines.any(|line| line.starts_with("progress: writing, ")));
    folders.iter().for_each(|folder| _ = folder.read("pipe.png"));
    assert!(child.wait().unwrap().success() && quiet.wait_with_output().unwrap().stderr.is_empty());
}
