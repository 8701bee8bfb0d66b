//! Reads every member of a tar, zip, 7z or ChessBase archive. One that cannot be read costs only itself, and
//! fails the archive at the end.

use std::fmt::Display;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};

use sevenz_rust2::{BlockDecoder, Password};
use zip::read::{ZipReadOptions, read_zipfile_from_stream, read_zipfile_from_stream_with_options};

use super::batcher::Batcher;
use super::container::{Failure, unpack};
use crate::formats::{binary, chessbase};
use crate::{Error, Result};

/// The members of one archive, as they are read.
struct Members<'a, 'b> {
    archive: &'a str,
    depth: usize,
    batcher: &'a mut Batcher<'b>,
    first_fault: Option<Error>,
}

impl Members<'_, '_> {
    /// Reads a member by its content. Only what stops the whole job is an error.
    fn read(&mut self, stream: &mut dyn Read, path: &str) -> Result<()> {
        if path.split('/').any(|part| part == "__MACOSX") {
            return Ok(());
        }
        let name = format!("{}/{path}", self.archive);
        let outcome = match self.batcher.take_for_set(&name, stream) {
            Ok(false) => unpack(stream, &name, self.depth + 1, self.batcher),
            taken => taken.map(drop).map_err(Failure::Fault),
        };
        match outcome {
            Ok(()) => Ok(()),
            Err(Failure::Foreign(what)) => self.batcher.pass_over(&name, what),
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
    fn unreadable(&mut self, path: Option<&str>, cause: impl Display) -> Result<()> {
        let (name, what) = match path {
            Some(path) => {
                (format!("{}/{path}", self.archive), "the member is damaged, encrypted or in an unknown compression")
            }
            None => (self.archive.to_owned(), "the archive is truncated, damaged or encrypted"),
        };
        self.record(Error::input(name, io::Error::other(format!("{what} ({cause})"))))
    }

    /// Reads the databases, whose files are all there only now.
    fn finish(mut self) -> Result<()> {
        self.batcher.read_sets(self.archive).or_else(|fault| self.record(fault))?;
        self.first_fault.map_or(Ok(()), Err)
    }
}

pub(super) fn read_tar(stream: &mut dyn Read, name: &str, depth: usize, batcher: &mut Batcher) -> Result<()> {
    let mut members = Members { archive: name, depth, batcher, first_fault: None };
    let mut archive = tar::Archive::new(stream);
    // Joined archives have an end marker between them.
    archive.set_ignore_zeros(true);
    for entry in archive.entries().map_err(|cause| Error::input(name, cause))? {
        match entry {
            Ok(entry) => read_tar_member(entry, &mut members)?,
            Err(cause) => {
                members.unreadable(None, cause)?;
                break;
            }
        }
    }
    members.finish()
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

/// A member of a tar, whose own reader ends quietly where the archive is cut.
struct ExactLength<R> {
    inner: R,
    left: u64,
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
    let mut members = Members { archive: name, depth, batcher, first_fault: None };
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
    let mut members = Members { archive: name, depth, batcher, first_fault: None };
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

pub(super) fn read_zip(mut file: impl Read + Seek, name: &str, depth: usize, batcher: &mut Batcher) -> Result<()> {
    let mut members = Members { archive: name, depth, batcher, first_fault: None };
    match zip::ZipArchive::new(&mut file) {
        Ok(archive) if archive.has_duplicate_names() => {
            let (directory, base) = (archive.central_directory_start(), archive.offset());
            read_zip_records(&mut file, directory, base, &mut members)?;
        }
        Ok(mut archive) => {
            let paths: Vec<_> =
                archive.file_names_raw().map(|path| String::from_utf8_lossy(path).into_owned()).collect();
            for (index, path) in paths.iter().enumerate() {
                match archive.by_index(index) {
                    Ok(mut entry) if entry.is_file() => members.read(&mut entry, path)?,
                    Ok(_) => {}
                    Err(cause) => members.unreadable(Some(path), cause)?,
                }
            }
        }
        Err(missing_contents) => {
            // The members before a cut can still be read from the front.
            file.rewind().map_err(|cause| Error::input(name, cause))?;
            while let Ok(Some(mut entry)) = read_zipfile_from_stream(&mut file) {
                let path = String::from_utf8_lossy(entry.name_raw()).into_owned();
                members.read(&mut entry, &path)?;
            }
            members.unreadable(None, missing_contents)?;
        }
    }
    members.finish()
}

/// The `zip` crate lists one member of each name. This opens every record of the central directory
/// at offset `directory` (APPNOTE.TXT, section 4.3.12).
fn read_zip_records(file: &mut (impl Read + Seek), mut directory: u64, base: u64, members: &mut Members) -> Result<()> {
    let mut record = [0; 46];
    while file.seek(SeekFrom::Start(directory)).and_then(|_| file.read_exact(&mut record)).is_ok()
        && record.starts_with(b"PK\x01\x02")
    {
        let field =
            |at: usize, width: usize| record[at..at + width].iter().rev().fold(0, |n, &b| n << 8 | u64::from(b));
        directory += 46 + field(28, 2) + field(30, 2) + field(32, 2);
        let options = ZipReadOptions::new()
            .override_crc(field(16, 4) as u32)
            .override_compressed_size(field(20, 4))
            .override_uncompressed_size(field(24, 4));
        let found = file.seek(SeekFrom::Start(base + field(42, 4)));
        match found.map_err(Into::into).and_then(|_| read_zipfile_from_stream_with_options(file, options)) {
            Ok(Some(mut entry)) => {
                let path = String::from_utf8_lossy(entry.name_raw()).into_owned();
                members.read(&mut entry, &path)?;
            }
            Ok(None) => members.unreadable(None, "a member is not where its record says")?,
            Err(cause) => members.unreadable(None, cause)?,
        }
    }
    Ok(())
}
