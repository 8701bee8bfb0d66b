//! Batches of games as their source holds them, which any thread can decode.

use crate::Result;
use crate::condition::{Condition, Origin};
use crate::diagnostics::{Diagnostic, Topic};
use crate::game::Game;
use crate::notation::ReadOptions;
use crate::notation::pgn::Header;
use crate::rules::ReplayLog;

/// A game that was set aside.
pub(crate) struct Rejected {
    pub diagnostic: Diagnostic,
    /// The line where its text starts, or 0 for a record of a binary file.
    pub first_line: u64,
    pub text: String,
}

/// What a record turns out to hold. A game's warnings come before it.
pub(crate) enum Entry {
    Game(Game),
    Rejected(Rejected),
    Warning(Diagnostic),
}

/// Consecutive records of one source, not yet decoded. A record is a game, sound or not, or a warning about no game.
pub(crate) trait Records: Send {
    /// At most 4,096.
    fn len(&self) -> usize;

    /// How many ordinary batches it is as large as. An ordinary one has about 400 games, or 256 KiB of text.
    fn weight(&self) -> usize;

    /// A game's number in its file, from 1, or its id in its database.
    fn number(&self, index: usize) -> u64;

    /// A hash by which an import knows the game again, and so file format. `None` for a warning.
    fn fingerprint(&self, index: usize) -> Option<u64>;

    /// The tags of a game, if they are much quicker to read than its moves.
    fn header(&mut self, _index: usize) -> Option<Header> {
        None
    }

    /// The length of the game with this header, if it is much quicker to count than to read.
    fn plies(&self, _index: usize, _header: &Header) -> Option<u32> {
        None
    }

    /// Decodes a record, at most once and in rising order. `log` is empty, and may be given the game's mainline.
    ///
    /// A game that cannot be read is an [`Entry::Rejected`]. An error loses the whole batch.
    fn read(
        &mut self,
        index: usize,
        options: &ReadOptions,
        log: &mut ReplayLog,
        visit: &mut dyn FnMut(Entry, &mut ReplayLog),
    ) -> Result<()>;
}

/// Records on their way from the reading thread to a worker.
pub(crate) struct Batch {
    /// The name of their file in messages.
    pub source: String,
    /// Whether they are from a database, which gives them ids and has already applied the filter.
    pub has_ids: bool,
    records: Box<dyn Records>,
    /// For each record, its fingerprint and whether it is skipped. Empty until [`Batch::skip_known`].
    marks: Vec<(u64, bool)>,
}

/// What comes with an [`Entry`].
pub(crate) struct Details<'a> {
    /// See [`Records::number`].
    pub number: u64,
    /// 0 unless [`Batch::skip_known`] was called.
    pub fingerprint: u64,
    /// Empty, or that of the game's mainline.
    pub log: &'a mut ReplayLog,
}

impl Batch {
    pub(crate) fn new(source: &str, records: impl Records + 'static) -> Batch {
        Batch { source: source.to_owned(), has_ids: false, records: Box::new(records), marks: Vec::new() }
    }

    /// A batch of one entry that needs no decoding.
    pub(crate) fn of_entry(source: &str, entry: Entry, fingerprint: Option<u64>) -> Batch {
        Batch::new(source, Decoded { entry: Some(entry), number: 0, fingerprint })
    }

    /// A batch of one game of a database.
    pub(crate) fn of_stored_game(source: &str, game: Game, id: u64) -> Batch {
        let records = Decoded { entry: Some(Entry::Game(game)), number: id, fingerprint: None };
        Batch { has_ids: true, ..Batch::new(source, records) }
    }

    /// A batch that only says that a file was skipped.
    pub(crate) fn skipping(source: &str, why: &str) -> Batch {
        let warning = Diagnostic::about_file(Topic::File, source, format!("skipped: {why}"));
        Batch::of_entry(source, Entry::Warning(warning), None)
    }

    /// At least the number of games to be read.
    pub(crate) fn len(&self) -> usize {
        self.records.len()
    }

    pub(crate) fn weight(&self) -> usize {
        self.records.weight()
    }

    /// Shows `known` each game's fingerprint in order, and skips the game if it says so.
    pub(crate) fn skip_known(&mut self, mut known: impl FnMut(u64) -> Result<bool>) -> Result<()> {
        self.marks = Vec::with_capacity(self.len());
        for index in 0..self.len() {
            let fingerprint = self.records.fingerprint(index);
            self.marks.push((fingerprint.unwrap_or(0), fingerprint.map_or(Ok(false), &mut known)?));
        }
        Ok(())
    }

    /// Shows `take` each header that is quick to read, with a way to count the game's plies. A game that it takes
    /// is skipped.
    pub(crate) fn skim(&mut self, mut take: impl FnMut(&Header, &dyn Fn() -> Option<u32>, Origin) -> bool) {
        self.marks = vec![(0, false); self.len()];
        for (index, (_, skipped)) in self.marks.iter_mut().enumerate() {
            let origin = Origin { source: &self.source, number: self.records.number(index) };
            let header = self.records.header(index);
            *skipped = header.is_some_and(|header| take(&header, &|| self.records.plies(index, &header), origin));
        }
    }

    /// Decodes the records that are not skipped.
    pub(crate) fn read(mut self, options: &ReadOptions, mut visit: impl FnMut(Entry, Details)) -> Result<()> {
        let log = &mut ReplayLog::default();
        for index in 0..self.len() {
            let (fingerprint, skipped) = self.marks.get(index).copied().unwrap_or_default();
            if !skipped {
                let number = self.records.number(index);
                log.clear();
                let visit = &mut |entry, log: &mut _| visit(entry, Details { number, fingerprint, log });
                self.records.read(index, options, log, visit)?;
            }
        }
        Ok(())
    }

    /// As [`Batch::read`], but leaves out the games that fail a condition, and their warnings. Where the tags tell, the
    /// moves are not read. A game that cannot be read is reported unless its tags rule it out.
    pub(crate) fn select(
        mut self,
        options: &ReadOptions,
        condition: &Condition,
        mut visit: impl FnMut(Entry, u64),
    ) -> Result<()> {
        let (log, mut entries, by_tags) = (&mut ReplayLog::default(), Vec::new(), condition.can_exclude_by_tags());
        for index in (0..self.len()).filter(|&index| !self.marks.get(index).is_some_and(|&(_, skipped)| skipped)) {
            let origin = Origin { source: &self.source, number: self.records.number(index) };
            if by_tags && self.records.header(index).is_some_and(|header| condition.excludes(&header, origin)) {
                continue;
            }
            log.clear();
            self.records.read(index, options, log, &mut |entry, _| entries.push(entry))?;
            let game = entries.iter().find_map(|entry| if let Entry::Game(game) = entry { Some(game) } else { None });
            if !game.map_or(Ok(true), |game| condition.holds(game, origin))? {
                entries.clear();
            }
            entries.drain(..).for_each(|entry| visit(entry, origin.number));
        }
        Ok(())
    }
}

struct Decoded {
    entry: Option<Entry>,
    number: u64,
    fingerprint: Option<u64>,
}

impl Records for Decoded {
    fn len(&self) -> usize {
        1
    }

    fn weight(&self) -> usize {
        match &self.entry {
            Some(Entry::Rejected(rejected)) => rejected.text.len() / super::batcher::BATCH_BYTES,
            _ => 1,
        }
    }

    fn number(&self, _: usize) -> u64 {
        self.number
    }

    fn fingerprint(&self, _: usize) -> Option<u64> {
        self.fingerprint
    }

    fn read(
        &mut self,
        _: usize,
        _: &ReadOptions,
        log: &mut ReplayLog,
        visit: &mut dyn FnMut(Entry, &mut ReplayLog),
    ) -> Result<()> {
        self.entry.take().into_iter().for_each(|entry| visit(entry, log));
        Ok(())
    }
}
