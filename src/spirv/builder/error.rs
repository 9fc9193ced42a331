//! The error that a generator gets.

use std::fmt;
use std::panic::Location;

/// Why a call was refused, and where in the generator it stands.
#[derive(Clone, PartialEq)]
pub struct Error {
    message: String,
    location: &'static Location<'static>,
}

impl Error {
    #[track_caller]
    pub(super) fn new(call: &str, cause: impl fmt::Display) -> Self {
        Self {
            message: format!("{call}: {cause}"),
            location: Location::caller(),
        }
    }

    /// The name of the call, and the cause.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// The call's place in the generator's source.
    pub fn location(&self) -> &'static Location<'static> {
        self.location
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}: {}", self.location, self.message)
    }
}

/// As `Display`, since this is what a failing `main` or `unwrap` prints.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}

pub type Result<T> = std::result::Result<T, Error>;
