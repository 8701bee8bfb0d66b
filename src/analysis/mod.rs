//! Annotates games with a UCI engine and a reference database. docs/analysis.md is the manual.
//!
//! Each position becomes a [`Query`](crate::engine::Query), which any engine process answers from
//! a clean state. So an answer can be cached, and the number of processes changes nothing.

mod analyser;
mod annotate;
mod cache;
mod job;
mod judge;
mod novelty;

pub use analyser::{Analyser, AnalysisOptions, PositionAnalysis};
pub use job::{Analysed, Event, Job};
pub use judge::{Evaluation, Judgement, Performance, Review};
