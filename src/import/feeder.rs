//! The reading thread's part of an import: it skips what a source has supplied before, unparsed.

use foldhash::HashSet;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::ImportOptions;
use crate::Result;
use crate::diagnostics::{Diagnostic, Topic};
use crate::formats::read::{Batch, Closed, Hooks, Source, SourceInfo};
use crate::store::{Database, Id, SeenFingerprints, WholeFile};

/// What the reading thread tells the writer, between the batches.
pub(super) enum Notice {
    /// The games that follow come from this source.
    Open {
        identity: Option<String>,
        is_last: bool,
    },
    /// The games that some skipped texts became, with 0 where that is not known.
    Skipped(Vec<Id>),
    /// The open source has been read to its end.
    Close {
        whole: Option<WholeFile>,
        seen: Box<SeenFingerprints>,
        is_database: bool,
    },
    /// A file is as it was, and so many games need not be read.
    Unchanged(u64),
    Warn(Box<Diagnostic>),
}

pub(super) struct Feeder<'a> {
    database: &'a Database,
    options: &'a ImportOptions,
    sources_left: usize,
    /// The sources that have supplied games in this import, which may not be in the database yet.
    supplied: HashSet<String>,
    open: Option<OpenSource>,
}

struct OpenSource {
    info: SourceInfo,
    seen: SeenFingerprints,
    /// The fingerprints of its rejects. They are tried again, since other options or a newer reader may succeed.
    set_aside: HashSet<u64>,
    games: u64,
}

impl<'a> Feeder<'a> {
    pub(super) fn new(database: &'a Database, options: &'a ImportOptions, sources: usize) -> Feeder<'a> {
        Feeder { database, options, sources_left: sources, supplied: HashSet::default(), open: None }
    }

    /// The same bytes give other games under other options.
    fn with_options(&self, digest: u64) -> u64 {
        xxh3_64_with_seed(format!("{:?}", self.options.read).as_bytes(), digest)
    }
}

impl Hooks for Feeder<'_> {
    type Note = Notice;

    fn open(&mut self, source: &dyn Source, notices: &mut Vec<Notice>) -> Result<bool> {
        let info = source.info().clone();
        self.sources_left -= 1;
        if info.identity.as_ref().is_some_and(|identity| self.supplied.contains(identity)) {
            let message = "skipped: this import has read it already".to_owned();
            notices.push(Notice::Warn(Box::new(Diagnostic::about_file(Topic::File, &info.name, message))));
            return Ok(false);
        }
        let known = info.identity.as_deref().map(|identity| self.database.find_source(identity)).transpose()?.flatten();
        if let Some((_, Some(whole))) = known
            && info.size == Some(whole.size)
            && source.digest()?.map(|digest| self.with_options(digest)) == Some(whole.digest)
        {
            notices.push(Notice::Unchanged(whole.games));
            return Ok(false);
        }
        let id = known.map(|(id, _)| id);
        let rejects = id.map(|id| self.database.rejects_of(id)).transpose()?.unwrap_or_default();
        let seen = self.database.seen_fingerprints(id, self.options.memory / 10)?;
        notices.push(Notice::Open { identity: info.identity.clone(), is_last: self.sources_left == 0 });
        let set_aside = rejects.into_iter().map(|(_, fingerprint)| fingerprint).collect();
        self.open = Some(OpenSource { info, seen, set_aside, games: 0 });
        Ok(true)
    }

    fn batch(&mut self, batch: &mut Batch, notices: &mut Vec<Notice>) -> Result<()> {
        let (Some(open), mut skipped) = (&mut self.open, Vec::new()) else { return Ok(()) };
        batch.skip_known(|fingerprint| {
            open.games += 1;
            let game = open.seen.take(fingerprint)?.filter(|&game| game > 0 || !open.set_aside.contains(&fingerprint));
            skipped.extend(game);
            Ok(game.is_some())
        })?;
        notices.extend((!skipped.is_empty()).then_some(Notice::Skipped(skipped)));
        Ok(())
    }

    fn close(&mut self, closed: Closed, notices: &mut Vec<Notice>) -> Result<()> {
        // A file that was skipped in a folder is still to be read where it is named.
        let Some(OpenSource { info, seen, games: games @ 1.., .. }) = self.open.take() else { return Ok(()) };
        self.supplied.extend(info.identity);
        if let Closed::Whole(digest) = closed {
            let whole = info.size.zip(digest).map(|(size, digest)| WholeFile {
                size,
                digest: self.with_options(digest),
                games,
            });
            let is_database = digest.is_none() && info.path.is_some_and(Database::is_database);
            notices.push(Notice::Close { whole, seen: Box::new(seen), is_database });
        }
        Ok(())
    }
}
