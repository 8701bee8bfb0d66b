//! Another tabiya database as a source.

use std::io;
use std::path::Path;

use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::{Step, Unread};
use crate::diagnostics::{Diagnostic, Observer, check_cancelled};
use crate::formats::read::Rejected;
use crate::query::{Filter, Selection};
use crate::store::{Database, Reject};
use crate::{Error, Result};

const BATCH_GAMES: usize = 256;
/// About what the rows of as many ordinary games take.
const BATCH_BYTES: usize = 64 << 10;

/// Sends the games and then the rejects whose fingerprints are not `known`, and returns how many
/// there are in all. `progress` is told what part of the games each batch was.
pub(super) fn feed(
    path: &Path,
    mut known: impl FnMut(u64) -> Result<bool>,
    progress: impl Fn(f64),
    observer: &dyn Observer,
    send: &mut dyn FnMut(Step<Unread>) -> Result<()>,
) -> Result<u64> {
    // Unless the file is named, its fault would be taken for one of the database that is written.
    let blame = |error| match error {
        Error::Damaged(_) | Error::Busy | Error::Storage(_) => {
            Error::input(path.display().to_string(), io::Error::other(error.to_string()))
        }
        other => other,
    };
    let source = Database::open(path).map_err(blame)?;
    let _snapshot = source.snapshot().map_err(blame)?;
    let ids = Selection::new(&source, &Filter::default(), &()).and_then(|all| all.ids()).map_err(blame)?;
    for batch in ids.chunks(BATCH_GAMES) {
        check_cancelled(observer)?;
        let rows = source.rows(batch).map_err(blame)?;
        let mut rows = rows.iter();
        while rows.len() > 0 {
            let (mut games, mut fingerprints, mut skipped, mut bytes) = (Vec::new(), Vec::new(), 0, 0);
            while bytes < BATCH_BYTES
                && let Some(row) = rows.next()
            {
                if known(row.fingerprint())? {
                    skipped += 1;
                } else {
                    games.push(row.game().map_err(blame)?);
                    fingerprints.push(row.fingerprint());
                    bytes += row.size();
                }
            }
            send(Step::Games { games: Unread::Stored(games, bytes / BATCH_BYTES), fingerprints, skipped })?;
        }
        progress(batch.len() as f64 / ids.len() as f64);
    }
    let mut count = ids.len() as u64;
    for reject in source.rejects() {
        let Reject { source, line, first_line, game, topic, reason, text } = reject.map_err(blame)?;
        count += 1;
        let fingerprint = xxh3_64_with_seed(text.as_bytes(), line);
        if known(fingerprint)? {
            send(Step::Games { games: Unread::Stored(Vec::new(), 0), fingerprints: Vec::new(), skipped: 1 })?;
        } else {
            let diagnostic = Diagnostic { set_aside: true, topic, source, line: Some(line), game, message: reason };
            send(Step::Reject(Box::new(Rejected { diagnostic, first_line, text }), fingerprint))?;
        }
    }
    Ok(count)
}
