//! From paths and stdin to games: unpacking, decoding, and cutting at game boundaries.
//!
//! One thread turns each [`Source`] into [`Batch`]es of uninterpreted game texts. Any thread can
//! then read a batch.

mod batch;
mod batcher;
mod container;
mod decode;
mod reader;
mod single;
mod source;
mod splitter;
#[cfg(test)]
mod tests;

pub(crate) use batch::{Batch, Entry, Rejected};
pub use container::is_database;
pub(crate) use decode::given as given_encoding;
pub use reader::{Reader, Record};
pub use source::Input;
pub use source::{ByteCount, Source, each_source, expand, identity_of};
