//! A file or a stream of text, plain or packed, as a source.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::time::Duration;

use xxhash_rust::xxh3::Xxh3;

use super::batcher::Batcher;
use super::container::{self, Failure};
use super::{ByteCount, Feed, Source, SourceInfo};
use crate::diagnostics::Observer;
use crate::{Error, Result};

pub(super) struct TextSource {
    info: SourceInfo,
    origin: Origin,
}

enum Origin {
    /// A regular file, or a pipe with a path.
    File(PathBuf),
    Stream(Box<dyn Read + Send>),
}

impl TextSource {
    pub(super) fn file(info: SourceInfo, path: &Path) -> TextSource {
        TextSource { info, origin: Origin::File(path.to_owned()) }
    }

    pub(super) fn stream(info: SourceInfo, stream: Box<dyn Read + Send>) -> TextSource {
        TextSource { info, origin: Origin::Stream(stream) }
    }
}

impl Source for TextSource {
    fn info(&self) -> &SourceInfo {
        &self.info
    }

    fn digest(&self) -> Result<Option<u64>> {
        let hash = |path| {
            let mut hasher = Xxh3::new();
            io::copy(&mut io::BufReader::with_capacity(1 << 18, File::open(path)?), &mut hasher)?;
            Ok(hasher.digest())
        };
        self.info.path.as_ref().map(hash).transpose().map_err(|cause| Error::input(&self.info.name, cause))
    }

    fn read(self: Box<Self>, feed: &mut Feed) -> Result<Option<u64>> {
        let (name, path, bytes) = (&self.info.name, self.info.path.as_deref(), feed.bytes);
        let mut batcher = Batcher::new(feed.options, feed.observer, feed.send)?;
        let fail = |cause| Error::input(name, cause);
        let needs_seeking = path.map(container::needs_seeking).transpose().map_err(fail)?;
        let (digest, outcome) = if let (Some(true), Some(path)) = (needs_seeking, path) {
            let file = Metered { inner: File::open(path).map_err(fail)?, bytes, hasher: None };
            let digest = if feed.importing { self.digest()? } else { None };
            (digest, container::unpack_seekable(file, name, 0, &mut batcher))
        } else {
            let stream: Box<dyn Read> = match self.origin {
                Origin::File(file) if path.is_some() => Box::new(File::open(file).map_err(fail)?),
                Origin::File(pipe) => {
                    Box::new(Interruptible::new(Box::new(File::open(pipe).map_err(fail)?), feed.observer))
                }
                Origin::Stream(stream) => Box::new(Interruptible::new(stream, feed.observer)),
            };
            let mut stream = Metered { inner: stream, bytes, hasher: feed.importing.then(Xxh3::new) };
            let outcome = container::unpack(&mut stream, name, 0, &mut batcher);
            (stream.hasher.map(|hasher| hasher.digest()), outcome)
        };
        match outcome {
            Ok(()) => Ok(digest),
            Err(Failure::Foreign(what)) if self.info.in_folder => batcher.skip_file(name, what).map(|()| None),
            Err(Failure::Foreign(what)) => Err(fail(io::Error::other(what))),
            Err(Failure::Fault(error)) => Err(error),
        }
    }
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
    bytes: &'a ByteCount,
    hasher: Option<Xxh3>,
}

impl<R: Read> Read for Metered<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.inner.read(buffer)?;
        self.bytes.add(length as u64);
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
