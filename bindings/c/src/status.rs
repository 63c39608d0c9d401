//! Statuses, the last message, and the guard that keeps panics on this side.

use std::cell::RefCell;
use std::ffi::{CString, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};

use tetskin::ErrorKind;

/// How a call went.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TetskinStatus {
    /// It worked.
    Ok = 0,
    /// An argument, or what is in a file, is wrong.
    Invalid = 1,
    /// A scene is null or freed, or an item is not in it.
    BadHandle = 2,
    /// A file could not be read or written.
    Io = 3,
    /// The library has a fault. The scene can only be freed.
    Internal = 4,
}

pub struct Failure {
    pub status: TetskinStatus,
    pub message: String,
}

pub type Result<T> = std::result::Result<T, Failure>;

impl Failure {
    pub fn new(status: TetskinStatus, message: impl ToString) -> Self {
        Self {
            status,
            message: message.to_string(),
        }
    }

    pub fn invalid(message: impl ToString) -> Self {
        Self::new(TetskinStatus::Invalid, message)
    }
}

impl From<tetskin::Error> for Failure {
    fn from(error: tetskin::Error) -> Self {
        match error.kind() {
            ErrorKind::Io => Self::new(TetskinStatus::Io, error),
            _ => Self::invalid(error),
        }
    }
}

thread_local! {
    static LAST_ERROR: RefCell<CString> = RefCell::default();
}

pub fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', " ")).unwrap_or_default()
}

/// Runs the body of a call.
pub fn guard(call: impl FnOnce() -> Result<()>) -> TetskinStatus {
    // A panic poisons the lock of the scene that it leaves half changed, so none is seen again.
    let result = catch_unwind(AssertUnwindSafe(call)).unwrap_or_else(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str);
        let cause = text
            .or(panic.downcast_ref::<&str>().copied())
            .unwrap_or("no cause is known");
        Err(Failure::new(
            TetskinStatus::Internal,
            format_args!("tetskin has a fault: {cause}"),
        ))
    });
    let Err(failure) = result else {
        return TetskinStatus::Ok;
    };
    // A thread that is ending may have no room for it any more.
    _ = LAST_ERROR.try_with(|last| last.replace(c_string(&failure.message)));
    failure.status
}

/// Why the last call that failed on this thread did. It is lent until another fails on this thread.
#[unsafe(no_mangle)]
pub extern "C" fn tetskin_last_error() -> *const c_char {
    LAST_ERROR
        .try_with(|last| last.borrow().as_ptr())
        .unwrap_or(c"".as_ptr())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_a_status_and_a_message() {
        assert_eq!(guard(|| panic!("at {}", 7)), TetskinStatus::Internal);
        let message = LAST_ERROR.with_borrow(CString::clone);
        assert_eq!(message.to_str(), Ok("tetskin has a fault: at 7"));
    }
}
