//! The games of a file, one at a time.

use std::sync::mpsc;
use std::{fmt, thread};

use super::Sources;
use crate::diagnostics::Diagnostic;
use crate::formats::read::{Batch, Driver, Entry, Input, Step};
use crate::game::Game;
use crate::notation::ReadOptions;
use crate::pipeline::Pool;
use crate::{Error, Result};

/// What a [`Reader`] finds, in input order. A game's warnings come just before it.
#[derive(Debug)]
#[non_exhaustive]
pub enum Record {
    /// A game that was read whole.
    Game(Game),
    /// A game that could not be read.
    #[non_exhaustive]
    SetAside {
        /// Where and why.
        diagnostic: Diagnostic,
        /// The game as it was written.
        text: String,
    },
    /// Something that was changed, doubted or skipped.
    Warning(Diagnostic),
}

/// An iterator over the games of files, folders or databases, parsed ahead on all cores in bounded memory.
///
/// A file that cannot be read to its end, such as a truncated archive, gives the games before the
/// fault and then an [`Error::Input`]. In a folder, the next file follows.
///
/// ```
/// use tabiya::{Input, ReadOptions, Reader, Record};
///
/// let text = "[White \"Morphy\"]\n\n1. P-K4 P-K4 2. Kt-KB3 P-Q3 *";
/// for record in Reader::open(Input::stream(text.as_bytes()), &ReadOptions::default())? {
///     match record? {
///         Record::Game(game) => assert_eq!(game.mainline().moves().len(), 4),
///         Record::SetAside { diagnostic, .. } | Record::Warning(diagnostic) => eprintln!("{diagnostic}"),
///         _ => {}
///     }
/// }
/// # Ok::<(), tabiya::Error>(())
/// ```
///
/// # Limits
/// A game is set aside, under [`Topic::Limit`](crate::Topic::Limit), if it has more than 16 MiB of
/// text, more than 20,000 plies in a line, variations nested more than 256 deep, or more than
/// 1,000 tags.
pub struct Reader {
    batches: mpsc::Receiver<Result<Vec<Record>>>,
    current: std::vec::IntoIter<Record>,
    worker: Option<thread::JoinHandle<()>>,
}

impl Reader {
    /// Reads a file, a folder, or any other [`Input`].
    ///
    /// # Errors
    /// [`Error::Input`] if the path is missing, and
    /// [`Error::Invalid`] for an unknown encoding.
    pub fn open(input: impl Into<Input>, options: &ReadOptions) -> Result<Reader> {
        let (Sources { list, options, .. }, pool) = (Sources::open([input], options)?, Pool::shared()?);
        let (sender, batches) = mpsc::sync_channel(1);
        let worker = thread::spawn(move || {
            let send = |records| sender.send(records).map_err(|_| Error::Cancelled);
            let read = |batch: Batch| {
                let mut records = Vec::new();
                batch.read(&options, |entry, _| records.push(entry.into())).map(|()| records)
            };
            let outcome = Driver::on(pool, &list, &options, &()).run(list, (), read, |step, _| match step {
                Step::Batch(records) => send(Ok(records)),
                Step::Fault(fault) => send(Err(fault)),
            });
            if let Err(error) = outcome.flatten() {
                // This fails only when the reader was dropped, and then no one is left to tell.
                let _ = send(Err(error));
            }
        });
        Ok(Reader { batches, current: Vec::new().into_iter(), worker: Some(worker) })
    }
}

impl fmt::Debug for Reader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Reader").finish_non_exhaustive()
    }
}

impl From<Entry> for Record {
    fn from(entry: Entry) -> Record {
        match entry {
            Entry::Game(game) => Record::Game(game),
            Entry::Rejected(rejected) => Record::SetAside { diagnostic: rejected.diagnostic, text: rejected.text },
            Entry::Warning(warning) => Record::Warning(warning),
        }
    }
}

impl Iterator for Reader {
    type Item = Result<Record>;

    fn next(&mut self) -> Option<Result<Record>> {
        loop {
            if let Some(record) = self.current.next() {
                return Some(Ok(record));
            }
            match self.batches.recv() {
                Ok(Ok(records)) => self.current = records.into_iter(),
                Ok(Err(error)) => return Some(Err(error)),
                // A panic must not look like the end of the games.
                Err(_) => return self.worker.take()?.join().err().map(|panic| std::panic::resume_unwind(panic)),
            }
        }
    }
}
