//! The command's error type.

use std::fmt::Display;
use std::io::Write;
use std::panic;
use std::process::ExitCode;
use std::sync::Mutex;

use basrelief::ErrorKind;

pub type Outcome<T = ()> = Result<T, Failure>;

#[derive(Debug)]
pub struct Failure {
    message: String,
    wrong_usage: bool,
}

impl Failure {
    pub fn new(subject: impl Display, cause: impl Display, remedy: impl Display) -> Self {
        Self { message: format!("{subject}: {cause}; {remedy}"), wrong_usage: false }
    }

    /// A usage error, such as a flag that does not apply. Its exit code is 2.
    pub fn usage(subject: impl Display, cause: impl Display, remedy: impl Display) -> Self {
        Self { wrong_usage: true, ..Self::new(subject, cause, remedy) }
    }

    /// A library error about `input`. An error about a setting names the flag instead.
    pub fn about(input: &std::path::Path, error: basrelief::Error) -> Self {
        if flag_of(&error).is_some() { error.into() } else { error.within(input.display()).into() }
    }

    pub fn exit_code(&self) -> ExitCode {
        ExitCode::from(if self.wrong_usage { 2 } else { 1 })
    }
}

/// The flag for the setting that the library rejected.
fn flag_of(error: &basrelief::Error) -> Option<String> {
    const SAME_NAME: [&str; 24] = [
        "base",
        "blur",
        "border",
        "border height",
        "cell size",
        "crease angle",
        "edge fade",
        "finest",
        "floor",
        "gamma",
        "guard band",
        "height scale",
        "height uv scale",
        "height uv set",
        "hold width",
        "longest edge",
        "max triangles",
        "midlevel",
        "overlap",
        "pixel error",
        "projection",
        "repeat size",
        "skirt",
        "uv scale",
    ];
    // For a model, a filter's error has the material's name before the setting's.
    let is_filter = |name: &&str| error.kind() == ErrorKind::InvalidSetting && ["blur", "gamma"].contains(name);
    match error.subject().rsplit(": ").next().filter(is_filter).unwrap_or(error.subject()) {
        "GPU budget" => Some("--gpu-mib".into()),
        "tolerance" => Some("--error".into()),
        "field of view" => Some("--fov".into()),
        _ if error.kind() == ErrorKind::InvalidView => Some("--eye and --target".into()),
        name => SAME_NAME.contains(&name).then(|| format!("--{}", name.replace(' ', "-"))),
    }
}

impl From<basrelief::Error> for Failure {
    fn from(error: basrelief::Error) -> Self {
        match flag_of(&error) {
            Some(flag) => Self::usage(flag, error.cause(), error.remedy()),
            None => Self::new(error.subject(), error.cause(), error.remedy()),
        }
    }
}

impl Display for Failure {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&crate::words::printable(&self.message))
    }
}

/// Runs a file reader. The library turns a decoder's panic into an error, so the panic message is suppressed, and
/// printed only if the panic was not caught.
pub fn reading<T>(read: impl FnOnce() -> basrelief::Result<T>) -> Outcome<T> {
    static HELD: Mutex<String> = Mutex::new(String::new());
    let usual = panic::take_hook();
    panic::set_hook(Box::new(|info| _ = HELD.lock().map(|mut held| *held = info.to_string())));
    let outcome = panic::catch_unwind(panic::AssertUnwindSafe(read));
    panic::set_hook(usual);
    Ok(outcome.unwrap_or_else(|payload| {
        HELD.lock().map(|held| writeln!(std::io::stderr(), "{held}")).ok();
        panic::resume_unwind(payload)
    })?)
}
