//! A database as a source of games.

use std::io;
use std::ops::ControlFlow;
use std::path::Path;

use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::{Filter, Selection};
use crate::diagnostics::{Diagnostic, Progress, check_cancelled};
use crate::formats::read::{Batch, Entry, Feed, Records, Rejected, Source, SourceInfo};
use crate::notation::ReadOptions;
use crate::rules::ReplayLog;
use crate::store::{Database, GivenFingerprints, Id, Reject, Row, Rows};
use crate::{Error, Result};

const BATCH_GAMES: usize = 256;
/// About what the rows of as many ordinary games take.
const BATCH_BYTES: usize = 64 << 10;

/// Gives a source to a database, and to the files that lie beside one. Nothing but the store may open those: closing
/// a second handle would drop SQLite's locks.
pub(super) fn claim(info: &SourceInfo) -> Option<Box<dyn Source>> {
    let path = info.path.as_deref()?;
    let is_side_file =
        |suffix| info.name.strip_suffix(suffix).is_some_and(|main| Database::is_database(Path::new(main)));
    let is_side_file =
        info.in_folder && ["-wal", "-shm", "-journal", "-lock", "-undo", "-undo-journal"].into_iter().any(is_side_file);
    (is_side_file || Database::is_database(path))
        .then(|| Box::new(DatabaseFile { info: info.clone(), filter: Filter::default(), is_side_file }) as _)
}

/// A database among other sources, which is opened when its turn comes.
struct DatabaseFile {
    info: SourceInfo,
    filter: Filter,
    is_side_file: bool,
}

impl Source for DatabaseFile {
    fn info(&self) -> &SourceInfo {
        &self.info
    }

    fn restrict(&mut self, filter: &Filter) {
        self.filter = filter.clone();
    }

    fn read(self: Box<Self>, feed: &mut Feed) -> Result<Option<u64>> {
        let SourceInfo { name, path, size, in_folder, .. } = &self.info;
        let Some(path) = path.as_ref().filter(|_| !self.is_side_file) else { return Ok(None) };
        if *in_folder {
            let why = "a database in a folder may be a backup, so it is read only where it is named";
            return (feed.send)(Batch::skipping(name, why)).map(|()| None);
        }
        let mut read = || {
            let database = Database::open_read_only(path, feed.observer)?;
            let selection = Selection::new(&database, &self.filter, feed.observer)?;
            let (total, mut counted) = (selection.last_id().max(1), 0);
            let mut fingerprints = feed.importing.then(GivenFingerprints::default);
            selection.each_run(|ids| {
                send_rows(&database, ids, Some(name), fingerprints.as_mut(), feed, |id, feed| {
                    let bytes = (size.unwrap_or(0) as f64 * id as f64 / total as f64) as u64;
                    feed.bytes.add(bytes - std::mem::replace(&mut counted, bytes));
                })
            })?;
            if feed.importing { send_rejects(&database, feed) } else { Ok(()) }
        };
        read().map(|()| None).map_err(|error| blame(name, error))
    }
}

/// Unless the file is named, its fault would be taken for one of the database that is written.
fn blame(name: &str, error: Error) -> Error {
    match error {
        Error::Damaged(_) | Error::Busy | Error::Storage(_) => Error::input(name, io::Error::other(error.to_string())),
        Error::Open { cause, .. } => Error::input(name, io::Error::other(cause)),
        other => other,
    }
}

fn send_rejects(database: &Database, feed: &mut Feed) -> Result<()> {
    database.rejects().try_for_each(|reject| {
        let Reject { source, line, first_line, game, topic, reason, text, .. } = reject?;
        let fingerprint = xxh3_64_with_seed(text.as_bytes(), line);
        let diagnostic =
            Diagnostic { set_aside: true, line: Some(line), game, ..Diagnostic::about_file(topic, &source, reason) };
        (feed.send)(Batch::of_entry(
            &source,
            Entry::Rejected(Rejected { diagnostic, first_line, text }),
            Some(fingerprint),
        ))
    })
}

/// Sends games in the order of `ids`, and tells `sent` the last id of each batch. Faults are put down to `blamed`.
fn send_rows(
    database: &Database,
    mut ids: &[Id],
    blamed: Option<&str>,
    mut given: Option<&mut GivenFingerprints>,
    feed: &mut Feed,
    mut sent: impl FnMut(Id, &Feed),
) -> Result<()> {
    let name = blamed.map_or_else(|| database.path().display().to_string(), str::to_owned);
    while !ids.is_empty() {
        check_cancelled(feed.observer)?;
        let rows = database.rows_up_to(&ids[..ids.len().min(BATCH_GAMES)], BATCH_BYTES)?;
        let (done, rest) = ids.split_at(rows.iter().len());
        let fingerprint = |row| given.as_mut().map(|given| given.of(database, row));
        let fingerprints = rows.iter().filter_map(fingerprint).collect::<Result<_>>()?;
        let mut batch = Batch::new(&name, StoredRecords { rows, fingerprints, blamed: blamed.map(str::to_owned) });
        batch.has_ids = true;
        (feed.send)(batch)?;
        done.last().into_iter().for_each(|&id| sent(id, feed));
        ids = rest;
    }
    Ok(())
}

struct StoredRecords {
    rows: Rows,
    /// Only for an import.
    fingerprints: Vec<u64>,
    blamed: Option<String>,
}

impl Records for StoredRecords {
    fn len(&self) -> usize {
        self.rows.iter().len()
    }

    fn weight(&self) -> usize {
        self.rows.iter().map(Row::size).sum::<usize>() / BATCH_BYTES
    }

    fn number(&self, index: usize) -> u64 {
        self.rows.get(index).id()
    }

    fn fingerprint(&self, index: usize) -> Option<u64> {
        self.fingerprints.get(index).copied()
    }

    fn read(
        &mut self,
        index: usize,
        _: &ReadOptions,
        log: &mut ReplayLog,
        visit: &mut dyn FnMut(Entry, &mut ReplayLog),
    ) -> Result<()> {
        match (self.rows.get(index).game(), &self.blamed) {
            (Err(error), Some(name)) => Err(blame(name, error)),
            (game, _) => game.map(|game| visit(Entry::Game(game), log)),
        }
    }
}

/// Games of a database that is open.
pub(super) struct StoredGames<'a> {
    info: SourceInfo,
    which: Which<'a>,
}

pub(super) enum Which<'a> {
    /// All of a selection, in import order.
    Selected(&'a Selection<'a>),
    /// Some of a selection, in this order.
    Listed(&'a Selection<'a>, Vec<Id>),
    /// Each is read when its turn is near, and skipped if it has been deleted by then.
    Current(&'a Database, Vec<Id>),
}

impl<'a> StoredGames<'a> {
    pub(super) fn boxed(name: String, which: Which<'a>) -> Box<dyn Source + 'a> {
        Box::new(StoredGames { info: SourceInfo::named(name), which })
    }
}

impl Source for StoredGames<'_> {
    fn info(&self) -> &SourceInfo {
        &self.info
    }

    fn read(self: Box<Self>, feed: &mut Feed) -> Result<Option<u64>> {
        match self.which {
            Which::Selected(selection) => selection
                .each_run(|ids| send_rows(selection.database, ids, None, None, feed, |id, _| selection.report(id)))?,
            Which::Listed(selection, ids) => {
                let mut done = 0;
                for run in ids.chunks(BATCH_GAMES) {
                    send_rows(selection.database, run, None, None, feed, |_, _| {})?;
                    done += run.len() as u64;
                    selection.observer.progress(Progress::of_games(done, ids.len() as u64));
                }
            }
            Which::Current(database, ids) => ids.into_iter().try_for_each(|id| match database.game_at(id) {
                Err(Error::NoSuchGame(_)) => Ok(()),
                game => (feed.send)(Batch::of_stored_game(&self.info.name, game?, id)),
            })?,
        }
        Ok(None)
    }
}

impl Selection<'_> {
    /// Shows `visit` the selected ids in order, some at a time.
    pub(super) fn each_run(&self, mut visit: impl FnMut(&[Id]) -> Result<()>) -> Result<()> {
        self.each_segment(|segment, _, offsets| {
            visit(&offsets.iter().map(|&offset| segment.id_at(offset)).collect::<Vec<_>>()).map(ControlFlow::Continue)
        })
    }
}
