//! Wraps the body of an exported function, so that a failure or a panic becomes a status and a message.

use std::cell::RefCell;
use std::ffi::{CString, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::pointers::required;
use crate::status::{BASRELIEF_OK, BasreliefStatus, Failure, Result};

thread_local! {
    static MESSAGE: RefCell<CString> = RefCell::default();
}

/// Runs the body of an exported function.
pub(crate) fn guard(body: impl FnOnce() -> Result) -> BasreliefStatus {
    let failure: Failure = match catch_unwind(AssertUnwindSafe(body)) {
        Ok(Ok(())) => return BASRELIEF_OK,
        Ok(Err(failure)) => failure,
        Err(payload) => Failure::panic(&*payload),
    };
    let message: CString = CString::new(failure.message.replace('\0', " ")).unwrap_or_default();
    // The thread-local may already be destroyed if the thread is exiting.
    let _ = MESSAGE.try_with(|last| last.replace(message));
    failure.status
}

/// [`guard`], for a function that makes a handle.
pub(crate) fn create<T>(out: Option<&mut *mut T>, body: impl FnOnce() -> Result<T>) -> BasreliefStatus {
    guard(|| {
        let out: &mut *mut T = required("out", out)?;
        *out = std::ptr::null_mut();
        *out = Box::into_raw(Box::new(body()?));
        Ok(())
    })
}

/// [`guard`], for a function that frees a handle.
pub(crate) fn free<T>(handle: Option<Box<T>>) {
    guard(|| {
        drop(handle);
        Ok(())
    });
}

/// The message of this thread's last failed call, as "subject: cause; remedy" in UTF-8. It is never NULL, and is valid
/// until the thread's next failure.
#[unsafe(no_mangle)]
pub extern "C" fn basrelief_last_error() -> *const c_char {
    MESSAGE.try_with(|last| last.borrow().as_ptr()).unwrap_or(c"".as_ptr())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::status::BASRELIEF_ERROR_INTERNAL;

    #[test]
    fn a_panic_becomes_a_status_and_a_message() {
        let mut handle: *mut u8 = std::ptr::dangling_mut();
        let count: usize = std::hint::black_box(3);
        assert_eq!(create(Some(&mut handle), || panic!("{count} is\0odd")), BASRELIEF_ERROR_INTERNAL);
        assert!(handle.is_null());
        MESSAGE.with_borrow(|last| assert_eq!(last.to_str(), Ok("internal error: 3 is odd; please report it")));
    }
}
