//! Reads every member of a zip file, which may be several joined, cut short, or at the end of a program.
//!
//! Sections are those of APPNOTE.TXT. The `zip` crate always gets a `&mut dyn ReadSeek`, so that it is compiled once.

use std::io::{self, BufRead, Read, Seek, SeekFrom};

use zip::read::{ZipFile, ZipReadOptions, read_zipfile_from_stream_with_options};
use zip::result::ZipResult;

use super::archive::{ExactLength, Members};
use super::batcher::Batcher;
use super::container::Failure;
use crate::formats::binary::ReadSeek;
use crate::{Error, Result};

/// The length of the record that ends an archive, without its comment (section 4.3.16).
const END_RECORD: u64 = 22;

fn number(bytes: &[u8]) -> u64 {
    bytes.iter().rev().fold(0, |sum, &byte| sum << 8 | u64::from(byte))
}

fn bytes_at<const N: usize>(file: &mut (impl Read + Seek), at: u64) -> Option<[u8; N]> {
    let mut bytes = [0; N];
    file.seek(SeekFrom::Start(at)).and_then(|_| file.read_exact(&mut bytes)).ok().map(|()| bytes)
}

pub(super) fn read_zip(
    mut file: impl BufRead + Seek,
    name: &str,
    depth: usize,
    batcher: &mut Batcher,
) -> Result<(), Failure> {
    let (mut members, fail) = (Members::new(name, depth, batcher), |cause| Error::input(name, cause));
    let boundaries = boundaries(&mut file).map_err(fail)?;
    if boundaries.is_empty() {
        let what =
            "there is no whole zip archive in this file; if it is a program or a part of a split archive, unpack it";
        return Err(Failure::foreign(name, what));
    }
    for span in boundaries.windows(2) {
        file.seek(SeekFrom::Start(span[0])).map_err(fail)?;
        read_one(&mut (&mut file).take(span[1] - span[0]), &mut members)?;
    }
    Ok(members.finish()?)
}

/// Where each of the joined archives starts, and where the last one ends. Empty for a program that has none.
fn boundaries(file: &mut (impl Read + Seek)) -> io::Result<Vec<u64>> {
    let mut limit = file.seek(SeekFrom::End(0))?;
    if bytes_at(file, 0) != Some(*b"PK") {
        // The code of a program can look like an empty archive.
        let last = last_archive(file, limit)?.filter(|&(start, _)| bytes_at(file, start) != Some(*b"PK\x05\x06"));
        return Ok(last.map_or_else(Vec::new, |(start, _)| vec![start, limit]));
    }
    let mut found = vec![limit];
    while let Some((start, end)) = last_archive(file, limit)? {
        // What follows an archive is padding, or another that is cut short.
        found.extend((end < limit && bytes_at(file, end) == Some(*b"PK")).then_some(end));
        if start < END_RECORD || bytes_at(file, start) != Some(*b"PK") {
            break;
        }
        found.push(start);
        limit = start;
    }
    found.push(0);
    found.reverse();
    Ok(found)
}

/// The start and the end of the last whole archive before an offset.
fn last_archive(file: &mut (impl Read + Seek), mut limit: u64) -> io::Result<Option<(u64, u64)>> {
    let mut chunk = Vec::new();
    while limit >= END_RECORD {
        let from = limit.saturating_sub(1 << 16);
        chunk.resize((limit - from) as usize, 0);
        file.seek(SeekFrom::Start(from))?;
        file.read_exact(&mut chunk)?;
        let mut records = memchr::memmem::rfind_iter(&chunk, b"PK\x05\x06");
        if let Some(span) = records.find_map(|at| archive_ending(file, from + at as u64)) {
            return Ok(Some(span));
        }
        limit = from + 3;
    }
    Ok(None)
}

/// The start and the end of an archive, if its end record is at this offset. Its own offsets count from its start.
fn archive_ending(file: &mut (impl Read + Seek), at: u64) -> Option<(u64, u64)> {
    let record: [u8; END_RECORD as usize] = bytes_at(file, at)?;
    // Zip64 has a record of 56 bytes and a locator of 20 before it (sections 4.3.14 and 4.3.15).
    let long =
        at.checked_sub(76).and_then(|at| bytes_at::<56>(file, at)).filter(|long| long.starts_with(b"PK\x06\x06"));
    let (end, size, offset) = match long {
        Some(long) => (at - 76, number(&long[40..48]), number(&long[48..])),
        None => (at, number(&record[12..16]), number(&record[16..20])),
    };
    let directory = end.checked_sub(size)?;
    let is_there = size == 0 && offset == 0 || bytes_at(file, directory) == Some(*b"PK\x01\x02");
    is_there.then_some((directory.checked_sub(offset)?, at + END_RECORD + number(&record[20..])))
}

fn read_one(file: &mut (impl BufRead + Seek), members: &mut Members) -> Result<()> {
    match zip::ZipArchive::new(&mut *file as &mut dyn ReadSeek) {
        Ok(archive) if archive.has_duplicate_names() => {
            let (directory, base) = (archive.central_directory_start(), archive.offset());
            read_zip_records(file, directory, base, members)
        }
        Ok(mut archive) => {
            let paths: Vec<_> =
                archive.file_names_raw().map(|path| String::from_utf8_lossy(path).into_owned()).collect();
            paths.iter().enumerate().try_for_each(|(index, path)| match archive.by_index(index) {
                Ok(mut entry) if entry.is_file() => members.read(&mut entry, path),
                Ok(_) => Ok(()),
                Err(cause) => members.unreadable(Some(path), cause),
            })
        }
        Err(missing_contents) => {
            read_from_front(file, members).and_then(|()| members.unreadable(None, missing_contents))
        }
    }
}

/// The member whose own header is at an offset.
fn member_at<'a, R: Read + Seek>(
    file: &'a mut R,
    at: u64,
    options: ZipReadOptions<'a>,
) -> ZipResult<Option<ZipFile<'a, R>>> {
    file.seek(SeekFrom::Start(at))?;
    read_zipfile_from_stream_with_options(file, options)
}

/// Reads the members before a cut by their own headers (section 4.3.7).
fn read_from_front(file: &mut (impl BufRead + Seek), members: &mut Members) -> Result<()> {
    let mut next = Some(0);
    while let Some(at) = next.take()
        && let Some(header) = bytes_at::<30>(file, at)
    {
        let data = at + 30 + number(&header[26..28]) + number(&header[28..]);
        let (is_streamed, mut options) = (header[6] & 8 != 0, ZipReadOptions::new());
        if is_streamed {
            let descriptor = find_descriptor(file, data);
            options = match descriptor {
                Some((size, crc)) => options.override_compressed_size(size).override_crc(crc),
                None => options.override_compressed_size(u64::MAX).ignore_crc32(true),
            };
            // Its sizes have four bytes each, or eight.
            let mut ends = descriptor.into_iter().flat_map(|(size, _)| [16, 24].map(|length| data + size + length));
            next = ends.find(|&end| bytes_at(file, end) == Some(*b"PK\x03\x04"));
        }
        let mut stream: &mut dyn ReadSeek = &mut *file;
        let Ok(Some(entry)) = member_at(&mut stream, at, options) else { break };
        let (path, size) = (String::from_utf8_lossy(entry.name_raw()).into_owned(), entry.compressed_size());
        if !is_streamed {
            next = data.checked_add(size);
        }
        // A decompressor notices a cut by itself.
        let left = if entry.compression() == zip::CompressionMethod::Stored { size } else { 0 };
        members.read(&mut ExactLength { inner: entry, left }, &path)?;
    }
    Ok(())
}

/// The size and checksum of a member that was written to a pipe, which follow its data (section 4.3.9).
fn find_descriptor(file: &mut (impl BufRead + Seek), data: u64) -> Option<(u64, u32)> {
    file.seek(SeekFrom::Start(data)).ok()?;
    let (mut read, mut rest) = (0, [0; 11]);
    loop {
        read += file.skip_until(b'P').ok()? as u64;
        if *file.fill_buf().ok()?.first()? == b'K' {
            file.read_exact(&mut rest).ok()?;
            if rest.starts_with(b"K\x07\x08") && number(&rest[7..]) == (read - 1) & 0xffff_ffff {
                return Some((read - 1, number(&rest[3..7]) as u32));
            }
            file.seek_relative(-11).ok()?;
        }
    }
}

/// The `zip` crate lists one member of each name. This opens every record of the central directory
/// at offset `directory` (APPNOTE.TXT, section 4.3.12).
fn read_zip_records(mut file: &mut dyn ReadSeek, mut directory: u64, base: u64, members: &mut Members) -> Result<()> {
    let mut record = [0; 46];
    while file.seek(SeekFrom::Start(directory)).and_then(|_| file.read_exact(&mut record)).is_ok()
        && record.starts_with(b"PK\x01\x02")
    {
        let field = |at: usize, width: usize| number(&record[at..at + width]);
        directory += 46 + field(28, 2) + field(30, 2) + field(32, 2);
        let options = ZipReadOptions::new()
            .override_crc(field(16, 4) as u32)
            .override_compressed_size(field(20, 4))
            .override_uncompressed_size(field(24, 4));
        match member_at(&mut file, base + field(42, 4), options) {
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
