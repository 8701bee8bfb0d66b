//! A chess game database and analysis toolkit.

#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod error;
mod game;
mod input;
mod notation;
mod pipeline;
mod report;
mod rules;

pub use error::{Error, Result};
pub use game::{Date, Game, Line, Note, Outcome, Tags};
pub use input::{Input, Reader, Record};
pub use notation::{Notation, ReadOptions};
pub use report::{Diagnostic, Observer, Progress, Topic};
pub use rules::{Ending, Move, Position, Variant};
