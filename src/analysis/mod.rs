//! Annotates games with a UCI engine and a reference database. docs/analysis.md is the manual.
//!
//! Each position becomes a [`Question`](question::Question), which any engine process answers from
//! a clean state. So an answer can be cached, and the number of processes changes nothing.

mod annotate;
mod cache;
mod engine;
mod evaluator;
mod feed;
mod job;
mod judge;
mod novelty;
mod process;
mod question;
mod score;
mod search;

pub(crate) use engine::Setting;
pub(crate) use evaluator::{EngineOptions, Evaluator};
pub(crate) use feed::Feed;
pub(crate) use job::{Analysed, Event, Job};
pub(crate) use judge::{Evaluation, Judgement, Performance, Review};
pub(crate) use score::Score;
pub(crate) use search::Limit;
