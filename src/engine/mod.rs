//! One session with a UCI engine.
//!
//! ```no_run
//! use tabiya::engine::{Engine, EngineOptions, Limit, Query};
//! use tabiya::{Position, Variant};
//!
//! let mut engine = Engine::start(&EngineOptions::default(), Variant::Chess, &|| false)?;
//! let query = Query::new(&Position::start(Variant::Chess), &[])?;
//! let lines = engine.search(&query, Limit::depth(12), 3, &|| false, |so_far| println!("{}", so_far[0].score))?;
//! println!("{}", query.position().san(lines[0].moves[0]));
//! # Ok::<(), tabiya::Error>(())
//! ```

mod options;
mod process;
mod query;
mod search;
mod session;

pub use crate::error::EngineError;
pub(crate) use options::EngineInfo;
pub use options::{EngineOptions, Setting, SettingError};
pub use query::Query;
pub(crate) use query::{Task, check_position, final_score, tasks};
pub use search::{BestLine, Limit};
pub use session::Engine;
