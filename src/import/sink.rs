//! The writing thread's part of an import: it decides what becomes of each parsed game, and stores it.

use foldhash::HashMap;

use super::duplicates::{Duplicates, Placed};
use super::feeder::Notice;
use super::overlap::Overlap;
use super::{ImportOptions, Imported, Parsed, corrections};
use crate::Result;
use crate::diagnostics::{Diagnostic, Observer};
use crate::formats::read::{Entry, Rejected};
use crate::store::{SourceId, Supply, Writer};

pub(super) struct Sink<'a> {
    pub writer: Writer<'a>,
    pub counts: Imported,
    observer: &'a dyn Observer,
    duplicates: Option<Duplicates>,
    overlap: Overlap,
    source: OpenSource,
}

#[derive(Default)]
struct OpenSource {
    identity: Option<String>,
    is_last: bool,
    /// Looked up or added when it first supplies something.
    id: Option<SourceId>,
    has_other_sources: bool,
    /// The ids of its rejects by fingerprint, until they are met again.
    rejects: HashMap<u64, Vec<u64>>,
    /// Whether some of its games are not in the database, which each import must then say.
    is_incomplete: bool,
}

impl<'a> Sink<'a> {
    pub(super) fn new(writer: Writer<'a>, options: &ImportOptions, observer: &'a dyn Observer) -> Result<Sink<'a>> {
        Ok(Sink {
            duplicates: options.skip_duplicates.then(|| Duplicates::new(writer.database())).transpose()?,
            writer,
            counts: Imported::default(),
            observer,
            overlap: Overlap::new(options.memory / 8),
            source: OpenSource::default(),
        })
    }

    fn source_id(&mut self) -> Result<SourceId> {
        if let Some(id) = self.source.id {
            return Ok(id);
        }
        let id = self.writer.source(self.source.identity.as_deref())?;
        self.source.has_other_sources = self.writer.has_other_supplies(id)?;
        for (reject, fingerprint) in self.writer.database().rejects_of(id)? {
            self.source.rejects.entry(fingerprint).or_default().push(reject);
        }
        Ok(*self.source.id.insert(id))
    }

    pub(super) fn take_notice(&mut self, notice: Notice) -> Result<()> {
        match notice {
            Notice::Open { identity, is_last } => {
                self.source = OpenSource { identity, is_last, ..OpenSource::default() }
            }
            Notice::Unchanged(games) => self.counts.skipped += games,
            Notice::Warn(warning) => self.warn(&warning),
            Notice::Skipped(games) => {
                self.counts.skipped += games.len() as u64;
                for game in games.into_iter().filter(|&game| game > 0) {
                    if self.writer.database().present_id(game)?.is_none() {
                        self.counts.deleted_earlier += 1;
                        self.source.is_incomplete = true;
                    }
                }
            }
            Notice::Close { whole, seen, is_database } => {
                let source = self.source_id()?;
                self.drop_rejects_now_read()?;
                let corrected = corrections::replace_earlier_versions(&mut self.writer, source, &seen, is_database)?;
                self.counts.imported = self.counts.imported.saturating_sub(corrected.replaced);
                self.counts.skipped = self.counts.skipped.saturating_sub(corrected.reverted);
                self.counts.updated += corrected.replaced + corrected.reverted;
                self.writer.finish_source(source, whole.filter(|_| !self.source.is_incomplete))?;
            }
        }
        Ok(())
    }

    pub(super) fn take_batch(&mut self, batch: Parsed) -> Result<()> {
        let Parsed { mut prepared, mut games, fingerprints, fixed_rejects, others } = batch;
        let mut known = vec![None; fingerprints.len()];
        if !fingerprints.is_empty() {
            let source = self.source_id()?;
            if self.source.has_other_sources {
                known = self.overlap.find(&mut self.writer, source, &fingerprints)?;
            }
            let is_new: Vec<_> = known.iter().map(Option::is_none).collect();
            prepared.retain(&is_new);
            let mut places = is_new.iter();
            games.retain(|_| places.next() == Some(&true));
            let mut placed: Box<dyn Iterator<Item = Placed>> = match &mut self.duplicates {
                Some(duplicates) => {
                    Box::new(duplicates.add(&mut self.writer, source, games, prepared, self.observer)?.into_iter())
                }
                None => Box::new((self.writer.add_games(source, prepared)?..).map(Placed::New)),
            };
            for (&fingerprint, known) in fingerprints.iter().zip(&known) {
                let place = known.map(Placed::SameText).or_else(|| placed.next());
                place.map_or(Ok(()), |place| self.note_game(source, fingerprint, place))?;
            }
            fixed_rejects.into_iter().try_for_each(|reject| self.writer.remove_reject(reject))?;
        }
        for (next_game, fingerprint, entry) in others {
            match entry {
                Entry::Rejected(rejected) => self.set_aside(fingerprint, rejected)?,
                // The warnings about a text were given when it first came.
                Entry::Warning(warning) if warning.game.is_some() && matches!(known.get(next_game), Some(Some(_))) => {}
                Entry::Warning(warning) => self.warn(&warning),
                Entry::Game(_) => {}
            }
        }
        Ok(())
    }

    fn note_game(&mut self, source: SourceId, fingerprint: u64, place: Placed) -> Result<()> {
        let (Placed::New(game) | Placed::SameText(game) | Placed::Duplicate { of: game, .. }) = place;
        match place {
            Placed::New(_) => self.counts.imported += 1,
            _ => self.writer.share_game(game, source).map(|()| self.counts.skipped += 1)?,
        }
        if let Placed::Duplicate { merged, .. } = place {
            self.counts.duplicates += 1;
            self.counts.merged += u64::from(merged);
        }
        if !self.source.is_last && !matches!(place, Placed::SameText(_)) {
            self.overlap.add(source, Supply { fingerprint, game })?;
        }
        if let Some(reject) = self.source.rejects.get_mut(&fingerprint).and_then(Vec::pop) {
            self.writer.remove_reject(reject)?;
        }
        self.writer.add_supply(source, Supply { fingerprint, game })
    }

    fn set_aside(&mut self, fingerprint: u64, Rejected { diagnostic, first_line, text }: Rejected) -> Result<()> {
        let source = self.source_id()?;
        self.source.is_incomplete = true;
        if self.source.rejects.get_mut(&fingerprint).and_then(Vec::pop).is_some() {
            self.counts.skipped += 1;
            self.counts.set_aside_earlier += 1;
            return Ok(());
        }
        self.counts.rejected += 1;
        self.observer.diagnostic(&diagnostic);
        self.writer.add_reject(source, fingerprint, &diagnostic, first_line, text)?;
        self.writer.add_supply(source, Supply { fingerprint, game: 0 })
    }

    /// A record of a binary database leaves no text to fix. If it was not set aside again, its files are whole now.
    fn drop_rejects_now_read(&mut self) -> Result<()> {
        let unmet = std::mem::take(&mut self.source.rejects).into_iter().filter(|(fingerprint, _)| *fingerprint != 0);
        for id in unmet.flat_map(|(_, ids)| ids) {
            if self.writer.database().reject(id)?.is_some_and(|reject| reject.first_line == 0) {
                self.writer.remove_reject(id)?;
            }
        }
        Ok(())
    }

    fn warn(&mut self, warning: &Diagnostic) {
        self.counts.warnings += 1;
        self.observer.diagnostic(warning);
    }
}
