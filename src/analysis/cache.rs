//! Evaluations kept in a database. If they cannot be read or written, the analysis goes on without them.

use std::path::Path;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use crate::diagnostics::{Diagnostic, Observer, Topic};
use crate::engine::BestLine;
use crate::game::Score;
use crate::rules::{Key, Move, Position};
use crate::store::Database;
use crate::{Error, Result};

/// How often new evaluations are written, and so the most that a killed run loses.
const INTERVAL: Duration = Duration::from_millis(500);
/// How long the last write waits for another program. The others try again later instead.
const LAST_PATIENCE: Duration = Duration::from_secs(10);

type CachedSearch = (Key, String, Vec<(i32, u32, Vec<Move>)>);

struct Unwritten {
    entries: Vec<CachedSearch>,
    tried: Instant,
    /// Set once a write has failed for good.
    given_up: bool,
}

pub(super) struct Cache<'a> {
    /// A connection of its own, whose commits do not fall inside the job's snapshots.
    database: Database,
    observer: &'a dyn Observer,
    unwritten: Mutex<Unwritten>,
}

impl<'a> Cache<'a> {
    pub(super) fn open(path: &Path, observer: &'a dyn Observer) -> Result<Cache<'a>> {
        let unwritten = Mutex::new(Unwritten { entries: Vec::new(), tried: Instant::now(), given_up: false });
        Ok(Cache { database: Database::open(path)?, observer, unwritten })
    }

    pub(super) fn get(&self, position: &Position, search: &str) -> Option<Vec<BestLine>> {
        let lines = self.database.evaluation(position, search).ok()??.into_iter();
        Some(lines.map(|(score, depth, moves)| BestLine { score: Score::unpack(score), depth, moves }).collect())
    }

    pub(super) fn put(&self, position: &Position, search: String, lines: &[BestLine]) {
        let mut unwritten = self.unwritten.lock().unwrap_or_else(PoisonError::into_inner);
        if !unwritten.given_up {
            let lines = lines.iter().map(|line| (line.score.pack(), line.depth, line.moves.clone()));
            unwritten.entries.push((position.key(), search, lines.collect()));
        }
    }

    /// Writes what is new, if that is due.
    pub(super) fn write_if_due(&self) {
        if let Ok(mut unwritten) = self.unwritten.try_lock()
            && unwritten.tried.elapsed() >= INTERVAL
        {
            match self.write(&mut unwritten, INTERVAL / 10) {
                Ok(()) | Err(Error::Busy) => {}
                Err(cause) => self.give_up(&mut unwritten, &cause),
            }
        }
    }

    fn write(&self, unwritten: &mut Unwritten, patience: Duration) -> Result<()> {
        if unwritten.entries.is_empty() {
            return Ok(());
        }
        let outcome = self.database.put_evaluations(&unwritten.entries, patience);
        unwritten.tried = Instant::now();
        outcome.map(|()| unwritten.entries.clear())
    }

    fn give_up(&self, unwritten: &mut Unwritten, cause: &Error) {
        (unwritten.entries, unwritten.given_up) = (Vec::new(), true);
        let message = format!("new evaluations are not cached ({cause})");
        self.observer.diagnostic(&Diagnostic::about_file(Topic::File, self.database.path().display(), message));
    }
}

impl Drop for Cache<'_> {
    fn drop(&mut self) {
        let mut unwritten = self.unwritten.lock().unwrap_or_else(PoisonError::into_inner);
        if let Err(cause) = self.write(&mut unwritten, LAST_PATIENCE) {
            self.give_up(&mut unwritten, &cause);
        }
    }
}
