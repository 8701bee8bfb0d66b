//! Annotates games with a UCI engine and a reference database. docs/analysis.md is the manual.
//!
//! Each position becomes a [`EngineRequest`](crate::engine::request::EngineRequest), which any engine process answers from
//! a clean state. So an answer can be cached, and the number of processes changes nothing.

mod annotate;
mod cache;
mod evaluator;
mod job;
mod judge;
mod novelty;

pub use evaluator::{EngineOptions, Evaluator};
pub use job::{Analysed, Event, Job};
pub use judge::{Evaluation, Judgement, Performance, Review};
