//! What can stop a job. A game that cannot be read stops nothing: it is a [`Diagnostic`].
//!
//! [`Diagnostic`]: crate::Diagnostic

mod cql;
mod engine;

pub use cql::{CqlError, CqlProblem};
pub use engine::EngineError;

use std::io;
use std::path::{Path, PathBuf};

use crate::diagnostics::Topic;
use crate::game::GameId;

/// The result of a job.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a job failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An input could not be read, or is not chess text.
    #[error("{name}: {cause}")]
    #[non_exhaustive]
    Input {
        /// The file's name.
        name: String,
        /// What went wrong.
        cause: io::Error,
    },
    /// The output could not be written.
    #[error("cannot write the output: {0}")]
    Output(io::Error),
    /// The file is missing, is not a tabiya database, or has a newer format.
    #[error("{}: {cause}", path.display())]
    #[non_exhaustive]
    Open {
        /// The database's path.
        path: PathBuf,
        /// What went wrong.
        cause: String,
    },
    /// Another program is writing to the database.
    #[error("the database is in use by another program; try again when that has finished")]
    Busy,
    /// Stored data failed its checksum or makes no sense.
    #[error("the database is damaged: {0}")]
    Damaged(String),
    /// SQLite failed, as it does on a full disk.
    #[error("database: {0}")]
    Storage(Box<dyn std::error::Error + Send + Sync>),
    /// The system would start no more threads.
    #[error("cannot start threads: {0}")]
    Threads(String),
    /// A position or an option makes no sense.
    #[error("{0}")]
    Invalid(String),
    /// A filter's name or value makes no sense, or it needs another filter.
    #[error("{name} {value:?}: {cause}")]
    #[non_exhaustive]
    Filter {
        /// The filter, as [`Filter::with`](crate::Filter::with) names it.
        name: String,
        /// The value that it was given.
        value: String,
        /// What is wrong with that.
        cause: String,
    },
    /// A tag cannot be set or removed.
    #[error("{}: {cause}", value.as_ref().map_or(format!("cannot remove the tag {name:?}"), |value| format!("cannot set the tag {name:?} to {value:?}")))]
    #[non_exhaustive]
    Tag {
        /// The start of its name.
        name: String,
        /// The start of the value that it was to have, if any.
        value: Option<String>,
        /// Why not.
        cause: &'static str,
    },
    /// The format has no use for one of the [`WriteOptions`](crate::WriteOptions) that is set.
    #[error("{cause}")]
    #[non_exhaustive]
    UnusedOption {
        /// The name of its field.
        option: &'static str,
        /// Which formats have it.
        cause: &'static str,
    },
    /// A CQL query cannot be read, or is past a limit.
    #[error(transparent)]
    Cql(#[from] CqlError),
    /// A name fits several of a database's sources, where it must mean one.
    #[error("{asked:?} fits several sources; give one in full: {}", candidates.join(" | "))]
    #[non_exhaustive]
    AmbiguousSource {
        /// The name as it was given.
        asked: String,
        /// The full path or name of each.
        candidates: Vec<String>,
    },
    /// A move is unreadable, illegal or ambiguous.
    ///
    /// ```
    /// use tabiya::{Error, Position, Topic, Variant};
    ///
    /// let played = Position::start(Variant::Chess).after_moves("1. e4 e5 2. Ke3");
    /// assert!(matches!(played, Err(Error::Move { topic: Topic::IllegalMove, .. })));
    /// ```
    #[error("{message}")]
    #[non_exhaustive]
    Move {
        /// [`Topic::UnreadableMove`], [`Topic::IllegalMove`] or [`Topic::AmbiguousMove`].
        topic: Topic,
        /// The move and the cause.
        message: String,
    },
    /// A name fits several people, where one is needed.
    #[error("{name:?} fits {} players:\n  {}", candidates.len(), candidates[..candidates.len().min(20)].join("\n  "))]
    #[non_exhaustive]
    AmbiguousName {
        /// The name as it was given.
        name: String,
        /// Each person's name, games and years; those with most games first.
        candidates: Vec<String>,
    },
    /// Another program has changed what a [`Plan`](crate::Plan) depends on.
    #[error("nothing was changed: another program has changed {} meanwhile", game.map_or("the database".to_owned(), |id| format!("game {id}")))]
    #[non_exhaustive]
    Changed {
        /// The game that it was to replace, if that is the cause.
        game: Option<GameId>,
    },
    /// No game has this id.
    #[error("there is no game {0}")]
    NoSuchGame(GameId),
    /// More games are selected than the job can hold in memory.
    #[error("more than {limit} games are selected; choose an event or a period")]
    #[non_exhaustive]
    TooManyGames {
        /// The most that it takes.
        limit: usize,
    },
    /// A repertoire has no moves.
    #[error("the repertoire has no moves")]
    EmptyRepertoire,
    /// A repertoire has too many moves.
    #[error("the repertoire has more than the limit of {limit} moves")]
    #[non_exhaustive]
    RepertoireTooLarge {
        /// The most that it may have.
        limit: usize,
    },
    /// Games are too many or too long to be folded into one.
    #[error(transparent)]
    Merge(#[from] crate::game::MergeError),
    /// A chess engine could not be started, or misbehaved.
    #[error(transparent)]
    Engine(#[from] EngineError),
    /// The [`Observer`](crate::Observer) asked the job to stop.
    #[error("interrupted")]
    Cancelled,
}

impl Error {
    /// Whether the fault lies in what was asked, and not in a file or the machine.
    pub fn is_bad_request(&self) -> bool {
        matches!(
            self,
            Error::Invalid(_)
                | Error::AmbiguousName { .. }
                | Error::Filter { .. }
                | Error::Tag { .. }
                | Error::UnusedOption { .. }
                | Error::Cql(_)
                | Error::AmbiguousSource { .. }
                | Error::Move { .. }
                | Error::TooManyGames { .. }
                | Error::EmptyRepertoire
                | Error::RepertoireTooLarge { .. }
        )
    }

    pub(crate) fn filter(name: &str, value: &str, cause: impl Into<String>) -> Error {
        Error::Filter { name: name.to_owned(), value: value.to_owned(), cause: cause.into() }
    }

    /// A failure to read the input of this name.
    pub fn input(name: impl Into<String>, cause: io::Error) -> Error {
        Error::Input { name: name.into(), cause }
    }

    pub(crate) fn open(path: &Path, cause: impl ToString) -> Error {
        Error::Open { path: path.to_owned(), cause: cause.to_string() }
    }
}
