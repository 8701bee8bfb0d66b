//! The tournaments among some games, and their tables.
//!
//! ```
//! use tabiya::query::Sources;
//! use tabiya::{Filter, Input, ReadOptions};
//!
//! let text = "[White \"Ames\"][Black \"Bell\"] 1. e4 1-0\n\n[White \"Bell\"][Black \"Ames\"] 1. d4 1/2-1/2";
//! let mut sources = Sources::open([Input::stream(text.as_bytes())], &ReadOptions::default())?;
//! let (tournaments, _) = sources.select(&Filter::default(), &())?.tournaments()?;
//! let winner = &tournaments[0].crosstable().players[0];
//! assert_eq!((&*winner.name, winner.points), ("Ames", 1.5));
//! # Ok::<(), tabiya::Error>(())
//! ```

mod entrants;
mod grid;
mod pairing;
mod standings;
#[cfg(test)]
mod tests;
mod tournament;

pub use grid::Grid;
pub use standings::{Crosstable, Meeting, Standing, TournamentKind};
pub use tournament::Tournament;
