//! Lets another program commit while the server is never idle.
//!
//! SQLite holds back new readers while a commit waits, but on Unix it looks for one only when the
//! process has no reader yet. Jobs that overlap would keep one read lock going for ever. So while
//! someone writes, jobs go in by turns, and between turns the lock is let go.

use std::path::{Path, PathBuf};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use tabiya::check_cancelled;
use tabiya::{Observer, Result};

/// For how long new jobs may join those that are running.
const TURN: Duration = Duration::from_millis(250);
/// How often a waiting job looks whether the writer, or its own client, has gone.
const TICK: Duration = Duration::from_millis(25);

struct Turn {
    jobs: usize,
    began: Instant,
}

pub(super) struct Turnstile {
    /// SQLite's journal, which exists from a transaction's first change to its end.
    journal: PathBuf,
    turn: Mutex<Turn>,
    emptied: Condvar,
}

/// Counts a job as running until it is dropped.
pub(super) struct Pass<'a>(&'a Turnstile);

impl Turnstile {
    pub(super) fn new(database: &Path) -> Turnstile {
        // SQLite follows links to place the journal.
        let mut journal = database.canonicalize().unwrap_or_else(|_| database.to_owned()).into_os_string();
        journal.push("-journal");
        let turn = Mutex::new(Turn { jobs: 0, began: Instant::now() });
        Turnstile { journal: journal.into(), turn, emptied: Condvar::new() }
    }

    fn turn(&self) -> MutexGuard<'_, Turn> {
        self.turn.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn enter(&self, observer: &dyn Observer) -> Result<Pass<'_>> {
        let mut turn = self.turn();
        while turn.jobs == 0 || turn.began.elapsed() >= TURN {
            if turn.jobs == 0 || !self.journal.exists() {
                turn.began = Instant::now();
                break;
            }
            check_cancelled(observer)?;
            turn = self.emptied.wait_timeout(turn, TICK).unwrap_or_else(PoisonError::into_inner).0;
        }
        turn.jobs += 1;
        Ok(Pass(self))
    }
}

impl Drop for Pass<'_> {
    fn drop(&mut self) {
        let mut turn = self.0.turn();
        turn.jobs -= 1;
        if turn.jobs == 0 {
            self.0.emptied.notify_all();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use tabiya::Error;

    /// A client that will not wait.
    struct Gone;

    impl Observer for Gone {
        fn cancelled(&self) -> bool {
            true
        }
    }

    #[test]
    fn a_late_job_waits_only_for_the_sake_of_a_writer() {
        let folder = tempfile::tempdir().unwrap();
        let turnstile = Turnstile::new(&folder.path().join("t.db"));
        let enter_late = || {
            turnstile.turn().began -= TURN;
            turnstile.enter(&Gone).map(drop)
        };
        let running = turnstile.enter(&Gone).unwrap();
        assert!(enter_late().is_ok());
        std::fs::write(folder.path().join("t.db-journal"), "").unwrap();
        assert!(matches!(enter_late(), Err(Error::Cancelled)));
        drop(running);
        assert!(enter_late().is_ok());
    }
}
