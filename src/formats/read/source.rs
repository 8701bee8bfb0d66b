//! What every kind of source provides: text, a database, or a set of binary files.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};

use super::Batch;
use crate::Result;
use crate::condition::Filter;
use crate::diagnostics::Observer;
use crate::notation::ReadOptions;

/// Something that holds games. The [`Driver`](super::Driver) reads each in turn, on one thread.
pub(crate) trait Source: Send {
    fn info(&self) -> &SourceInfo;

    /// A hash of all its bytes, if they can be read twice. An import skips a source whose size and digest it knows.
    fn digest(&self) -> Result<Option<u64>> {
        Ok(None)
    }

    /// Lets a source that has an index apply the filter itself.
    fn restrict(&mut self, _filter: &Filter) {}

    /// Sends its games in batches, leaving as much work as it can to whoever reads those. An import also needs the
    /// [`digest`](Source::digest) of what was read.
    ///
    /// A fault of the source must be an [`Error::Input`](crate::Error::Input), sent after the games before it. Any
    /// other error ends the whole job.
    fn read(self: Box<Self>, feed: &mut Feed) -> Result<Option<u64>>;
}

/// What is known of a source before it is read.
#[derive(Clone, Debug)]
pub(crate) struct SourceInfo {
    /// The name in messages.
    pub name: String,
    /// What it is known by from one import to the next: a file's full path, or a stream's name.
    pub identity: Option<String>,
    /// The path of a regular file.
    pub path: Option<PathBuf>,
    /// The length of a regular file, or of all the files of a set.
    pub size: Option<u64>,
    /// Whether it was found in a folder, where files of other kinds are to be expected.
    pub in_folder: bool,
}

impl SourceInfo {
    pub(crate) fn named(name: String) -> SourceInfo {
        SourceInfo { name, identity: None, path: None, size: None, in_folder: false }
    }

    pub(crate) fn of_file(path: &Path, in_folder: bool) -> io::Result<SourceInfo> {
        let metadata = path.metadata()?;
        // A pipe such as /dev/fd/63 has a path, but is another stream each time.
        let size = metadata.is_file().then_some(metadata.len());
        let identity = size.map(|_| identity_of(path.canonicalize().as_deref().unwrap_or(path)));
        Ok(SourceInfo { name: path.display().to_string(), identity, path: size.map(|_| path.into()), size, in_folder })
    }
}

/// What a source is read with.
pub(crate) struct Feed<'a> {
    pub options: &'a ReadOptions,
    /// To be asked between batches whether to stop. Warnings go in the batches, which keeps them in order.
    pub observer: &'a dyn Observer,
    /// To be advanced by the source's size in all.
    pub bytes: &'a ByteCount,
    /// Only an import needs digests, and the games that a database has set aside.
    pub importing: bool,
    pub send: &'a mut dyn FnMut(Batch) -> Result<()>,
}

/// The bytes that have been read of all sources, for a progress bar on another thread.
#[derive(Default)]
pub(crate) struct ByteCount(AtomicU64);

impl ByteCount {
    pub(crate) fn get(&self) -> u64 {
        self.0.load(Ordering::Relaxed)
    }

    pub(crate) fn add(&self, bytes: u64) {
        self.0.fetch_add(bytes, Ordering::Relaxed);
    }
}

/// A path as text. A byte that is no UTF-8 leaves its number, so that two files never share a name.
pub(crate) fn identity_of(path: &Path) -> String {
    let mut text = String::new();
    for chunk in path.as_os_str().as_encoded_bytes().utf8_chunks() {
        text.push_str(chunk.valid());
        text.extend(chunk.invalid().iter().map(|byte| format!("\u{fffd}{byte:02X}")));
    }
    text
}
