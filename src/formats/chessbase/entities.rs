//! The files of players, tournaments, annotators, sources, teams and game titles.
//!
//! Each has a little-endian header and then records of one size: nine bytes that link it into a search tree,
//! texts of fixed widths, numbers, and eight bytes that count the games.

use crate::Result;
use crate::formats::binary::CachedFile;
use crate::formats::binary::bytes::{before_zero, little, take_counted};
use crate::formats::binary::text::TextSample;

const MAGIC: u32 = 1_234_567_890;
const LINKS: u64 = 9;

/// The widths of an entity's texts, and of the numbers after them.
#[derive(Clone, Copy)]
pub(super) struct Layout(&'static [usize], usize);

pub(super) const PLAYER: Layout = Layout(&[30, 20], 0);
pub(super) const TOURNAMENT: Layout = Layout(&[40, 30], 11);
pub(super) const ANNOTATOR: Layout = Layout(&[45], 0);
pub(super) const SOURCE: Layout = Layout(&[25, 16], 10);
pub(super) const TEAM: Layout = Layout(&[45], 10);
/// In English, German, French, Spanish, Italian and Dutch.
pub(super) const TITLE: Layout = Layout(&[200; 6], 0);

pub(super) struct Entities {
    file: CachedFile,
    layout: Layout,
    start: u64,
    size: u64,
    count: u32,
    buffer: Vec<u8>,
}

impl Entities {
    pub(super) fn open(mut file: CachedFile, layout: Layout) -> Result<Entities> {
        let head: [u8; 28] = file.array(0)?;
        let [count, magic, size, extra] = [0, 8, 12, 24].map(|at| little(&head[at..at + 4]));
        let buffer = vec![0; layout.0.iter().sum::<usize>() + layout.1];
        if magic != MAGIC || size > 1 << 16 || count > 0 && (size as usize) < buffer.len() {
            return Err(file.error("this is not a ChessBase file, or its header is damaged"));
        }
        let (start, size) = (28 + u64::from(extra), LINKS + u64::from(size));
        let end = start + u64::from(count) * size;
        if end > file.len() {
            return Err(file.cut_short(end));
        }
        Ok(Entities { file: file.for_random_access(), layout, start, size, count, buffer })
    }

    pub(super) fn file_name(&self) -> &str {
        self.file.short_name()
    }

    /// Appends an entity without the leftovers that follow its texts, and returns whether there is one.
    /// A file with no entities has a blank one.
    pub(super) fn append(&mut self, id: u32, out: &mut Vec<u8>) -> Result<bool> {
        if id >= self.count {
            return Ok(id == 0);
        }
        self.file.read(self.start + u64::from(id) * self.size + LINKS, &mut self.buffer)?;
        let mut rest = &self.buffer[..];
        for &width in self.layout.0 {
            let text = before_zero(&rest[..width]).trim_ascii();
            out.push(text.len() as u8);
            out.extend_from_slice(text);
            rest = &rest[width..];
        }
        out.extend_from_slice(rest);
        // Even a blank entity has links, and a count of its games. Zeros throughout are what a failed copy leaves.
        if self.buffer.iter().any(|&byte| byte != 0) {
            return Ok(true);
        }
        let mut record = vec![0; self.size as usize];
        self.file.read(self.start + u64::from(id) * self.size, &mut record)?;
        Ok(record.iter().any(|&byte| byte != 0))
    }

    pub(super) fn gather_text(&mut self, sample: &mut TextSample) -> Result<()> {
        let mut entity = Vec::new();
        for id in 0..self.count {
            if sample.is_enough() {
                break;
            }
            entity.clear();
            self.append(id, &mut entity)?;
            let mut rest = &entity[..];
            self.layout.0.iter().filter_map(|_| take_counted(&mut rest)).for_each(|text| sample.add(text));
        }
        Ok(())
    }
}

/// The texts and the numbers of an entity that [`Entities::append`] wrote. A missing one is blank.
pub(super) fn split<const TEXTS: usize, const NUMBERS: usize>(mut entity: &[u8]) -> ([&[u8]; TEXTS], [u8; NUMBERS]) {
    let texts = std::array::from_fn(|_| take_counted(&mut entity).unwrap_or_default());
    (texts, entity.first_chunk().copied().unwrap_or([0; NUMBERS]))
}
