//! How a call ends. Nothing unwinds past here.

use kauri_tablebase::TableError;
use std::cell::RefCell;
use std::ffi::{CString, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};

/// How a call ended. After any but the first three, `kauri_last_error` says more.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// The results are written.
    KauriOk = 0,
    /// A table that the answer needs is not there.
    KauriNotCovered = 1,
    /// The mover has no cowrie, and so passes or has lost the tie-break.
    KauriNoMove = 2,
    /// A null pointer, a path that is not UTF-8, or a board that no game has.
    KauriBadArgument = 3,
    /// A directory or file cannot be read.
    KauriIoError = 4,
    /// A file is damaged, or is not the table of its name.
    KauriDamaged = 5,
    /// A file has a later format.
    KauriNewerFormat = 6,
    /// There is too little memory or address space for a table.
    KauriOutOfMemory = 7,
    /// A fault in the library. Please report it.
    KauriInternalError = 8,
}

/// A status other than success, with its text.
pub struct Failure {
    status: Status,
    message: String,
}

impl Failure {
    pub fn bad_argument(message: impl Into<String>) -> Failure {
        Failure { status: Status::KauriBadArgument, message: message.into() }
    }
}

impl From<TableError> for Failure {
    fn from(error: TableError) -> Failure {
        let status = match error {
            _ if error.is_want_of_memory() => Status::KauriOutOfMemory,
            TableError::Damaged { .. } | TableError::Foreign { .. } => Status::KauriDamaged,
            TableError::Newer { .. } => Status::KauriNewerFormat,
            _ => Status::KauriIoError,
        };
        Failure { status, message: error.to_string() }
    }
}

thread_local! {
    static LAST_ERROR: RefCell<CString> = RefCell::default();
}

/// Runs the body of a call, and keeps the text of its failure.
pub fn guarded(call: impl FnOnce() -> Result<Status, Failure>) -> Status {
    let failure = match catch_unwind(AssertUnwindSafe(call)) {
        Ok(Ok(status)) => return status,
        Ok(Err(failure)) => failure,
        Err(_) => Failure { status: Status::KauriInternalError, message: "an internal fault; please report it".into() },
    };
    // A thread that is ending has nowhere to keep it.
    let _ = LAST_ERROR.try_with(|last| last.replace(CString::new(failure.message).unwrap_or_default()));
    failure.status
}

/// The text of this thread's last failure, in UTF-8, or "" if it has had none.
/// It is valid until the thread's next failure or its end.
#[unsafe(no_mangle)]
pub extern "C" fn kauri_last_error() -> *const c_char {
    LAST_ERROR.try_with(|last| last.borrow().as_ptr()).unwrap_or(c"".as_ptr())
}
