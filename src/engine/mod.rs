//! One session with a UCI engine.

mod process;
pub(crate) mod request;
pub(crate) mod score;
pub(crate) mod search;
pub(crate) mod session;

pub use score::Score;
pub use search::Limit;
pub use session::Setting;
