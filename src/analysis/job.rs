//! What the jobs on many games share: reading ahead of the engines, progress, and stopping.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::Analyser;
use crate::Result;
use crate::diagnostics::{Diagnostic, Observer, Topic, check_cancelled};
use crate::pipeline::Pool;
use crate::query::{Found, Games, Summary};

/// What a job tells its caller, on the caller's thread.
#[derive(Debug)]
pub enum Event<T> {
    /// How far it has come.
    Progress {
        /// The games done, with a fraction for the one under way.
        done: f64,
        /// The games in all. For a file, those read so far.
        total: u64,
    },
    /// One result. They come in the order of the games.
    Done(T),
}

/// How a job went.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Report {
    /// The games analysed.
    pub analysed: u64,
    /// The games that the engine failed on, or cannot play. The observer has heard of each.
    pub failed: u64,
    /// How the reading went. Call its [`check`](Summary::check) once the output is finished.
    pub read: Summary,
}

impl Report {
    pub(super) fn progress<T>(&self, fraction: f64, total: u64) -> Event<T> {
        Event::Progress { done: (self.analysed + self.failed) as f64 + fraction, total }
    }
}

/// Stops the reading of games when the job stops, even while a pipe is silent.
struct Reading<'a>(&'a Analyser<'a>);

impl Observer for Reading<'_> {
    fn diagnostic(&self, diagnostic: &Diagnostic) {
        self.0.observer.diagnostic(diagnostic);
    }

    fn cancelled(&self) -> bool {
        self.0.is_cancelled()
    }
}

impl Analyser<'_> {
    /// `split` makes tasks of a game, `work` does them on all threads, and `consume` gets the results
    /// in order, with the number of games known of.
    pub(super) fn run<T: Send, U: Send>(
        &self,
        games: Games,
        split: impl Fn(Found, &mut dyn FnMut(T) -> Result<()>) -> Result<()> + Sync,
        work: impl Fn(T) -> U + Sync,
        mut consume: impl FnMut(U, u64) -> Result<()>,
    ) -> Result<Summary> {
        let (reading, pool) = (Reading(self), Pool::dedicated()?);
        let (games, known) = games.released(&reading)?;
        let total = AtomicU64::new(known.unwrap_or(0));
        let add = |run: &mut Vec<Found>, found| {
            total.fetch_add(u64::from(known.is_none()), Relaxed);
            run.push(found);
        };
        let outcome = pool.ordered(
            // Deep enough that one long search does not leave the other engines idle.
            16 * pool.depth(),
            |send| {
                let mut each = |found| check_cancelled(&reading).and_then(|()| split(found, send));
                games.fold(add, |run| run.into_iter().try_for_each(&mut each))
            },
            work,
            |result| consume(result, total.load(Relaxed)).inspect_err(|_| self.stopping.store(true, Relaxed)),
        );
        self.stopping.store(false, Relaxed);
        outcome
    }

    /// Reports a game that could not be analysed.
    pub(super) fn fail(&self, found: &Found, cause: &dyn std::fmt::Display, report: &mut Report) {
        report.failed += 1;
        self.observer.diagnostic(&warning(found, format!("not analysed: {cause}")));
    }
}

pub(super) fn warning(found: &Found, message: String) -> Diagnostic {
    let title = found.game.tags.title().map(|title| format!(" ({title})")).unwrap_or_default();
    let game = Some(format!("game {}{title}", found.number));
    Diagnostic { game, ..Diagnostic::about_file(Topic::Engine, &found.source, message) }
}
