//! One session with a UCI engine.

mod process;
pub(crate) mod request;
pub(crate) mod search;
pub(crate) mod session;

pub use search::{BestLine, Limit};
pub use session::Setting;
