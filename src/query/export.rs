//! Writes selected games. Workers encode runs of them, and the calling thread writes the runs in order.

use std::io::Write;

use super::{Filter, Found, Games, Selection, Summary};
#[cfg(doc)]
use crate::Error;
use crate::Result;
use crate::diagnostics::Observer;
use crate::formats::write::{Encoded, Sink, WriteOptions};
use crate::store::Database;

impl Games<'_> {
    /// Writes the games, and finishes the output even if a source fails. The summary counts the games written.
    ///
    /// # Errors
    /// [`Error::Output`] if `out` fails, [`Error::Invalid`] for an option that the format does not have, and
    /// otherwise as for [`Games::fold`].
    pub fn write(self, options: &WriteOptions, out: &mut (dyn Write + Send)) -> Result<Summary> {
        let (mut sink, observer) = (Sink::new(out, options)?, self.observer);
        let add = |encoded: &mut Encoded, found: Found| encoded.add(found.id.map(u64::from), &found.game, options);
        let summary = self.fold(add, |encoded| sink.take(encoded))?;
        Ok(Summary { games: sink.finish(observer)?, ..summary })
    }
}

impl Database {
    /// Writes the games that a filter selects, in import order, and returns their number. The
    /// observer hears of progress, and of games that the format cannot hold.
    ///
    /// # Errors
    /// [`Error::Output`] if `out` fails, [`Error::Invalid`] for an option that the format does not
    /// have, [`Error::Cancelled`] if the observer asks, and otherwise as for [`Database::search`].
    pub fn export(
        &self,
        filter: &Filter,
        options: &WriteOptions,
        mut out: impl Write + Send,
        observer: &dyn Observer,
    ) -> Result<u64> {
        Games::from(Selection::new(self, filter, observer)?).write(options, &mut out)?.check()
    }
}
