//! Games one at a time, for programs that want no database.

use std::io::Read;
use std::sync::mpsc;
use std::thread;

use super::{Entry, Input, Tally, expand};
use crate::game::Game;
use crate::notation::ReadOptions;
use crate::report::Diagnostic;
use crate::{Error, Result, pipeline};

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
    /// Something that was changed, doubted or passed over.
    Warning(Diagnostic),
}

/// An iterator over the games of PGN files or books, parsed ahead on all cores in bounded memory.
///
/// An error, such as a truncated archive, is the last item.
///
/// ```
/// use tabiya::{ReadOptions, Reader, Record};
///
/// for record in Reader::open("fixtures/classics.pgn", ReadOptions::default()) {
///     match record? {
///         Record::Game(game) => println!("{:?}: {} plies", game.tags().get("White"), game.mainline().moves().len()),
///         Record::SetAside { diagnostic, .. } | Record::Warning(diagnostic) => eprintln!("{diagnostic}"),
///         _ => {}
///     }
/// }
/// # Ok::<(), tabiya::Error>(())
/// ```
pub struct Reader {
    batches: mpsc::Receiver<Result<Vec<Record>>>,
    current: std::vec::IntoIter<Record>,
    worker: Option<thread::JoinHandle<()>>,
}

impl Reader {
    /// Reads a file, a folder, or any other [`Input`].
    pub fn open(input: impl Into<Input>, options: ReadOptions) -> Reader {
        let input = input.into();
        let (sender, batches) = mpsc::sync_channel(1);
        let worker = thread::spawn(move || {
            let outcome = pipeline::ordered(
                pipeline::default_depth(),
                |send| {
                    expand(vec![input])?
                        .into_iter()
                        .try_for_each(|source| source.read(&options, &Tally::default(), &(), send).map(drop))
                },
                |batch| {
                    let mut records = Vec::new();
                    batch.read(&options, |entry| records.push(entry.into()));
                    records
                },
                |records| sender.send(Ok(records)).map_err(|_| Error::Cancelled),
            );
            if let Err(error) = outcome {
                // This fails only when the reader was dropped, and then no one is left to tell.
                let _ = sender.send(Err(error));
            }
        });
        Reader { batches, current: Vec::new().into_iter(), worker: Some(worker) }
    }

    /// Reads a stream, which diagnostics will call `name`.
    pub fn new(stream: impl Read + Send + 'static, name: &str, options: ReadOptions) -> Reader {
        Reader::open(Input::Stream(Box::new(stream), Some(name.to_owned())), options)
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
