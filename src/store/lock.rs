//! The lock that makes a writer the only one.

use std::fs::{self, File, TryLockError};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use super::{Database, with_suffix};
use crate::diagnostics::{Diagnostic, Observer, Topic, check_cancelled};
use crate::{Error, Result};

/// How long one writer waits for another.
const PATIENCE: Duration = Duration::from_secs(600);

/// Keeps other writers out, between one writer's transactions too. It is a file beside the database.
pub(super) struct Lock {
    path: PathBuf,
    _file: same_file::Handle,
}

impl Lock {
    /// `None` if another writer has it.
    pub(super) fn try_acquire(database: &Database) -> Result<Option<Lock>> {
        let fail = |cause| Error::open(database.path(), format!("cannot write to the database: {cause}"));
        // A temporary copy is locked under its own name.
        let file = database.connection().path().map_or_else(|| database.side_file(""), PathBuf::from);
        let path = with_suffix(&file, "-lock");
        loop {
            let file = File::create(&path).map_err(fail)?;
            match file.try_lock() {
                Err(TryLockError::WouldBlock) => return Ok(None),
                Err(TryLockError::Error(cause)) => return Err(fail(cause)),
                Ok(()) => {}
            }
            // The last holder may have removed the file after we opened it.
            let file = same_file::Handle::from_file(file).map_err(fail)?;
            if same_file::Handle::from_path(&path).is_ok_and(|current| current == file) {
                return Ok(Some(Lock { path, _file: file }));
            }
        }
    }

    pub(super) fn acquire(database: &Database, observer: &dyn Observer) -> Result<Lock> {
        let (started, mut told) = (Instant::now(), false);
        loop {
            if let Some(lock) = Lock::try_acquire(database)? {
                return Ok(lock);
            } else if started.elapsed() > PATIENCE {
                return Err(Error::Busy);
            } else if !std::mem::replace(&mut told, true) {
                let message = "another program is writing to the database; waiting for it".to_owned();
                observer.diagnostic(&Diagnostic::about_file(Topic::File, database.path().display(), message));
            }
            std::thread::sleep(Duration::from_millis(50));
            check_cancelled(observer)?;
        }
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        // One left behind is harmless.
        let _ = fs::remove_file(&self.path);
    }
}
