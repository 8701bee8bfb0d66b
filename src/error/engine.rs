//! What can go wrong with a chess engine.

use std::path::PathBuf;

use crate::rules::{Color, Variant};

/// Why an engine gave no answer. `engine` is the name that it gave itself.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum EngineError {
    /// There is no such program.
    #[error("cannot find the engine {}", program.display())]
    NotFound {
        /// Its name or path.
        program: PathBuf,
    },
    /// The program exists, but cannot be run.
    #[error("cannot start the engine {}: {cause}", program.display())]
    CannotStart {
        /// Its name or path.
        program: PathBuf,
        /// What the system said.
        cause: String,
    },
    /// A setting names an option that the engine lacks.
    #[error("{engine} has no option {name:?}; it has: {}", known.join(", "))]
    UnknownOption {
        /// The engine.
        engine: String,
        /// The option asked for.
        name: String,
        /// Those that it has.
        known: Vec<String>,
    },
    /// A setting has a value that its option does not take.
    #[error("{name} takes {expected}, not {value:?}")]
    InvalidValue {
        /// The option.
        name: String,
        /// The value given.
        value: String,
        /// What it takes.
        expected: String,
    },
    /// The engine does not know the rules of the game.
    #[error("{engine} does not play {variant}")]
    UnsupportedVariant {
        /// The engine.
        engine: String,
        /// The rules.
        variant: Variant,
    },
    /// A set-up position would crash most engines.
    #[error("{} has {fault}, which engines do not allow", side.fold_wb("White", "Black"))]
    UnsupportedPosition {
        /// The side at fault.
        side: Color,
        /// What it has, such as `no king`.
        fault: &'static str,
    },
    /// The position has no legal move, so there is nothing to search.
    #[error("the game is over")]
    GameOver,
    /// The process ended.
    #[error("{engine} ended without answering `{command}` ({status})")]
    Ended {
        /// The engine.
        engine: String,
        /// What it was asked.
        command: String,
        /// Its exit status, and its last line on stderr.
        status: String,
    },
    /// The engine made no progress for too long.
    #[error(
        "{engine} did not answer `{command}` in time{}",
        last_line.as_ref().map(|line| format!(", and last said {line:?}")).unwrap_or_default()
    )]
    TimedOut {
        /// The engine.
        engine: String,
        /// What it was asked.
        command: String,
        /// The start of the last line that it printed.
        last_line: Option<String>,
    },
    /// The answer has no legal move, or no score.
    #[error("{engine} {fault}")]
    InvalidAnswer {
        /// The engine.
        engine: String,
        /// What it did.
        fault: String,
    },
}
