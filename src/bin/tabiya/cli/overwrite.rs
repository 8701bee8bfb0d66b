//! Which files `-o` may replace.

use std::fs::File;
use std::path::{Path, PathBuf};

use tabiya::Database;
use tabiya::formats::read::is_native_file;
use tabiya::formats::write::OutputFile;

use super::usage;

/// The first line of a file that may hold the only copy of some games. Readers of PGN skip it.
pub(super) const SAVED_MARK: &str = "% Saved by tabiya, which will not replace this file without --force.\n";

/// The files that a command reads.
pub(super) struct Inputs(Vec<PathBuf>);

impl Inputs {
    pub(super) fn new<P: AsRef<Path>>(paths: impl IntoIterator<Item = P>) -> Inputs {
        Inputs(paths.into_iter().map(|path| path.as_ref().to_owned()).filter(|path| path.is_file()).collect())
    }

    /// Refuses a file that is never replaced. Call this before opening a database: looking at its file would drop
    /// SQLite's locks.
    pub(super) fn refuse_vital(&self, path: &Path) -> anyhow::Result<()> {
        let handle = same_file::Handle::from_path(path).ok();
        let is_it = |other: std::io::Result<same_file::Handle>| handle.is_some() && other.ok() == handle;
        if is_it(same_file::Handle::stdin()) || self.0.iter().any(|input| is_it(same_file::Handle::from_path(input))) {
            return Err(usage(format!("{} is an input of this command; write to another file", path.display())));
        }
        let full = path.canonicalize()?.display().to_string();
        refuse_native(path).and(refuse_native(Path::new(&full)))?;
        let owner = ["", "-undo", "-wal", "-shm"].iter().filter_map(|suffix| full.strip_suffix(suffix));
        match owner.into_iter().position(Database::is_database) {
            None => Ok(()),
            Some(0) => Err(usage(format!("{} is a database, and will not be overwritten", path.display()))),
            Some(_) => Err(usage(format!("{} is part of a database, and will not be overwritten", path.display()))),
        }
    }

    /// What makes a file too valuable to replace without `--force`.
    pub(super) fn protection(&self, path: &Path) -> anyhow::Result<Option<String>> {
        if is_read_only(path)? {
            return Ok(Some("is read-only".to_owned()));
        }
        // A file that cannot be unpacked was not saved by us.
        if OutputFile::starts_with(path, SAVED_MARK).unwrap_or(false) {
            return Ok(Some("holds games that were saved earlier".to_owned()));
        }
        for database in self.0.iter().filter(|input| Database::is_database(input)) {
            if Database::has_imported(database, path)? {
                return Ok(Some(format!("is a source of {}", database.display())));
            }
        }
        Ok(None)
    }
}

/// Even a new file would spoil a ChessBase or Scid database, if it has the name of one of its parts.
pub(super) fn refuse_native(path: &Path) -> anyhow::Result<()> {
    if is_native_file(path) {
        let path = path.display();
        return Err(usage(format!("{path} is part of a ChessBase or Scid database, and will not be overwritten")));
    }
    Ok(())
}

pub(super) fn is_read_only(path: &Path) -> std::io::Result<bool> {
    Ok(path.metadata()?.permissions().readonly() || File::options().append(true).open(path).is_err())
}

pub(super) fn refusal(path: &Path, why: &str) -> anyhow::Error {
    usage(format!("{} {why}; write to another file, or give --force to replace it", path.display()))
}
