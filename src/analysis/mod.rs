//! Annotates games and finds puzzles with a UCI engine. docs/analysis.md is the manual.
//!
//! Each position becomes a [`Query`](crate::engine::Query), which any engine process answers from
//! a clean state. So an answer can be cached, and the number of processes changes nothing.
//!
//! ```no_run
//! use tabiya::analysis::{Analyser, AnalysisOptions, Event};
//! use tabiya::query::Sources;
//! use tabiya::{Filter, Notation, ReadOptions};
//!
//! let (mut sources, filter) = (Sources::open(["games.pgn"], &ReadOptions::default())?, Filter::default());
//! let analyser = Analyser::new(AnalysisOptions::default(), None, &())?;
//! let report = analyser.annotate(sources.select(&filter, &())?, None, |event| {
//!     if let Event::Done(analysed) = event {
//!         print!("{}", analysed.game.to_pgn(Notation::San));
//!     }
//!     Ok(())
//! })?;
//! report.read.check()?;
//! # Ok::<(), tabiya::Error>(())
//! ```

mod analyser;
mod annotate;
mod cache;
mod games;
mod job;
mod judge;
mod novelty;
mod puzzle_formats;
mod puzzles;
mod unsaved;

pub use analyser::{Analyser, AnalysisOptions, PositionAnalysis};
pub use games::Analysed;
pub use job::{Event, Report};
pub use judge::{Evaluation, Judgement, Performance, Review};
pub use novelty::Novelty;
pub use puzzle_formats::handout;
pub use puzzles::{Puzzle, PuzzleSet};
pub use unsaved::Unsaved;
