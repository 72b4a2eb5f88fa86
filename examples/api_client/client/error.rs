//! What can go wrong, and what each failure means for a retry.

use retry_runtime::classify::StatusError;
use retry_runtime::{Aborted, Classify};

/// Why a call failed. A variant with no `#[classify]` is judged by the error inside it.
#[derive(Debug, thiserror::Error, Classify)]
pub enum Error {
    #[error(transparent)]
    Http(#[from] reqwest::Error),

    #[error(transparent)]
    Status(#[from] StatusError),

    #[error(transparent)]
    Aborted(#[from] Aborted),

    /// It names the token by its serial number, so that no log can show the token itself.
    #[error("the server refused the token, and logging in again did not help")]
    #[classify(answer)]
    Unauthorized { serial: u64 },

    #[error("the server has not yet stored {0} of the items")]
    #[classify(no_effect)]
    Pending(usize),

    #[error("the server sent a part of the file that does not fit the rest")]
    #[classify(no_effect)]
    WrongPart,

    #[error("the server sent only a part of the file")]
    #[classify(no_effect)]
    Incomplete,

    #[error("the server's pages go round in a circle")]
    #[classify(lasting)]
    EndlessPages,

    #[error("the client has shut down")]
    #[classify(answer)]
    ShutDown,
}

/// Why a settings file was not loaded.
#[derive(Debug, thiserror::Error)]
pub enum SettingsError {
    #[error("the settings cannot be read: {0}")]
    Unreadable(#[from] std::io::Error),

    #[error("the settings are not valid: {0}")]
    Invalid(#[from] toml::de::Error),
}
