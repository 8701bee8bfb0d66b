//! The one loop that reads sources. A thread cuts them into batches, the pool works on those, and the calling
//! thread gets the results in the order of the input.

use std::io;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::{Batch, ByteCount, Feed, Source};
use crate::diagnostics::{Diagnostic, Observer, Progress, Topic, check_cancelled};
use crate::notation::ReadOptions;
use crate::pipeline::{Lead, Pool};
use crate::{Error, Result};

/// What a job does on the reading thread. What it puts in `notes` reaches the calling thread in its place among the
/// batches. `()` does nothing.
pub(crate) trait Hooks: Send {
    type Note: Send;

    /// Returns whether to read the source. An [`Error::Input`] counts as the source's fault.
    fn open(&mut self, _source: &dyn Source, _notes: &mut Vec<Self::Note>) -> Result<bool> {
        Ok(true)
    }

    /// Sees each batch before it is decoded; see [`Batch::skip_known`].
    fn batch(&mut self, _batch: &mut Batch, _notes: &mut Vec<Self::Note>) -> Result<()> {
        Ok(())
    }

    /// Follows every `open` that returned `true`, even after a fault or an interruption.
    fn close(&mut self, _closed: Closed, _notes: &mut Vec<Self::Note>) -> Result<()> {
        Ok(())
    }
}

impl Hooks for () {
    type Note = std::convert::Infallible;
}

/// How the reading of a source ended.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Closed {
    /// At its end, with the digest of its bytes if it has one.
    Whole(Option<u64>),
    /// At a fault or an interruption.
    Short,
}

/// What reaches the calling thread.
pub(crate) enum Step<T, N> {
    /// The result of the work on a batch.
    Batch(T),
    Note(N),
    /// The [`Error::Input`] of a source that could not be read to its end. The next source follows.
    Fault(Error),
}

pub(crate) struct Driver<'a> {
    pub options: &'a ReadOptions,
    pub observer: &'a dyn Observer,
    /// The weight of the batches that may be under way.
    pub depth: usize,
    /// See [`Feed::importing`].
    pub importing: bool,
    pool: Pool,
    bytes: ByteCount,
    total_bytes: Option<u64>,
}

impl<'a> Driver<'a> {
    /// `sources` are those that it will be given to read.
    pub(crate) fn on(
        pool: Pool,
        sources: &[Box<dyn Source + '_>],
        options: &'a ReadOptions,
        observer: &'a dyn Observer,
    ) -> Driver<'a> {
        let total_bytes = sources.iter().map(|source| source.info().size).sum();
        Driver {
            options,
            observer,
            depth: pool.depth(),
            importing: false,
            pool,
            bytes: ByteCount::default(),
            total_bytes,
        }
    }

    /// Tells the observer how far the reading has come.
    pub(crate) fn report(&self, games: u64) {
        let (bytes, total_bytes) = (self.bytes.get(), self.total_bytes);
        self.observer.progress(Progress { games, total_games: None, bytes, total_bytes });
    }

    /// Reads the sources. An [`Error::Input`] of a source or of `work` becomes a [`Step::Fault`].
    ///
    /// The outer error is that of `consume` or `work`. The inner one is what stopped the reading thread, such as
    /// [`Error::Cancelled`]; everything read before it has been consumed.
    pub(crate) fn run<H: Hooks, T: Send>(
        &self,
        sources: Vec<Box<dyn Source + '_>>,
        mut hooks: H,
        work: impl Fn(Batch) -> Result<T> + Sync,
        mut consume: impl FnMut(Step<T, H::Note>, &mut Lead) -> Result<()>,
    ) -> Result<Result<()>> {
        let observer = CancelOnFailure { observer: self.observer, stopped: AtomicBool::new(false) };
        self.pool.ordered_with_lead(
            self.depth,
            |step| if let Step::Batch(batch) = step { Batch::weight(batch) } else { 1 },
            |send| {
                Ok(sources.into_iter().try_for_each(|source| match self.read(source, &mut hooks, &observer, send) {
                    // An interrupted pipe looks like a broken one.
                    Err(fault @ Error::Input { .. }) => {
                        check_cancelled(&observer).and_then(|()| send(Step::Fault(fault)))
                    }
                    outcome => outcome,
                }))
            },
            |step| match step {
                Step::Batch(batch) => match work(batch) {
                    Err(fault @ Error::Input { .. }) => Ok(Step::Fault(fault)),
                    outcome => outcome.map(Step::Batch),
                },
                Step::Note(note) => Ok(Step::Note(note)),
                Step::Fault(fault) => Ok(Step::Fault(fault)),
            },
            |step, lead| {
                step.and_then(|step| consume(step, lead)).inspect_err(|_| observer.stopped.store(true, Relaxed))
            },
        )
    }

    fn read<H: Hooks>(
        &self,
        source: Box<dyn Source + '_>,
        hooks: &mut H,
        observer: &dyn Observer,
        send: &mut dyn FnMut(Step<Batch, H::Note>) -> Result<()>,
    ) -> Result<()> {
        check_cancelled(observer)?;
        let mut notes = Vec::new();
        let is_wanted = hooks.open(&*source, &mut notes)?;
        notes.drain(..).try_for_each(|note| send(Step::Note(note)))?;
        if !is_wanted {
            self.bytes.add(source.info().size.unwrap_or(0));
            return Ok(());
        }
        let outcome = source.read(&mut Feed {
            options: self.options,
            observer,
            bytes: &self.bytes,
            importing: self.importing,
            send: &mut |mut batch| {
                hooks.batch(&mut batch, &mut notes)?;
                notes.drain(..).try_for_each(|note| send(Step::Note(note)))?;
                send(Step::Batch(batch))
            },
        });
        hooks.close(outcome.as_ref().map_or(Closed::Short, |&digest| Closed::Whole(digest)), &mut notes)?;
        notes.drain(..).try_for_each(|note| send(Step::Note(note)))?;
        outcome.map(drop)
    }
}

/// Also cancels once the consumer has failed, so that a silent pipe cannot keep the job alive.
struct CancelOnFailure<'a> {
    observer: &'a dyn Observer,
    stopped: AtomicBool,
}

impl Observer for CancelOnFailure<'_> {
    fn diagnostic(&self, diagnostic: &Diagnostic) {
        self.observer.diagnostic(diagnostic);
    }

    fn cancelled(&self) -> bool {
        self.stopped.load(Relaxed) || self.observer.cancelled()
    }
}

/// The faults of a job's sources. Each is reported when it happens, and they fail the job at its end.
pub(crate) struct Faults {
    sources: usize,
    first: Option<Error>,
    more: usize,
}

impl Faults {
    pub(crate) fn new(sources: usize) -> Faults {
        Faults { sources, first: None, more: 0 }
    }

    pub(crate) fn add(&mut self, fault: Error, observer: &dyn Observer) {
        if let (Error::Input { name, cause }, 2..) = (&fault, self.sources) {
            observer.diagnostic(&Diagnostic::about_file(Topic::File, name, cause.to_string()));
        }
        self.more += usize::from(self.first.is_some());
        self.first.get_or_insert(fault);
    }

    pub(crate) fn into_result(self) -> Result<()> {
        match self.first {
            Some(Error::Input { name, cause }) if self.sources > 1 => {
                let rest = match self.more {
                    0 => "the other files were read".to_owned(),
                    more => format!("{more} more failed, and the rest were read"),
                };
                Err(Error::input(name, io::Error::new(cause.kind(), format!("{cause}; {rest}"))))
            }
            first => first.map_or(Ok(()), Err),
        }
    }
}
