//! The files and streams that a job reads.

use std::fmt;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc;
use std::time::Duration;

use xxhash_rust::xxh3::Xxh3;

use super::Batch;
use super::batcher::Batcher;
use super::container::{self, Failure};
use crate::diagnostics::{Diagnostic, Observer, Topic};
use crate::notation::ReadOptions;
use crate::{Error, Result};

/// Something to read games from: PGN or a book, plain or compressed.
///
/// Any path converts into one. A folder stands for the files under it, in order of name and with
/// hidden ones left out.
pub struct Input(Given);

enum Given {
    Path(PathBuf),
    Stream { stream: Box<dyn Read + Send>, name: String, identity: Option<String> },
}

impl Input {
    /// A stream whose games an import always adds. Diagnostics call it `stream`.
    pub fn stream(stream: impl Read + Send + 'static) -> Input {
        Input(Given::Stream { stream: Box::new(stream), name: "stream".to_owned(), identity: None })
    }

    /// A stream that is known by a name, as a file is by its path: an import skips the games that
    /// it has had under that name before.
    pub fn named_stream(name: &str, stream: impl Read + Send + 'static) -> Input {
        Input(Given::Stream { stream: Box::new(stream), name: name.to_owned(), identity: Some(name.to_owned()) })
    }

    /// Standard input, under a name or with none.
    pub fn stdin(name: Option<&str>) -> Input {
        let (name, identity) = (name.unwrap_or("stdin").to_owned(), name.map(str::to_owned));
        Input(Given::Stream { stream: Box::new(io::stdin()), name, identity })
    }
}

impl<P: AsRef<Path>> From<P> for Input {
    fn from(path: P) -> Input {
        Input(Given::Path(path.as_ref().to_owned()))
    }
}

impl fmt::Debug for Input {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Given::Path(path) => f.debug_tuple("Input").field(path).finish(),
            Given::Stream { name, .. } => f.debug_tuple("Input").field(name).finish_non_exhaustive(),
        }
    }
}

enum Origin {
    File(PathBuf),
    Stream(Box<dyn Read + Send>),
}

/// One file or stream.
pub struct Source {
    /// The name in messages.
    pub name: String,
    /// What it is known by from one import to the next: a file's full path, or a stream's name.
    pub identity: Option<String>,
    /// The length of a regular file.
    pub size: Option<u64>,
    /// Whether it was found in a folder, where files of other kinds are to be expected.
    pub in_folder: bool,
    origin: Origin,
}

/// The bytes that have been read of all sources, for a progress bar on another thread.
#[derive(Default)]
pub struct ByteCount(AtomicU64);

impl ByteCount {
    pub(crate) fn bytes(&self) -> u64 {
        self.0.load(Ordering::Relaxed)
    }

    pub(crate) fn add(&self, bytes: u64) {
        self.0.fetch_add(bytes, Ordering::Relaxed);
    }
}

/// Lists the sources, with the files of a folder in order of name and hidden ones left out.
/// A path that is missing fails here, before any work is done.
pub fn expand(inputs: Vec<Input>) -> Result<Vec<Source>> {
    let mut sources = Vec::new();
    for input in inputs {
        match input.0 {
            Given::Stream { stream, name, identity } => {
                sources.push(Source { name, identity, size: None, in_folder: false, origin: Origin::Stream(stream) });
            }
            Given::Path(path) if path.is_dir() => {
                let walk = walkdir::WalkDir::new(&path).follow_links(true).sort_by_file_name().into_iter();
                for entry in walk
                    .filter_entry(|entry| entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b"."))
                {
                    let entry = entry.map_err(|cause| Error::input(path.display().to_string(), cause.into()))?;
                    if entry.file_type().is_file() {
                        sources.push(Source::file(entry.into_path(), true)?);
                    }
                }
            }
            Given::Path(path) => sources.push(Source::file(path, false)?),
        }
    }
    Ok(sources)
}

/// A path as text. A byte that is no UTF-8 leaves its number, so that two files never share a name.
pub fn identity_of(path: &Path) -> String {
    let mut text = String::new();
    for chunk in path.as_os_str().as_encoded_bytes().utf8_chunks() {
        text.push_str(chunk.valid());
        text.extend(chunk.invalid().iter().map(|byte| format!("\u{fffd}{byte:02X}")));
    }
    text
}

impl Source {
    fn file(path: PathBuf, in_folder: bool) -> Result<Source> {
        let name = path.display().to_string();
        let metadata = path.metadata().map_err(|cause| Error::input(&name, cause))?;
        // A pipe such as /dev/fd/63 has a path, but is another stream each time.
        let size = metadata.is_file().then_some(metadata.len());
        let identity = size.map(|_| identity_of(path.canonicalize().as_ref().unwrap_or(&path)));
        Ok(Source { name, identity, size, in_folder, origin: Origin::File(path) })
    }

    /// The path of a regular file.
    pub fn path(&self) -> Option<&Path> {
        match &self.origin {
            Origin::File(path) if self.size.is_some() => Some(path),
            _ => None,
        }
    }

    /// A hash of a regular file's bytes.
    pub(crate) fn digest(&self) -> Result<Option<u64>> {
        let hash = |path| {
            let mut hasher = Xxh3::new();
            io::copy(&mut io::BufReader::with_capacity(1 << 18, File::open(path)?), &mut hasher)?;
            Ok(hasher.digest())
        };
        self.path().map(hash).transpose().map_err(|cause| Error::input(&self.name, cause))
    }

    /// Cuts the source into batches, and returns a hash of its bytes if it is chess text.
    /// The games before a fault are sent all the same.
    pub(crate) fn read(
        self,
        options: &ReadOptions,
        tally: &ByteCount,
        observer: &dyn Observer,
        send: &mut dyn FnMut(Batch) -> Result<()>,
    ) -> Result<Option<u64>> {
        let mut batcher = Batcher::new(options, observer, send)?;
        let fail = |cause| Error::input(&self.name, cause);
        let needs_seeking = self.path().map(container::needs_seeking).transpose().map_err(fail)?;
        let (digest, outcome) = if let (Some(true), Some(path)) = (needs_seeking, self.path()) {
            let file = Metered { inner: File::open(path).map_err(fail)?, tally, hasher: None };
            (self.digest()?, container::unpack_seekable(file, &self.name, 0, &mut batcher))
        } else {
            let stream: Box<dyn Read> = match self.origin {
                Origin::File(path) => Box::new(File::open(path).map_err(fail)?),
                Origin::Stream(stream) => Box::new(Interruptible::new(stream, observer)),
            };
            let mut stream = Metered { inner: stream, tally, hasher: Some(Xxh3::new()) };
            let outcome = container::unpack(&mut stream, &self.name, 0, &mut batcher);
            (stream.hasher.map(|hasher| hasher.digest()), outcome)
        };
        match outcome {
            Ok(()) => Ok(digest),
            Err(Failure::Foreign(what)) if self.in_folder => batcher.pass_over(&self.name, what).map(|()| None),
            Err(Failure::Foreign(what)) => Err(fail(io::Error::other(what))),
            Err(Failure::Fault(error)) => Err(error),
        }
    }
}

/// Runs `read` on each source. One that cannot be read does not keep the others out: its fault is
/// reported when it happens, and fails the job at the end.
pub fn each_source(
    sources: Vec<Source>,
    observer: &dyn Observer,
    mut read: impl FnMut(Source) -> Result<()>,
) -> Result<()> {
    let (total, mut failed) = (sources.len(), Vec::new());
    for source in sources {
        match read(source) {
            Err(Error::Input { name, cause }) if total > 1 => {
                observer.diagnostic(&Diagnostic::about_file(Topic::File, &name, cause.to_string()));
                failed.push((name, cause));
            }
            outcome => outcome?,
        }
    }
    let others = failed.len().saturating_sub(1);
    failed.into_iter().next().map_or(Ok(()), |(name, cause)| {
        let rest = if others == 0 {
            "the other files were read".to_owned()
        } else {
            format!("{others} more failed, and the rest were read")
        };
        Err(Error::input(name, io::Error::new(cause.kind(), format!("{cause}; {rest}"))))
    })
}

/// A stream read on a thread of its own, so that a job can stop while a pipe is silent.
struct Interruptible<'a> {
    chunks: mpsc::Receiver<io::Result<Vec<u8>>>,
    current: io::Cursor<Vec<u8>>,
    observer: &'a dyn Observer,
}

impl<'a> Interruptible<'a> {
    fn new(mut stream: Box<dyn Read + Send>, observer: &'a dyn Observer) -> Interruptible<'a> {
        let (sender, chunks) = mpsc::sync_channel(4);
        std::thread::spawn(move || {
            let mut buffer = vec![0; 1 << 17];
            loop {
                match stream.read(&mut buffer) {
                    Ok(0) => break,
                    Err(fault) if fault.kind() == io::ErrorKind::Interrupted => {}
                    read => {
                        let failed = read.is_err();
                        if sender.send(read.map(|length| buffer[..length].to_vec())).is_err() || failed {
                            break;
                        }
                    }
                }
            }
        });
        Interruptible { chunks, current: io::Cursor::default(), observer }
    }
}

impl Read for Interruptible<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.current.position() == self.current.get_ref().len() as u64 {
            match self.chunks.recv_timeout(Duration::from_millis(100)) {
                Ok(chunk) => self.current = io::Cursor::new(chunk?),
                Err(mpsc::RecvTimeoutError::Disconnected) => return Ok(0),
                Err(mpsc::RecvTimeoutError::Timeout) if self.observer.cancelled() => {
                    return Err(io::Error::other("interrupted"));
                }
                Err(mpsc::RecvTimeoutError::Timeout) => {}
            }
        }
        self.current.read(buffer)
    }
}

struct Metered<'a, R> {
    inner: R,
    tally: &'a ByteCount,
    hasher: Option<Xxh3>,
}

impl<R: Read> Read for Metered<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.inner.read(buffer)?;
        self.tally.add(length as u64);
        if let Some(hasher) = &mut self.hasher {
            hasher.update(&buffer[..length]);
        }
        Ok(length)
    }
}

impl<R: io::Seek> io::Seek for Metered<'_, R> {
    fn seek(&mut self, to: io::SeekFrom) -> io::Result<u64> {
        self.inner.seek(to)
    }
}
