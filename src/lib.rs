//! A chess game database and analysis toolkit.
//!
//! [`Reader`] reads games from PGN and from old books, and [`Game::to_pgn`] writes them.
//! A [`Database`] imports them, indexes every position, and answers a [`Filter`].
//!
//! ```
//! use tabiya::{Database, Filter, ImportOptions, SearchOptions};
//!
//! # let folder = tempfile::tempdir().unwrap();
//! # let path = folder.path().join("games.db");
//! let mut database = Database::open_or_create(path)?;
//! database.import(["fixtures/classics.pgn"], &ImportOptions::default(), &())?;
//!
//! let open_game = Filter::default().with("moves", "1. e4 e5")?;
//! for stats in database.explore(&open_game)?.moves {
//!     println!("{}: {} games", stats.san, stats.games);
//! }
//!
//! let hits = database.search(&open_game.with("white", "Morphy")?, &SearchOptions::default())?;
//! let game = database.game(hits[0].id)?;
//! assert_eq!(game.ending(), Some(tabiya::Ending::Checkmate));
//! # Ok::<(), tabiya::Error>(())
//! ```
//!
//! Jobs use as many threads as rayon's current pool has. Turn off the default features to leave
//! out the command line and the web server.

#![forbid(unsafe_code)]
#![warn(missing_docs)]
// Much of the crate serves only the command.
#![cfg_attr(not(feature = "web"), allow(dead_code, unused_imports))]

mod analysis;
#[cfg(feature = "cli")]
mod cli;
mod curate;
mod diagram;
mod error;
mod export;
#[cfg(fuzzing)]
pub mod fuzzing;
mod game;
mod history;
mod import;
mod input;
mod notation;
mod openings;
mod pipeline;
mod query;
mod report;
mod rules;
mod store;
mod study;
#[cfg(test)]
mod testing;
#[cfg(feature = "web")]
mod web;

#[cfg(feature = "cli")]
#[doc(hidden)]
pub use cli::run_command_line;
pub use error::{Error, Result};
pub use export::{Format, WriteOptions};
pub use game::{Date, Game, GameId, Line, Note, Outcome, Tags};
pub use import::{ImportOptions, Imported};
pub use input::{Input, Reader, Record};
pub use notation::{Notation, ReadOptions};
pub use openings::Opening;
pub use query::{Exploration, Filter, Hit, MoveStats, SearchOptions, Sort, TopGame};
pub use report::{Diagnostic, Observer, Progress, Topic};
pub use rules::{Ending, Move, Position, Variant};
pub use store::{Database, Reject};
