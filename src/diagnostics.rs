//! How a job tells its caller about progress and about trouble with single games.

use std::fmt;

use serde::{Deserialize, Serialize};

/// What a [`Diagnostic`] is about.
// The names are file format, since each reject keeps its topic.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Topic {
    /// Text that is no move in any notation we read.
    UnreadableMove,
    /// A move that the position does not allow.
    IllegalMove,
    /// A move with more than one reading.
    AmbiguousMove,
    /// A comment or variation that never closes.
    Unclosed,
    /// A game that stops short.
    Truncated,
    /// A game past one of the size limits.
    Limit,
    /// A game under rules that we do not know.
    Variant,
    /// The starting position.
    Position,
    /// Text or bytes that belong to no game, or to no move.
    StrayText,
    /// Text that was not UTF-8.
    Encoding,
    /// A malformed tag pair.
    Tag,
    /// A date that was rewritten or could not be read.
    Date,
    /// A result that was rewritten or is contradicted.
    Result,
    /// Moves in another notation than SAN, or with a wrong mark or number.
    Spelling,
    /// A variation that cannot be played, kept as a comment.
    Variation,
    /// A misprint that was repaired.
    Repair,
    /// A move for which another reading survives.
    Doubt,
    /// Moves in a book that make no game.
    Fragment,
    /// A file or a member of an archive that was skipped.
    File,
    /// What a ChessBase or Scid database holds besides games, or PGN has no place for.
    LeftOut,
    /// A stored game or record that failed its checksum.
    Damage,
    /// A chess engine's failure on one game.
    Engine,
}

impl Topic {
    /// What to call several of these.
    pub fn plural(self) -> &'static str {
        match self {
            Topic::UnreadableMove => "unreadable moves",
            Topic::IllegalMove => "illegal moves",
            Topic::AmbiguousMove => "ambiguous moves",
            Topic::Unclosed => "unclosed comments or variations",
            Topic::Truncated => "games that stop short",
            Topic::Limit => "games past a limit",
            Topic::Variant => "unsupported variants",
            Topic::Position => "faulty starting positions",
            Topic::StrayText => "pieces of stray text",
            Topic::Encoding => "games in other encodings",
            Topic::Tag => "malformed tags",
            Topic::Date => "irregular dates",
            Topic::Result => "irregular results",
            Topic::Spelling => "games with irregular moves",
            Topic::Variation => "unplayable variations",
            Topic::Repair => "repaired misprints",
            Topic::Doubt => "doubtful moves",
            Topic::Fragment => "skipped fragments",
            Topic::File => "files skipped",
            Topic::LeftOut => "databases with something left out",
            Topic::Damage => "damaged records",
            Topic::Engine => "engine failures",
        }
    }
}

/// A game that was set aside, or a warning about one that was not.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Diagnostic {
    /// Whether the game was set aside.
    pub set_aside: bool,
    /// What it is about.
    pub topic: Topic,
    /// The file's name.
    pub source: String,
    /// The line in that file, from 1, where a line is meant.
    pub line: Option<u64>,
    /// Words that tell a reader which game is meant: its number in the file, and its players.
    pub game: Option<String>,
    /// The move and the cause.
    pub message: String,
}

impl Diagnostic {
    /// If this warns of text that was skipped or became a comment, the message for refusing an edit that has that text.
    pub fn as_refusal(&self) -> Option<String> {
        let is_loss = self.set_aside || matches!(self.topic, Topic::Variation | Topic::StrayText);
        is_loss.then(|| self.to_string().replace("variation kept as a comment", "in a variation"))
    }

    /// A warning that is about no line or game.
    pub(crate) fn about_file(topic: Topic, source: impl ToString, message: String) -> Diagnostic {
        Diagnostic { set_aside: false, topic, source: source.to_string(), line: None, game: None, message }
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.source)?;
        if let Some(line) = self.line {
            write!(f, ":{line}")?;
        }
        if let Some(game) = &self.game {
            write!(f, ": {game}")?;
        }
        write!(f, ": {}", self.message)
    }
}

/// How far a job has come.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// Games dealt with so far.
    pub games: u64,
    /// Games in all, where that is known.
    pub total_games: Option<u64>,
    /// Bytes of input read so far, before any unpacking.
    pub bytes: u64,
    /// Bytes of input in all, where that is known.
    pub total_bytes: Option<u64>,
}

impl Progress {
    pub(crate) fn of_games(games: u64, total: u64) -> Progress {
        Progress { games, total_games: Some(total), ..Progress::default() }
    }
}

/// Watches a job, which may call it from any of its threads. `&()` watches nothing.
pub trait Observer: Sync {
    /// Called now and then during a long job.
    fn progress(&self, _progress: Progress) {}

    /// Called for each warning and each game set aside. Those with a [`line`](Diagnostic::line) come
    /// in the order of their games. One about a whole file may come ahead of earlier files' games.
    fn diagnostic(&self, _diagnostic: &Diagnostic) {}

    /// Asked now and then. `true` ends the job with [`Error::Cancelled`](crate::Error::Cancelled).
    fn cancelled(&self) -> bool {
        false
    }
}

impl Observer for () {}

/// [`Error::Cancelled`](crate::Error::Cancelled) if the observer asks the job to stop.
pub fn check_cancelled(observer: &dyn Observer) -> crate::Result<()> {
    if observer.cancelled() { Err(crate::Error::Cancelled) } else { Ok(()) }
}
