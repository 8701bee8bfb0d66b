//! Spellings that are one person: finding them, and making them one name.

mod aliases;
mod apply;
#[cfg(feature = "cli")]
pub mod file;
mod propose;

use serde::Serialize;

pub(crate) use aliases::Aliases;
pub use apply::{Renamed, apply};
pub use propose::propose;

/// What a line of a names file asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    /// The spelling stands for the name.
    Merge,
    /// It may, but nothing is done.
    Doubt,
    /// It does not: such an alias is taken back.
    Apart,
}

/// A line of a names file.
#[derive(Clone, Debug, Serialize)]
pub struct Proposal {
    /// What is to be done.
    pub action: Action,
    /// The name as some games have it.
    pub spelling: String,
    /// The name that it stands for.
    pub name: String,
    /// Why, with the games, years and peak rating of each.
    pub evidence: String,
    /// Its line in the file that it was read from, or 0.
    #[serde(skip)]
    pub line: u64,
}

/// One error for all the faults of a names file, of which nothing is then applied.
fn faulty(file: &str, faults: &[String]) -> crate::Error {
    crate::Error::input(
        file,
        std::io::Error::other(format!("nothing was changed, because of:\n  {}", faults.join("\n  "))),
    )
}
