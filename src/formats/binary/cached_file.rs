//! One file of a database, read at any offset.

use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;

use crate::{Error, Result};

const PAGE: u64 = 4096;
/// The cache of a file that is read mostly from front to back.
const FEW_PAGES: usize = 16;
/// The cache of a file of names, which games refer to in any order.
const MANY_PAGES: usize = 2048;

/// `Read + Seek` as one trait object.
pub(crate) trait ReadSeek: Read + Seek {}

impl<T: Read + Seek> ReadSeek for T {}

/// An open file with a small cache.
pub(crate) struct CachedFile {
    name: String,
    file: Box<dyn ReadSeek>,
    start: u64,
    len: u64,
    /// A page's number and bytes, in the slot that the number selects.
    pages: Vec<(u64, Vec<u8>)>,
    /// The bytes that [`CachedFile::append_record`] may still read.
    bytes_left: u64,
}

impl CachedFile {
    pub(crate) fn new(name: String, mut file: impl ReadSeek + 'static) -> Result<CachedFile> {
        let len = file.seek(SeekFrom::End(0)).map_err(|cause| Error::input(&name, cause))?;
        Ok(CachedFile::of_span(name, file, 0..len))
    }

    /// A file that lies within another.
    pub(crate) fn of_span(name: String, file: impl ReadSeek + 'static, span: Range<u64>) -> CachedFile {
        let (start, len, pages) = (span.start, span.end - span.start, vec![(u64::MAX, Vec::new()); FEW_PAGES]);
        CachedFile {
            name,
            file: Box::new(file),
            start,
            len,
            pages,
            bytes_left: len.saturating_mul(4).saturating_add(64 << 20),
        }
    }

    pub(crate) fn for_random_access(mut self) -> CachedFile {
        self.pages = vec![(u64::MAX, Vec::new()); MANY_PAGES];
        self
    }

    /// The name in messages.
    pub(crate) fn name(&self) -> &str {
        &self.name
    }

    /// The name without its folders.
    pub(crate) fn short_name(&self) -> &str {
        self.name.rsplit(['/', '\\']).next().unwrap_or_default()
    }

    pub(crate) fn len(&self) -> u64 {
        self.len
    }

    /// An error that names this file.
    pub(crate) fn error(&self, message: impl Into<String>) -> Error {
        Error::input(&self.name, io::Error::new(io::ErrorKind::InvalidData, message.into()))
    }

    /// The error of a file that should have had `wanted` bytes.
    pub(crate) fn cut_short(&self, wanted: u64) -> Error {
        self.error(format!("the file is cut short or damaged: it has {} bytes, and should have {wanted}", self.len))
    }

    pub(crate) fn holds(&self, offset: u64, length: u64) -> bool {
        offset.checked_add(length).is_some_and(|end| end <= self.len)
    }

    /// Fills `out` with the bytes at an offset.
    pub(crate) fn read(&mut self, mut offset: u64, mut out: &mut [u8]) -> Result<()> {
        if !self.holds(offset, out.len() as u64) {
            return Err(self.cut_short(offset.saturating_add(out.len() as u64)));
        }
        while !out.is_empty() {
            let page = &self.page(offset / PAGE)?[(offset % PAGE) as usize..];
            let (filled, rest) = out.split_at_mut(page.len().min(out.len()));
            filled.copy_from_slice(&page[..filled.len()]);
            (offset, out) = (offset + filled.len() as u64, rest);
        }
        Ok(())
    }

    pub(crate) fn array<const N: usize>(&mut self, offset: u64) -> Result<[u8; N]> {
        let mut bytes = [0; N];
        self.read(offset, &mut bytes).map(|()| bytes)
    }

    /// Appends the bytes of one game. Games do not overlap, so an index that asks for the file several
    /// times over is damaged, and could keep us reading for ever.
    pub(crate) fn append_record(&mut self, offset: u64, length: usize, out: &mut Vec<u8>) -> Result<()> {
        let left = self.bytes_left.checked_sub(length as u64);
        self.bytes_left = left.ok_or_else(|| self.error("the database is damaged: its games overlap in this file"))?;
        let start = out.len();
        out.resize(start + length, 0);
        self.read(offset, &mut out[start..])
    }

    fn page(&mut self, number: u64) -> Result<&[u8]> {
        let slot = number as usize & (self.pages.len() - 1);
        let (cached, bytes) = &mut self.pages[slot];
        if *cached != number {
            *cached = u64::MAX;
            bytes.resize(PAGE.min(self.len - number * PAGE) as usize, 0);
            let read =
                self.file.seek(SeekFrom::Start(self.start + number * PAGE)).and_then(|_| self.file.read_exact(bytes));
            read.map_err(|cause| Error::input(&self.name, cause))?;
            *cached = number;
        }
        Ok(bytes)
    }
}
