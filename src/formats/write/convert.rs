//! Rewrites games straight from other files.

use std::io::Write;

use serde::Serialize;

use super::{Encoded, Sink, WriteOptions};
use crate::diagnostics::{Observer, Progress};
use crate::formats::read::{ByteCount, Entry, Source, each_source};
use crate::notation::ReadOptions;
use crate::{Result, pipeline};

/// What a conversion did.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Converted {
    pub written: u64,
    pub rejected: u64,
    pub warnings: u64,
}

/// Reads sources and writes their games, with no database.
pub fn convert(
    sources: Vec<Source>,
    read: &ReadOptions,
    options: &WriteOptions,
    out: &mut (dyn Write + Send),
    observer: &dyn Observer,
) -> Result<Converted> {
    let (tally, total_bytes) = (ByteCount::default(), sources.iter().map(|source| source.size).sum());
    let (mut sink, mut counts) = (Sink::new(out, options)?, Converted::default());
    pipeline::ordered(
        pipeline::default_depth(),
        |send| each_source(sources, observer, |source| source.read(read, &tally, observer, send).map(drop)),
        |batch| {
            let (mut encoded, mut diagnostics) = (Encoded::default(), Vec::new());
            batch.read(read, |entry| match entry {
                Entry::Game(game) => encoded.add(None, &game, options),
                Entry::Rejected(rejected) => diagnostics.push(rejected.diagnostic),
                Entry::Warning(warning) => diagnostics.push(warning),
            });
            (encoded, diagnostics)
        },
        |(encoded, diagnostics)| {
            for diagnostic in &diagnostics {
                *(if diagnostic.set_aside { &mut counts.rejected } else { &mut counts.warnings }) += 1;
                observer.diagnostic(diagnostic);
            }
            sink.take(encoded)?;
            observer.progress(Progress {
                games: sink.games + counts.rejected,
                total_games: None,
                bytes: tally.bytes(),
                total_bytes,
            });
            Ok(())
        },
    )?;
    Ok(Converted { written: sink.finish(observer)?, ..counts })
}
