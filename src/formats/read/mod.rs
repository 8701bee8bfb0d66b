//! From paths and streams to games.
//!
//! The `Driver` turns each `Source` into `Batch`es of undecoded `Records` on one thread, and has them decoded on
//! all the others. For text, that first thread unpacks and cuts at game boundaries.

mod archive;
mod batch;
mod batcher;
mod container;
mod decode;
mod driver;
mod input;
mod kind;
mod records;
mod single;
mod source;
mod splitter;
#[cfg(test)]
mod tests;
mod text;
mod window;
mod zip_archive;

pub use super::binary::is_native_file;
pub use decode::decode;
pub(crate) use decode::{WESTERN, given as given_encoding};
pub(crate) use driver::{Closed, Driver, Faults, Hooks, Step};
pub use input::Input;
pub(crate) use input::expand;
pub(crate) use records::{Batch, Entry, Records, Rejected};
pub(crate) use source::{ByteCount, Feed, Source, SourceInfo, identity_of};
