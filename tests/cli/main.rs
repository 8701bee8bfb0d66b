//! The real binary, run in scratch folders. One test program, because each takes long to link.

#![cfg(feature = "cli")]

mod analyse;
mod common;
mod cql;
mod curate;
mod descriptive;
mod edit;
mod format;
mod history;
mod import;
mod kill;
mod layers;
mod manual;
mod native;
mod peer;
mod people;
mod query;
mod repertoire;
mod reports;
mod serve;
mod show;
mod writing;
