//! The real binary, run in scratch folders. One test program, because each takes long to link.

#![cfg(feature = "cli")]

mod common;
mod descriptive;
