//! Sorts a segment's entries and packs them. The keys are cut into parts, each small enough to sort
//! in cache, and each built on any thread.

use std::cell::Cell;

use super::{COMMON, Run, Totals, next_move, top};
use crate::store::Segment;
use crate::store::bytes::{BitWriter, put_varint, rice_parameter, seal};
use crate::store::columns::Score;

/// The rows for one range of keys, in order of id.
#[derive(Default)]
pub(in crate::store) struct Part {
    pub blocks: Vec<(i64, Vec<u8>)>,
    /// Each with its totals and its games.
    pub common: Vec<(i64, Vec<u8>, Vec<u8>)>,
}

#[derive(Clone, Copy, Default)]
struct Entry {
    key: u64,
    game: u32,
    next: u16,
    white_to_move: bool,
}

thread_local! {
    static BUFFERS: Cell<[Vec<Entry>; 2]> = const { Cell::new([Vec::new(), Vec::new()]) };
}

fn part_bits(segment: &Segment) -> u32 {
    segment.block_bits.saturating_sub(5).min(8)
}

pub(in crate::store) fn parts(segment: &Segment) -> usize {
    1 << part_bits(segment)
}

/// `runs` come with the offset of their first game, and `scores` are by offset.
pub(in crate::store) fn build_part(segment: &Segment, runs: &[(u32, Run)], scores: &[Score], part: usize) -> Part {
    let [mut sorted, mut spare] = BUFFERS.take();
    let mut rest = sort(segment, runs, part, &mut sorted, &mut spare);
    let mut packer = Packer {
        segment,
        scores,
        part: Part::default(),
        keys: Vec::new(),
        rare: Vec::new(),
        totals: Totals::default(),
        lists: Vec::new(),
    };
    let blocks = 1 << (segment.block_bits - part_bits(segment));
    for block in (part * blocks..(part + 1) * blocks).map(|block| block as u64) {
        let length = rest.partition_point(|entry| top(entry.key, segment.block_bits) == block);
        packer.block(block, rest.split_off_mut(..length).unwrap_or_default());
    }
    BUFFERS.set([sorted, spare]);
    packer.part
}

/// Two passes of a stable radix sort on the short key, so equal keys stay in the order of play.
fn sort<'a>(
    segment: &Segment,
    runs: &[(u32, Run)],
    part: usize,
    sorted: &'a mut Vec<Entry>,
    spare: &mut Vec<Entry>,
) -> &'a mut [Entry] {
    let width = 256 >> part_bits(segment);
    let bytes = part * width..(part + 1) * width;
    let bits = segment.key_bits - part_bits(segment);
    let (low_bits, high_bits) = (bits / 2, bits - bits / 2);
    let low = |key| top(key, segment.key_bits) as usize & ((1 << low_bits) - 1);
    let high = |key| top(key, segment.key_bits - low_bits) as usize & ((1 << high_bits) - 1);

    let (mut lows, mut highs) = (vec![0_u32; 1 << low_bits], vec![0_u32; 1 << high_bits]);
    for entry in runs.iter().flat_map(|(_, run)| run.with_top_bytes(&bytes)) {
        lows[low(entry.key)] += 1;
        highs[high(entry.key)] += 1;
    }
    let to_starts = |counts: &mut [u32]| counts.iter_mut().fold(0, |sum, count| sum + std::mem::replace(count, sum));
    let length = to_starts(&mut lows) as usize;
    to_starts(&mut highs);
    for buffer in [&mut *sorted, &mut *spare] {
        buffer.resize(buffer.len().max(length), Entry::default());
    }
    for (first, run) in runs {
        for entry in run.with_top_bytes(&bytes) {
            let place = &mut lows[low(entry.key)];
            spare[*place as usize] = Entry {
                key: entry.key,
                game: first + u32::from(entry.game / 2),
                next: entry.next,
                white_to_move: entry.game % 2 == 1,
            };
            *place += 1;
        }
    }
    for entry in &spare[..length] {
        let place = &mut highs[high(entry.key)];
        sorted[*place as usize] = *entry;
        *place += 1;
    }
    &mut sorted[..length]
}

struct Packer<'a> {
    segment: &'a Segment,
    scores: &'a [Score],
    part: Part,
    /// The block's common keys.
    keys: Vec<u64>,
    /// The block's other entries: what is left of the short key, and the game.
    rare: Vec<(u32, u32)>,
    totals: Totals,
    /// The games of each move of `totals`.
    lists: Vec<Vec<u32>>,
}

/// A game counts once for a position, at its first visit.
fn first_visits(entries: &[Entry]) -> impl Iterator<Item = &Entry> {
    entries.chunk_by(|a, b| a.game == b.game).map(|visits| &visits[0])
}

impl Packer<'_> {
    fn block(&mut self, block: u64, entries: &mut [Entry]) {
        let Segment { key_bits, block_bits, .. } = *self.segment;
        let short = |entry: &Entry| (top(entry.key, key_bits) & ((1 << (key_bits - block_bits)) - 1)) as u32;
        let id = self.segment.row_id(block << 20);
        self.keys.clear();
        self.rare.clear();
        let mut at = 0;
        while let Some(&entry) = entries.get(at) {
            // One look ahead tells a rare entry, with no branch on the length of each run.
            if entries.get(at + COMMON - 1).is_none_or(|ahead| short(ahead) != short(&entry)) {
                if self.rare.last() != Some(&(short(&entry), entry.game)) {
                    self.rare.push((short(&entry), entry.game));
                }
                at += 1;
                continue;
            }
            let length = entries[at..].partition_point(|other| short(other) == short(&entry));
            let run = &mut entries[at..at + length];
            at += length;
            if run.iter().any(|other| other.key != entry.key) {
                // Nearly all belong to one key, so this stable sort finds long runs.
                run.sort_by_key(|entry| entry.key);
            }
            for same in run.chunk_by(|a, b| a.key == b.key) {
                if first_visits(same).nth(COMMON - 1).is_some() {
                    self.common(id + self.keys.len() as i64, same);
                    self.keys.push(same[0].key);
                } else {
                    self.rare.extend(first_visits(same).map(|entry| (short(entry), entry.game)));
                }
            }
        }

        let mut blob = Vec::with_capacity(16 + 8 * self.keys.len() + 3 * self.rare.len());
        put_varint(&mut blob, self.keys.len() as u64);
        blob.extend(self.keys.iter().flat_map(|key| key.to_le_bytes()));
        put_varint(&mut blob, self.rare.len() as u64);
        let (k, game_bits) = (rice_parameter(1 << (key_bits - block_bits), self.rare.len()), self.segment.game_bits());
        let (mut bits, mut last) = (BitWriter::new(&mut blob), 0);
        for &(short, game) in &self.rare {
            bits.put_rice(short - std::mem::replace(&mut last, short), k);
            bits.put(game, game_bits);
        }
        bits.finish();
        self.part.blocks.push((id, seal(blob, self.segment.seed(id))));
    }

    fn common(&mut self, id: i64, entries: &[Entry]) {
        self.totals.moves.clear();
        self.totals.top.clear();
        for entry in first_visits(entries) {
            let place = self.totals.add(
                entry.game.into(),
                next_move(entry.next),
                self.scores[entry.game as usize],
                entry.white_to_move,
            );
            if place == self.lists.len() {
                self.lists.push(Vec::new());
            }
            self.lists[place].push(entry.game);
        }
        let mut games = Vec::with_capacity(entries.len() * 2 + 16);
        let mut bits = BitWriter::new(&mut games);
        for list in &mut self.lists[..self.totals.moves.len()] {
            let (k, mut least) = (rice_parameter(self.segment.span.into(), list.len()), 0);
            for game in list.drain(..) {
                bits.put_rice(game - std::mem::replace(&mut least, game + 1), k);
            }
        }
        bits.finish();
        let seed = self.segment.seed(id);
        self.part.common.push((id, seal(self.totals.encode(), seed), seal(games, !seed)));
    }
}
