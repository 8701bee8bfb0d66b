//! The games to analyse, read ahead on a thread of their own.
//!
//! Nobody waits for that thread, so a silent stdin cannot hold up Ctrl-C.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use crate::diagnostics::Diagnostic;
use crate::engine::session::Poll;
use crate::formats::read::{ByteCount, Entry, Source};
use crate::game::Game;
use crate::notation::ReadOptions;
use crate::store::{Database, Id};
use crate::{Error, Result};

/// Enough for the total of most files to be known at once.
const READ_AHEAD: usize = 10_000;

/// A game, and where it is from.
pub(crate) struct InputGame {
    pub game: Game,
    pub source: String,
    /// Its id in a database, or its number in a file.
    pub number: u64,
}

pub(super) enum Fed {
    Game(Box<InputGame>),
    Diagnostic(Diagnostic),
}

pub struct Feed {
    items: Receiver<Fed>,
    reader: JoinHandle<Result<()>>,
    /// The games in all, as far as is known.
    pub(super) total: Arc<AtomicU64>,
}

impl Feed {
    fn new(
        ahead: usize,
        read: impl FnOnce(&dyn Fn(Fed) -> Result<()>, &AtomicU64) -> Result<()> + Send + 'static,
    ) -> Feed {
        let ((sender, items), total) = (mpsc::sync_channel(ahead), Arc::<AtomicU64>::default());
        let counter = Arc::clone(&total);
        let reader = thread::spawn(move || read(&|item| sender.send(item).map_err(|_| Error::Cancelled), &counter));
        Feed { items, reader, total }
    }

    pub fn from_sources(sources: Vec<Source>, options: ReadOptions) -> Feed {
        Feed::new(READ_AHEAD, move |send, total| {
            for source in sources {
                let (name, mut number) = (source.name.clone(), 0);
                source.read(&options, &ByteCount::default(), &(), &mut |batch| {
                    let mut items = Vec::new();
                    batch.read(&options, |entry| {
                        number += u64::from(!matches!(entry, Entry::Warning(_)));
                        items.push(match entry {
                            Entry::Game(game) => {
                                total.fetch_add(1, Relaxed);
                                Fed::Game(Box::new(InputGame { game, source: name.clone(), number }))
                            }
                            Entry::Rejected(rejected) => Fed::Diagnostic(rejected.diagnostic),
                            Entry::Warning(warning) => Fed::Diagnostic(warning),
                        });
                    });
                    items.into_iter().try_for_each(send)
                })?;
            }
            Ok(())
        })
    }

    /// Each game is read when its turn is near, so the database is free in between.
    pub fn from_database(path: &Path, ids: Vec<Id>) -> Result<Feed> {
        let (database, name) = (Database::open(path)?, path.display().to_string());
        Ok(Feed::new(1, move |send, total| {
            total.store(ids.len() as u64, Relaxed);
            ids.into_iter().try_for_each(|id| match database.game_at(id) {
                // Another program has deleted it since.
                Err(Error::NoSuchGame(_)) => Ok(()),
                game => send(Fed::Game(Box::new(InputGame { game: game?, source: name.clone(), number: id }))),
            })
        }))
    }

    pub(super) fn each(self, poll: Poll, mut visit: impl FnMut(Fed) -> Result<()>) -> Result<()> {
        loop {
            poll()?;
            match self.items.recv_timeout(Duration::from_millis(50)) {
                Ok(item) => visit(item)?,
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => {
                    return self.reader.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
                }
            }
        }
    }
}
