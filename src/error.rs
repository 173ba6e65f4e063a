use std::{
    io,
    path::{Path, PathBuf},
};

use bytesize::ByteSize;

use crate::kernel::linalg::NotConverged;

/// The result of anything in this crate that can fail.
pub type Result<T> = std::result::Result<T, Error>;

/// Why a job could not be done. Each message gives the cause and, where there is one, the way out.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file could not be opened, read or written.
    #[error("{}: {source}", path.display())]
    Io {
        /// The file.
        path: PathBuf,
        /// What the system reported.
        source: io::Error,
    },
    /// A file's content is wrong.
    #[error("{}{}: {cause}", path.display(), line.map(|n| format!(", line {n}")).unwrap_or_default())]
    Input {
        /// The file.
        path: PathBuf,
        /// The line, from 1, where the format has lines.
        line: Option<u64>,
        /// What is wrong there.
        cause: String,
    },
    /// A parameter is out of range, or does not go with the others.
    #[error("{0}")]
    Usage(String),
    /// The data cannot be analysed, as when the filters leave nothing.
    #[error("{0}")]
    Data(String),
    /// The data are sound but one method does not apply to them, as with too few samples.
    /// `run` skips that stage and gives this as the reason.
    #[error("{0}")]
    Unsuitable(String),
    /// The job needs more memory than it may use.
    #[error(
        "{job} needs {} of memory and the limit is {}; raise --memory or use a larger machine",
        ByteSize(*needed).display().si(), ByteSize(*allowed).display().si()
    )]
    TooLarge {
        /// What was asked for.
        job: String,
        /// Bytes that it needs.
        needed: u64,
        /// Bytes that it may use.
        allowed: u64,
    },
}

impl From<NotConverged> for Error {
    fn from(_: NotConverged) -> Self {
        Self::Data("a matrix decomposition did not converge; look for huge values in the input".into())
    }
}

impl Error {
    /// Names the file of an I/O error: `File::open(path).map_err(Error::io(path))`.
    pub fn io(path: &Path) -> impl Fn(io::Error) -> Self + '_ {
        move |source| Self::Io { path: path.to_owned(), source }
    }

    /// A fault in a file as a whole.
    pub fn in_file(path: &Path, cause: impl Into<String>) -> Self {
        Self::Input { path: path.to_owned(), line: None, cause: cause.into() }
    }

    /// A fault on one line, counted from 1.
    pub fn at_line(path: &Path, line: u64, cause: impl Into<String>) -> Self {
        Self::Input { path: path.to_owned(), line: Some(line), cause: cause.into() }
    }
}
