//! The one error type: what went wrong, in which file, and where in it.

use std::fmt;
use std::panic::AssertUnwindSafe;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// A result whose error is [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// The class of an [`Error`], for programs that react to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A file could not be read or written.
    Io,
    /// A file's content or an argument is wrong.
    Invalid,
    /// There is no graphics adapter or display, or it failed.
    Graphics,
    /// The job's [`Progress`](crate::Progress) was cancelled.
    Cancelled,
    /// Wedge coords were given, with no tet mesh to put them on.
    NoSimulationMesh,
    /// Wedge coords or a UV map were made for another mesh.
    StampMismatch,
    /// A `.tetuv` or `.uvmap` is damaged, empty, or of a version that is not known.
    InvalidPayload,
    /// No `.uvmap` was found for a model.
    NoUvMap,
}

/// Displays as `file: place: cause`, with the parts that are known.
///
/// Where it began as another library's error, such as a [`std::io::Error`], that one is its
/// [`source`](std::error::Error::source). The message is whole without it.
///
/// ```
/// use std::error::Error as _;
///
/// let error = tetskin::io::load_tets("missing.msh").unwrap_err();
/// assert_eq!(error.kind(), tetskin::ErrorKind::Io);
/// assert!(error.to_string().contains("missing.msh"));
///
/// let source = error.source().and_then(|source| source.downcast_ref::<std::io::Error>());
/// assert_eq!(source.unwrap().kind(), std::io::ErrorKind::NotFound);
/// ```
#[derive(Clone, Debug)]
pub struct Error {
    kind: ErrorKind,
    file: Option<PathBuf>,
    message: String,
    /// It is shared, since most errors cannot be cloned.
    source: Option<Arc<Source>>,
}

/// Another library's error. It is only ever read, so a panic cannot leave it half changed.
type Source = AssertUnwindSafe<Box<dyn std::error::Error + Send + Sync>>;

impl Error {
    pub(crate) fn new(kind: ErrorKind, cause: impl fmt::Display) -> Self {
        Self {
            kind,
            file: None,
            message: cause.to_string(),
            source: None,
        }
    }

    pub(crate) fn invalid(cause: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Invalid, cause)
    }

    /// A refusal of our own to read or write a file. See also [`Self::io_failure`].
    pub(crate) fn io(file: &Path, action: &str, cause: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Io, format!("cannot {action} it: {cause}")).in_file(file)
    }

    /// As [`Self::io`], for a cause that is itself an error, which becomes the source.
    pub(crate) fn io_failure(
        file: &Path,
        action: &str,
        cause: impl std::error::Error + Send + Sync + 'static,
    ) -> Self {
        Self::io(file, action, &cause).caused_by(cause)
    }

    /// Keeps the error that this one began as. The message does not change.
    pub(crate) fn caused_by(
        mut self,
        source: impl std::error::Error + Send + Sync + 'static,
    ) -> Self {
        self.source = Some(Arc::new(AssertUnwindSafe(Box::new(source))));
        self
    }

    pub(crate) fn with_kind(self, kind: ErrorKind) -> Self {
        Self { kind, ..self }
    }

    /// Adds the place. An error from another file becomes the cause, whole.
    pub(crate) fn at(self, place: impl fmt::Display) -> Self {
        Self {
            message: format!("{place}: {self}"),
            file: None,
            ..self
        }
    }

    pub(crate) fn at_line(self, line: usize) -> Self {
        self.at(format_args!("line {line}"))
    }

    /// Names the file, unless one is named already.
    pub(crate) fn in_file(mut self, file: &Path) -> Self {
        self.file.get_or_insert_with(|| file.to_owned());
        self
    }

    /// The class of this error.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The file at fault, if there is one.
    pub fn file(&self) -> Option<&Path> {
        self.file.as_deref()
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(file) = &self.file {
            write!(f, "{}: ", file.display())?;
        }
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        let AssertUnwindSafe(source) = self.source.as_deref()?;
        Some(source.as_ref())
    }
}

/// Returns an [`ErrorKind::Invalid`] error unless the condition holds. NaN fails comparisons.
macro_rules! ensure {
    ($holds:expr, $($cause:tt)+) => {
        let holds: bool = $holds;
        if !holds {
            return Err($crate::error::Error::invalid(format_args!($($cause)+)));
        }
    };
}
pub(crate) use ensure;
