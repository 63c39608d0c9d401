//! The library's errors and warnings, as Python's.

use pyo3::create_exception;
use pyo3::exceptions::{PyException, PyUserWarning};
use pyo3::prelude::*;

create_exception!(
    tetskin,
    Error,
    PyException,
    "Bad input, or a file or an adapter that failed."
);
create_exception!(
    tetskin,
    InputWarning,
    PyUserWarning,
    "Something that was ignored or approximated."
);

/// An exception, which `?` can make from the library's errors as well as from Python's.
pub struct Failure(PyErr);

pub type Result<T> = std::result::Result<T, Failure>;

impl Failure {
    pub fn new(message: impl ToString) -> Self {
        Self(Error::new_err(message.to_string()))
    }
}

impl From<tetskin::Error> for Failure {
    fn from(error: tetskin::Error) -> Self {
        Self::new(error)
    }
}

impl From<PyErr> for Failure {
    fn from(error: PyErr) -> Self {
        Self(error)
    }
}

impl From<Failure> for PyErr {
    fn from(failure: Failure) -> Self {
        failure.0
    }
}

/// Returns a [`Failure`] with this message.
macro_rules! fail {
    ($($message:tt)+) => {
        return Err($crate::error::Failure::new(format!($($message)+)))
    };
}
pub(crate) use fail;

pub fn check_not_negative(name: &str, value: f64) -> Result<()> {
    if !(value >= 0.0 && value.is_finite()) {
        fail!("`{name}` must be finite and at least 0, not {value}");
    }
    Ok(())
}

pub fn warn(py: Python, warnings: impl IntoIterator<Item = impl AsRef<str>>) -> Result<()> {
    for warning in warnings {
        let arguments = (warning.as_ref(), py.get_type::<InputWarning>());
        py.import("warnings")?.call_method1("warn", arguments)?;
    }
    Ok(())
}
