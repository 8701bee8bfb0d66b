//! Writes selected games. Workers encode runs of them, and the calling thread writes the runs in order.

use std::io::Write;

use super::{Filter, Found, Games, SearchOptions, Selection, Summary};
#[cfg(doc)]
use crate::Error;
use crate::Result;
use crate::condition::Condition;
use crate::diagnostics::Observer;
use crate::formats::write::{Diagrams, Encoded, Label, Sink, WriteOptions};
use crate::store::Database;

/// Adds a game that a condition has selected to a run.
pub(super) fn encoder(options: &WriteOptions, condition: &Condition) -> impl Fn(&mut Encoded, Found) + Sync {
    |encoded, Found { game, id, number, .. }| {
        let places = (options.diagrams == Diagrams::Match).then(|| condition.places(&game));
        let matched = places.and_then(|places| Some(places.ok()?.into_iter().next()?.path));
        let marks = condition.queries().filter(|_| options.mark).filter_map(|query| query.matches(&game).transpose());
        match marks.collect() {
            Ok(marks) => encoded.add(Label { id: id.map(u64::from), number, matched, marks }, game, options),
            Err(fault) => encoded.fault = Some(fault),
        }
    }
}

impl Games<'_> {
    /// Writes the games, and finishes the output even if a source fails. The summary counts the games written.
    ///
    /// # Errors
    /// [`Error::Output`] if `out` fails, [`Error::UnusedOption`] for an option that the format does not have, and
    /// otherwise as for [`Games::fold`].
    pub fn write(self, options: &WriteOptions, out: &mut (dyn Write + Send)) -> Result<Summary> {
        let (mut sink, observer, condition) = (Sink::new(out, options)?, self.observer, self.condition.clone());
        let summary = self.fold(encoder(options, &condition), |encoded| sink.take(encoded))?;
        Ok(Summary { games: sink.finish(observer)?, ..summary })
    }
}

impl Database {
    /// Writes the games that a filter selects, in the [usual order](super::Sort::Id), and returns their number. The
    /// observer hears of progress, and of games that the format cannot hold.
    ///
    /// # Errors
    /// As for [`Games::write`] and [`Database::search`].
    pub fn export(
        &self,
        filter: &Filter,
        options: &WriteOptions,
        mut out: impl Write + Send,
        observer: &dyn Observer,
    ) -> Result<u64> {
        let games = Games::from(Selection::new(self, filter, observer)?);
        games.ordered(&SearchOptions::default()).write(options, &mut out)?.check()
    }
}
