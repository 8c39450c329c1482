//! Reports failures, panics and progress to JavaScript.

use std::fmt::Display;

use basrelief::ErrorKind;
use js_sys::Function;
use wasm_bindgen::prelude::*;
use wasm_bindgen::throw_val;

use crate::object;

/// A result whose error is thrown in JavaScript.
pub type Outcome<T = ()> = Result<T, Failure>;

/// The same fields as [`basrelief::Error`], which only the library can construct.
pub struct Failure {
    kind: ErrorKind,
    subject: String,
    cause: String,
    remedy: String,
}

impl Failure {
    /// A failure that does not come from the library.
    pub fn new(kind: ErrorKind, subject: impl Display, cause: impl Display, remedy: impl Display) -> Self {
        Self { kind, subject: subject.to_string(), cause: cause.to_string(), remedy: remedy.to_string() }
    }

    /// Prefixes the subject with the item that contains it.
    #[must_use]
    pub fn within(self, whole: impl Display) -> Self {
        Self { subject: format!("{whole}: {}", self.subject), ..self }
    }
}

impl From<basrelief::Error> for Failure {
    fn from(error: basrelief::Error) -> Self {
        Self::new(error.kind(), error.subject(), error.cause(), error.remedy())
    }
}

impl From<Failure> for JsValue {
    fn from(Failure { kind, subject, cause, remedy }: Failure) -> Self {
        let texts = [("kind", format!("{kind:?}")), ("subject", subject), ("cause", cause), ("remedy", remedy)];
        object(texts.map(|(key, text)| (key, text.into())))
    }
}

/// WebAssembly cannot unwind, and a trap carries no message, so a panic is thrown as a JavaScript error.
#[wasm_bindgen(start)]
fn report_panics() {
    std::panic::set_hook(Box::new(|panic| throw_val(js_sys::Error::new(&panic.to_string()).into())));
}

/// A progress callback for the library. It calls `listener` once per 1%, since each call posts a message.
pub fn report_progress(listener: &Function) -> impl FnMut(f32) + Send {
    let mut told: f32 = 0.0;
    move |share| {
        if share >= (told + 0.01).min(1.0) {
            told = share;
            listener.call1(&JsValue::UNDEFINED, &share.into()).ok();
        }
    }
}
