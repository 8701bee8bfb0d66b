//! The file of names: players, events, sites and rounds, each kind with ids of its own.

use std::ops::Range;

use encoding_rs::Encoding;

use super::Scid;
use crate::Result;
use crate::formats::binary::CachedFile;
use crate::formats::binary::bytes::big;
use crate::formats::binary::text::TextSample;

/// The names are held in memory. Those of ten million games take a tenth of this.
const MAX_BYTES: usize = 256 << 20;

pub(super) struct Names {
    file_name: String,
    text: Vec<u8>,
    /// Where each player, event, site and round is in the text.
    spans: [Vec<Range<u32>>; 4],
}

impl Names {
    pub(super) fn read(mut file: CachedFile, version: Scid) -> Result<Names> {
        let mut names = Names { file_name: file.short_name().to_owned(), text: Vec::new(), spans: Default::default() };
        let too_large = format!("the names take more than the limit of {} MiB", MAX_BYTES >> 20);
        if file.len() > MAX_BYTES as u64 {
            return Err(file.error(too_large));
        }
        let mut bytes = vec![0; file.len() as usize];
        file.read(0, &mut bytes)?;
        match if version == Scid::V5 { names.read_in_order(&bytes) } else { names.read_sorted(&bytes) } {
            // Zeros are what a failed copy leaves, and no name has one.
            Some(()) if !names.text.contains(&0) => Ok(names),
            None if names.is_too_large() => Err(file.error(too_large)),
            _ => Err(file.error("the file is cut short or damaged")),
        }
    }

    fn is_too_large(&self) -> bool {
        self.text.len() + self.spans.iter().map(|spans| size_of_val(&spans[..])).sum::<usize>() > MAX_BYTES
    }

    /// Versions 3 and 4. A name has its id and frequency, and shares a prefix with the one before.
    fn read_sorted(&mut self, mut bytes: &[u8]) -> Option<()> {
        let head = bytes.split_off(..36).filter(|head| head.starts_with(b"Scid.sn\0"))?;
        for kind in 0..4 {
            let [count, most_frequent] = [12, 24].map(|at| big(&head[at + 3 * kind..][..3]) as usize);
            let id_bytes = if count < 1 << 16 { 2 } else { 3 };
            let frequency_bytes = 1 + usize::from(most_frequent >= 1 << 8) + usize::from(most_frequent >= 1 << 16);
            if count * (id_bytes + frequency_bytes + 1) > bytes.len() {
                return None;
            }
            self.spans[kind] = vec![0..0; count];
            let (mut previous, mut seen) = (self.text.len(), vec![false; count]);
            for place in 0..count {
                let id = big(&bytes.split_off(..id_bytes + frequency_bytes)?[..id_bytes]) as usize;
                let length = usize::from(*bytes.split_off_first()?);
                let shared = if place == 0 { 0 } else { usize::from(*bytes.split_off_first()?) };
                let start = self.text.len();
                if previous + shared > start || std::mem::replace(seen.get_mut(id)?, true) || self.is_too_large() {
                    return None;
                }
                self.text.extend_from_within(previous..previous + shared);
                self.text.extend(bytes.split_off(..length.checked_sub(shared)?)?);
                *self.spans[kind].get_mut(id)? = start as u32..self.text.len() as u32;
                previous = start;
            }
        }
        Some(())
    }

    /// Version 5. Names come in the order of their ids, each after a varint of its length and kind.
    fn read_in_order(&mut self, mut bytes: &[u8]) -> Option<()> {
        const ABOUT_THE_DATABASE: usize = 4;
        while !bytes.is_empty() {
            // That would be the empty name twice.
            if bytes.starts_with(&[0, 0]) {
                return None;
            }
            let last = bytes.iter().take(4).position(|&byte| byte < 128)?;
            let varint = bytes.split_off(..=last)?.iter().rfold(0, |sum, &byte| sum << 7 | usize::from(byte & 127));
            let (name, start) = (bytes.split_off(..varint >> 3)?, self.text.len() as u32);
            if varint & 7 != ABOUT_THE_DATABASE {
                self.text.extend(name);
                self.spans.get_mut(varint & 7)?.push(start..self.text.len() as u32);
            }
            if self.is_too_large() {
                return None;
            }
        }
        Some(())
    }

    pub(super) fn file_name(&self) -> &str {
        &self.file_name
    }

    fn at(&self, span: &Range<u32>) -> &[u8] {
        &self.text[span.start as usize..span.end as usize]
    }

    /// The event, site, round, White and Black that have these ids.
    pub(super) fn of_game(&self, ids: [u32; 5]) -> [Option<&[u8]>; 5] {
        const KINDS: [usize; 5] = [1, 2, 3, 0, 0];
        std::array::from_fn(|field| self.spans[KINDS[field]].get(ids[field] as usize).map(|span| self.at(span)))
    }

    pub(super) fn encoding(&self) -> &'static Encoding {
        let mut sample = TextSample::default();
        self.spans.iter().flatten().for_each(|span| sample.add(self.at(span)));
        sample.encoding()
    }
}
