//! A database as the reference for damaged scores.

use std::fmt;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use crate::notation::Reference;
use crate::{Database, Error, Filter, Game, Position, Result, SearchOptions};

/// A database in which the reader of books looks for the game that a damaged score must be.
///
/// ```no_run
/// let reference = tabiya::ReferenceDatabase::open("masters.db")?;
/// let mut options = tabiya::ReadOptions::default();
/// options.reference = Some(reference.clone());
/// let records = tabiya::Reader::open("scan.txt", &options)?.count();
/// reference.check()?;
/// # Ok::<(), tabiya::Error>(())
/// ```
pub struct ReferenceDatabase {
    /// Workers borrow a connection each. A query may run other workers' jobs, so no lock is held during one.
    idle: Mutex<Vec<Database>>,
    path: Box<Path>,
    fault: Mutex<Option<Error>>,
}

impl ReferenceDatabase {
    /// Opens a database for reading only.
    ///
    /// # Errors
    ///
    /// As [`Database::open`].
    pub fn open(path: impl AsRef<Path>) -> Result<Arc<ReferenceDatabase>> {
        let idle = Mutex::new(vec![Database::open_read_only(&path, &())?]);
        Ok(Arc::new(ReferenceDatabase { idle, path: path.as_ref().into(), fault: Mutex::default() }))
    }

    /// Call this after reading, which goes on without the reference if that fails.
    ///
    /// # Errors
    ///
    /// The first error of a look-up.
    pub fn check(&self) -> Result<()> {
        self.fault.lock().unwrap_or_else(PoisonError::into_inner).take().map_or(Ok(()), Err)
    }

    fn look_up(&self, position: &Position, limit: usize) -> Result<Option<Vec<Game>>> {
        let idle = || self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        let spare = idle().pop();
        let database = spare.map_or_else(|| Database::open_read_only(&self.path, &()), Ok)?;
        let filter = Filter::default().with_position(*position);
        let games = if database.count(&filter)? > limit as u64 {
            None
        } else {
            let hits = database.search(&filter, &SearchOptions::default())?;
            Some(hits.iter().map(|hit| database.game(hit.id)).collect::<Result<_>>()?)
        };
        idle().push(database);
        Ok(games)
    }
}

impl Reference for ReferenceDatabase {
    fn games_reaching(&self, position: &Position, limit: usize) -> Option<Vec<Game>> {
        self.look_up(position, limit).unwrap_or_else(|fault| {
            self.fault.lock().unwrap_or_else(PoisonError::into_inner).get_or_insert(fault);
            None
        })
    }
}

impl fmt::Debug for ReferenceDatabase {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("ReferenceDatabase").field(&self.path).finish()
    }
}
