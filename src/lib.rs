//! A chess game database and analysis toolkit.
//!
//! [`Reader`] reads games from PGN and from old books, and [`Game::to_pgn`] writes them.
//! A [`Database`] imports them, indexes every position, and answers a [`Filter`].
//!
//! ```
//! use tabiya::{Database, Filter, ImportOptions, SearchOptions};
//!
//! # let folder = tempfile::tempdir().unwrap();
//! # let [path, pgn] = ["games.db", "games.pgn"].map(|name| folder.path().join(name));
//! # std::fs::write(&pgn, "[White \"Greco\"]\n\n1. e4 e5 2. Bc4 Bc5 3. Qh5 Nc6 4. Qxf7# 1-0").unwrap();
//! let mut database = Database::open_or_create(path)?;
//! database.import([pgn], &ImportOptions::default(), &())?;
//!
//! let open_game = Filter::default().with("moves", "1. e4 e5")?;
//! for stats in database.explore(&open_game)?.moves {
//!     println!("{}: {} games", stats.san, stats.games);
//! }
//!
//! let hits = database.search(&open_game.with("white", "Greco")?, &SearchOptions::default())?;
//! let game = database.game(hits[0].id)?;
//! assert_eq!(game.ending(), Some(tabiya::Ending::Checkmate));
//! # Ok::<(), tabiya::Error>(())
//! ```
//!
//! `&()` is an [`Observer`] that hears nothing. `examples/library.rs` is a whole program, with one
//! that prints warnings.
//!
//! # Options
//!
//! A struct of options may gain fields, so start from its default and set those that you need:
//!
//! ```
//! let mut options = tabiya::SearchOptions::default();
//! options.sort = tabiya::Sort::Date;
//! options.limit = Some(10);
//! ```
//!
//! # Threads
//!
//! A job has as many workers as the rayon pool that it is called from: one for each core, unless
//! you set up the global pool or call it inside `ThreadPool::install`. It may start them for
//! itself, with a thread or two more to read the input. Their number never changes a result.
//!
//! # Features
//!
//! `cli`, `web` and `parquet` are on by default. A library needs neither of the first two.
//!
//! # Stability
//!
//! These are no part of the API, and may change in any release:
//!
//! - items that this documentation hides;
//! - the text of messages and of `Debug`: match on [`Error`] and [`Topic`];
//! - the type that [`Error::Storage`] holds;
//! - the order in which [`Move`]s and [`Topic`]s sort.
//!
//! `Serialize` gives the command's JSON, less the `text` that `--to` adds beside a move. It may
//! gain fields.

#![forbid(unsafe_code)]
#![warn(missing_docs)]

pub mod analysis;
mod change;
mod cold_sort;
mod condition;
pub mod curate;
mod diagnostics;
pub mod diagram;
mod dimension;
pub mod engine;
mod error;
pub mod formats;
#[cfg(fuzzing)]
#[doc(hidden)]
pub mod fuzzing;
pub mod game;
pub mod historical;
mod import;
pub mod names;
pub mod notation;
mod openings;
mod pipeline;
pub mod query;
pub mod rules;
pub mod stats;
mod store;
#[cfg(test)]
mod testing;

pub use change::{Applied, WriteLock};
pub use condition::cql;
pub use diagnostics::{Diagnostic, Observer, Progress, Topic, check_cancelled};
pub use dimension::{Dimension, Group, UnknownDimension};
pub use error::{Error, Result};
pub use formats::read::Input;
pub use formats::write::{Format, WriteOptions};
pub use game::{Date, Game, GameId, Line, Note, Outcome, Tags};
pub use import::{ImportOptions, Imported};
pub use notation::{Notation, ReadOptions};
pub use openings::Opening;
pub use query::{
    Exploration, Figures, Filter, Hit, MoveStats, Reader, Record, ReferenceDatabase, SearchOptions, Sort, TopGame,
};

pub use rules::{Ending, Move, Position, Variant};
pub use store::{
    Alias, ChangeId, ChangeRecord, Checked, Database, Info, Plan, Reject, Revision, SourceInfo, TOP_GAMES,
};
