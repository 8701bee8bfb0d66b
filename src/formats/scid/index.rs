//! The index: a fixed number of bytes for each game.

use super::Scid;
use crate::Result;
use crate::formats::binary::CachedFile;
use crate::formats::binary::bytes::{big, little};

const DELETED: u32 = 1 << 3;

/// What the index says of a game, apart from where its names and moves are.
#[derive(Clone, Copy)]
pub(super) struct Summary {
    pub date: u32,
    pub event_date: u32,
    /// 0 unknown, 1 White won, 2 Black won, 3 drawn.
    pub result: u32,
    /// White's and Black's: the rating in 12 bits, under its kind.
    pub ratings: [u32; 2],
    pub eco: u32,
    pub flags: u32,
    pub plies: u32,
    pub is_chess960: bool,
}

impl Summary {
    pub(super) fn is_deleted(&self) -> bool {
        self.flags & DELETED != 0
    }

    pub(super) fn to_bytes(self) -> [[u8; 4]; 9] {
        let Summary { date, event_date, result, ratings: [white, black], eco, flags, plies, is_chess960 } = self;
        [date, event_date, result, white, black, eco, flags, plies, is_chess960.into()].map(u32::to_le_bytes)
    }

    pub(super) fn from_bytes(bytes: &[u8]) -> Summary {
        let words = bytes.as_chunks().0;
        let [date, event_date, result, white, black, eco, flags, plies, chess960] =
            std::array::from_fn(|index| words.get(index).copied().map_or(0, u32::from_le_bytes));
        Summary { date, event_date, result, ratings: [white, black], eco, flags, plies, is_chess960: chess960 != 0 }
    }
}

pub(super) struct IndexEntry {
    pub summary: Summary,
    /// The ids of the event, site, round, White and Black.
    pub names: [u32; 5],
    pub offset: u64,
    pub length: u32,
}

pub(super) struct Index {
    file: CachedFile,
    version: Scid,
    header: u64,
    entry: u64,
    /// The games that there should be.
    stated: u64,
}

impl Index {
    pub(super) fn open(mut file: CachedFile, version: Scid) -> Result<Index> {
        if version == Scid::V5 {
            return Ok(Index { stated: file.len().div_ceil(56), file, version, header: 0, entry: 56 });
        }
        let head: [u8; 17] = file.array(0)?;
        let (version, header, entry) = match big(&head[8..10]) {
            _ if !head.starts_with(b"Scid.si\0") => return Err(file.error("this is not a Scid index, or is damaged")),
            300 => (Scid::V3, 128, 46),
            400 => (Scid::V4, 182, 47),
            other => return Err(file.error(format!("version {other} of Scid's format is not supported"))),
        };
        Ok(Index { file, version, header, entry, stated: big(&head[14..17]).into() })
    }

    pub(super) fn len(&self) -> u64 {
        self.stated.min(self.file.len().saturating_sub(self.header) / self.entry)
    }

    pub(super) fn finish(&self) -> Result<()> {
        let wanted = self.header + self.stated * self.entry;
        if wanted > self.file.len() { Err(self.file.cut_short(wanted)) } else { Ok(()) }
    }

    pub(super) fn entry(&mut self, index: u64) -> Result<IndexEntry> {
        let offset = self.header + index * self.entry;
        Ok(match self.version {
            Scid::V3 => {
                // Version 4 added the seventh byte.
                let (old, mut bytes) = (self.file.array::<46>(offset)?, [0; 47]);
                bytes[..6].copy_from_slice(&old[..6]);
                bytes[7..].copy_from_slice(&old[6..]);
                version_4(&bytes)
            }
            Scid::V4 => version_4(&self.file.array(offset)?),
            Scid::V5 => version_5(&self.file.array(offset)?),
        })
    }
}

/// Big-endian. Ids have 16 bits of their own, and share a byte for their higher bits.
fn version_4(bytes: &[u8; 47]) -> IndexEntry {
    let (byte, short) = (|at: usize| u32::from(bytes[at]), |at: usize| big(&bytes[at..at + 2]));
    let id = |high: u32, at: usize| high << 16 | short(at);
    let dates = big(&bytes[25..29]);
    let (date, event) = (dates & 0xf_ffff, dates >> 20);
    // The event's year is kept as its distance from the game's, plus 4.
    let event_date =
        if event >> 9 == 0 { 0 } else { ((date >> 9) + (event >> 9)).saturating_sub(4) << 9 | event & 511 };
    IndexEntry {
        summary: Summary {
            date,
            event_date,
            result: byte(21) >> 4,
            ratings: [short(29), short(31)],
            eco: short(23),
            flags: id(byte(6) & 63, 7),
            plies: byte(38) >> 6 << 8 | byte(37),
            is_chess960: false,
        },
        names: [
            id(byte(14) >> 5, 15),
            id(byte(14) >> 2 & 7, 17),
            id(byte(14) & 3, 19),
            id(byte(9) >> 4, 10),
            id(byte(9) & 15, 12),
        ],
        offset: big(&bytes[..4]).into(),
        length: id(byte(6) >> 7, 4),
    }
}

/// Little-endian words, most of which hold two fields.
fn version_5(bytes: &[u8; 56]) -> IndexEntry {
    let word = |index: usize| little(&bytes[4 * index..4 * index + 4]);
    let low = |index: usize, bits: u32| word(index) & ((1 << bits) - 1);
    IndexEntry {
        summary: Summary {
            date: low(5, 20),
            event_date: low(6, 20),
            result: word(11) >> 16 & 3,
            ratings: [(word(11) >> 21 & 7) << 12 | word(5) >> 20, (word(11) >> 18 & 7) << 12 | word(6) >> 20],
            eco: low(11, 16),
            flags: low(7, 22),
            plies: word(7) >> 22,
            is_chess960: word(4) >> 31 != 0,
        },
        names: [low(2, 28), word(3), low(4, 31), low(0, 28), low(1, 28)],
        offset: u64::from(low(8, 15)) << 32 | u64::from(word(9)),
        length: word(8) >> 15,
    }
}
