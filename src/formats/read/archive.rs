//! Reads every member of a tar, 7z or ChessBase archive. One that cannot be read costs only itself, and
//! fails the archive at the end.

use std::fmt::Display;
use std::io::{self, BufRead, BufReader, Read, Seek};

use sevenz_rust2::{BlockDecoder, Password};

use super::batcher::Batcher;
use super::container::{Failure, unpack_member};
use crate::diagnostics::check_cancelled;
use crate::formats::{binary, chessbase};
use crate::{Error, Result};

const TAR_BLOCK: u64 = 512;

/// The members of one archive, as they are read.
pub(super) struct Members<'a, 'b> {
    archive: &'a str,
    depth: usize,
    batcher: &'a mut Batcher<'b>,
    first_fault: Option<Error>,
}

impl<'a, 'b> Members<'a, 'b> {
    pub(super) fn new(archive: &'a str, depth: usize, batcher: &'a mut Batcher<'b>) -> Self {
        Members { archive, depth, batcher, first_fault: None }
    }

    /// Reads a member by its content. Only what stops the whole job is an error.
    pub(super) fn read(&mut self, stream: &mut dyn Read, path: &str) -> Result<()> {
        if path.split('/').any(|part| part == "__MACOSX") {
            return Ok(());
        }
        let name = format!("{}/{path}", self.archive);
        match unpack_member(stream, &name, self.depth + 1, self.batcher) {
            Ok(()) => Ok(()),
            Err(Failure::Foreign(what)) => self.batcher.skip_file(&name, what),
            Err(Failure::Fault(fault)) => self.record(fault),
        }
    }

    /// The first fault becomes the archive's error, and the others are warnings.
    fn record(&mut self, fault: Error) -> Result<()> {
        match fault {
            Error::Input { name, cause } if self.first_fault.is_some() => {
                self.batcher.warn_of_file(&name, cause.to_string())
            }
            Error::Input { .. } => {
                self.first_fault = Some(fault);
                Ok(())
            }
            _ => Err(fault),
        }
    }

    /// Records that a member, or with no `path` the archive, cannot be opened.
    pub(super) fn unreadable(&mut self, path: Option<&str>, cause: impl Display) -> Result<()> {
        let (name, what) = match path {
            Some(path) => {
                (format!("{}/{path}", self.archive), "the member is damaged, encrypted or in an unknown compression")
            }
            None => (self.archive.to_owned(), "the archive is truncated, damaged or encrypted"),
        };
        self.record(Error::input(name, io::Error::other(format!("{what} ({cause})"))))
    }

    /// Reads the databases, whose files are all there only now.
    pub(super) fn finish(mut self) -> Result<()> {
        self.batcher.read_sets(self.archive).or_else(|fault| self.record(fault))?;
        self.first_fault.map_or(Ok(()), Err)
    }
}

pub(super) fn read_tar(stream: &mut dyn Read, name: &str, depth: usize, batcher: &mut Batcher) -> Result<()> {
    let mut members = Members::new(name, depth, batcher);
    let mut stream = Counted { inner: stream, bytes: 0, has_ended: false };
    let mut is_lost = false;
    // After a damaged header, each block is tried as the start of an archive.
    while !stream.has_ended {
        let (start, mut members_end, mut fault) = (stream.bytes, 0, None);
        let mut archive = tar::Archive::new(&mut stream);
        // Joined archives have an end marker between them.
        archive.set_ignore_zeros(true);
        for entry in archive.entries().map_err(|cause| Error::input(name, cause))? {
            match entry {
                Ok(entry) => {
                    let stored = entry.header().entry_size().unwrap_or(0).min(entry.size());
                    (members_end, is_lost) = (entry.raw_file_position().saturating_add(stored), false);
                    read_tar_member(entry, &mut members)?;
                }
                Err(cause) => fault = Some(cause.to_string()),
            }
        }
        let lacks_end = (stream.bytes - start).saturating_sub(members_end) < TAR_BLOCK;
        if let Some(fault) = fault.or_else(|| lacks_end.then(|| "it has no end marker".to_owned()))
            && !std::mem::replace(&mut is_lost, true)
        {
            members.unreadable(None, fault)?;
        }
        check_cancelled(members.batcher.observer)?;
    }
    members.finish()
}

/// The stream of a tar, whose own reader does not say whether it met the end marker.
struct Counted<'a> {
    inner: &'a mut dyn Read,
    bytes: u64,
    has_ended: bool,
}

impl Read for Counted<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.inner.read(buffer);
        match &read {
            Ok(0) => self.has_ended |= !buffer.is_empty(),
            Ok(length) => self.bytes += *length as u64,
            Err(cause) => self.has_ended |= cause.kind() != io::ErrorKind::Interrupted,
        }
        read
    }
}

fn read_tar_member(mut entry: tar::Entry<impl Read>, members: &mut Members) -> Result<()> {
    let kind = entry.header().entry_type();
    if !(kind.is_file() || kind.is_contiguous() || kind.is_gnu_sparse()) {
        return Ok(());
    }
    let mut path = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
    let mut has_map = false;
    for extension in entry.pax_extensions().into_iter().flatten().flatten().flatten() {
        match extension.key() {
            Ok("GNU.sparse.name") => path = String::from_utf8_lossy(extension.value_bytes()).into_owned(),
            Ok("GNU.sparse.major") => has_map = true,
            _ => {}
        }
    }
    let mut stream = BufReader::new(ExactLength { left: entry.size(), inner: entry });
    if has_map && let Err(cause) = skip_sparse_map(&mut stream) {
        return members.unreadable(Some(&path), cause);
    }
    members.read(&mut stream, &path)
}

/// A member whose own reader ends quietly where the archive is cut.
pub(super) struct ExactLength<R> {
    pub inner: R,
    pub left: u64,
}

impl<R: Read> Read for ExactLength<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.inner.read(buffer)?;
        self.left = self.left.saturating_sub(length as u64);
        if length == 0 && self.left > 0 && !buffer.is_empty() {
            Err(io::ErrorKind::UnexpectedEof.into())
        } else {
            Ok(length)
        }
    }
}

/// A sparse file in the pax format starts with lines of numbers that place its holes, padded to a
/// block. The holes are NUL bytes, which text does not need back.
fn skip_sparse_map(stream: &mut impl BufRead) -> io::Result<()> {
    let mut block = [0; 512];
    let (mut lines, mut wanted) = (0, None);
    while wanted.is_none_or(|wanted| lines < wanted) {
        stream.read_exact(&mut block)?;
        lines += block.iter().filter(|&&b| b == b'\n').count();
        if wanted.is_none() {
            let count = String::from_utf8_lossy(&block).lines().next().unwrap_or_default().parse::<u32>();
            wanted = Some(1 + 2 * count.map_err(io::Error::other)? as usize);
        }
    }
    Ok(())
}

pub(super) fn read_cbv(stream: impl BufRead, name: &str, depth: usize, batcher: &mut Batcher) -> Result<()> {
    let mut members = Members::new(name, depth, batcher);
    let mut archive = chessbase::archive::Archive::new(stream).map_err(|cause| Error::input(name, cause))?;
    loop {
        match archive.next_member() {
            Ok(Some(path)) if binary::may_hold_games(&path) => members.read(&mut archive, &path)?,
            Ok(Some(_)) => {}
            Ok(None) => return members.finish(),
            Err(cause) => return members.record(Error::input(name, cause)).and_then(|()| members.finish()),
        }
    }
}

pub(super) fn read_7z(mut file: impl Read + Seek, name: &str, depth: usize, batcher: &mut Batcher) -> Result<()> {
    let mut members = Members::new(name, depth, batcher);
    let password = Password::empty();
    let archive = match sevenz_rust2::Archive::read(&mut file, &password) {
        Ok(archive) => archive,
        Err(cause) => return members.unreadable(None, cause).and_then(|()| members.finish()),
    };
    for index in 0..archive.blocks.len() {
        // More threads would hold whole blocks in memory.
        let block = BlockDecoder::new(1, index, &archive, &password, &mut file);
        let paths: Vec<_> = block.entries().iter().map(|entry| entry.name().to_owned()).collect();
        let (mut outcome, mut started) = (Ok(()), 0);
        let walked = block.for_each_entries(&mut |entry, stream| {
            started += 1;
            if !entry.is_directory() {
                outcome = members.read(stream, entry.name());
            }
            Ok(outcome.is_ok())
        });
        outcome?;
        // The members of a block share one stream, so a fault costs the rest of them.
        if let Err(cause) = walked {
            let lost = &paths[started.min(paths.len().saturating_sub(1))..];
            lost.iter().try_for_each(|path| members.unreadable(Some(path), &cause))?;
        }
    }
    members.finish()
}
