//! Sorts a segment's entries and packs them. The keys are cut into parts, each small enough to sort
//! in cache, and each built on any thread.

use std::cell::Cell;

use super::{COMMON, MATERIAL, Run, Tally, Totals, next_move, top};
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
    /// A buffer for each block of a part, kept from one part to the next.
    static BLOCKS: Cell<Vec<Vec<Entry>>> = const { Cell::new(Vec::new()) };
}

fn part_bits(segment: &Segment) -> u32 {
    segment.block_bits.saturating_sub(5).min(8)
}

pub(in crate::store) fn parts(segment: &Segment) -> usize {
    1 << part_bits(segment)
}

/// `runs` come with the offset of their first game, and `scores` are by offset.
pub(in crate::store) fn build_part(segment: &Segment, runs: &[(u32, Run)], scores: &[Score], part: usize) -> Part {
    let (width, count) = (256 >> part_bits(segment), 1 << (segment.block_bits - part_bits(segment)));
    let mut blocks = BLOCKS.take();
    blocks.resize_with(count, Vec::new);
    for (first, run) in runs {
        for entry in run.with_top_bytes(&(part * width..(part + 1) * width)) {
            let (game, white_to_move) = (first + u32::from(entry.game / 2), entry.game % 2 == 1);
            blocks[top(entry.key, segment.block_bits) as usize & (count - 1)].push(Entry {
                key: entry.key,
                game,
                next: entry.next,
                white_to_move,
            });
        }
    }
    let mut packer = Packer {
        segment,
        scores,
        part: Part::default(),
        keys: Vec::new(),
        rare: Vec::new(),
        gathered: Vec::new(),
        totals: Totals::default(),
        lists: Vec::new(),
    };
    let mut spare = Vec::new();
    for (index, entries) in blocks.iter_mut().enumerate() {
        sort(segment, entries, &mut spare);
        packer.block((part * count + index) as u64, entries);
        entries.clear();
        // A popular position swells its block a hundredfold, and another block next time.
        entries.shrink_to(1024);
    }
    BLOCKS.set(blocks);
    packer.part
}

/// Two passes of a stable radix sort on the short key, so equal keys stay in the order of play.
fn sort(segment: &Segment, entries: &mut [Entry], spare: &mut Vec<Entry>) {
    const DIGIT: u32 = 6;
    let shift = 64 - segment.key_bits;
    if segment.key_bits - segment.block_bits > 2 * DIGIT {
        return entries.sort_by_key(|entry| entry.key >> shift);
    }
    let digit = |entry: &Entry, place: u32| (entry.key >> shift >> (DIGIT * place)) as usize % (1 << DIGIT);
    // Bits of the block's own number may reach into the high digit, but they are the same in all.
    let mut starts = [[0_u32; 1 << DIGIT]; 2];
    for entry in &*entries {
        starts[0][digit(entry, 0)] += 1;
        starts[1][digit(entry, 1)] += 1;
    }
    spare.resize(spare.len().max(entries.len()), Entry::default());
    let mut pass = |place: u32, from: &[Entry], to: &mut [Entry]| {
        let starts = &mut starts[place as usize];
        starts.iter_mut().fold(0, |sum, count| sum + std::mem::replace(count, sum));
        for entry in from {
            let start = &mut starts[digit(entry, place)];
            to[*start as usize] = *entry;
            *start += 1;
        }
    };
    pass(0, entries, spare);
    pass(1, &spare[..entries.len()], entries);
}

struct Packer<'a> {
    segment: &'a Segment,
    scores: &'a [Score],
    part: Part,
    /// The block's common keys.
    keys: Vec<u64>,
    /// The block's other entries: what is left of the short key, and the game.
    rare: Vec<(u32, u32)>,
    /// The scores of a common key's entries.
    gathered: Vec<Score>,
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
        let (shift, mask) = (64 - key_bits, (1 << (key_bits - block_bits)) - 1);
        let short = move |entry: &Entry| (entry.key >> shift) as u32 & mask;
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

        let mut blob = Vec::with_capacity(32 + 8 * self.keys.len() + 3 * self.rare.len());
        put_varint(&mut blob, self.keys.len() as u64);
        blob.extend(self.keys.iter().flat_map(|key| key.to_le_bytes()));
        put_varint(&mut blob, self.rare.len() as u64);
        let (k, game_bits) = (rice_parameter(1 << (key_bits - block_bits), self.rare.len()), self.segment.game_bits());
        let (mut bits, mut last) = (BitWriter::new(&mut blob), 0);
        for &(short, game) in &self.rare {
            bits.put_rice(short - std::mem::replace(&mut last, short), k, game, game_bits);
        }
        bits.finish();
        self.part.blocks.push((id, seal(blob, self.segment.seed(id))));
    }

    fn common(&mut self, id: i64, entries: &[Entry]) {
        self.totals.moves.clear();
        self.totals.top.clear();
        self.lists.resize_with(self.lists.len().max(1), Vec::new);
        if entries[0].next == MATERIAL {
            // Only the list is ever asked for, so the games all count as unfinished.
            self.lists[0].extend(first_visits(entries).map(|entry| entry.game));
            self.totals
                .moves
                .push((None, Tally { results: [self.lists[0].len() as u64, 0, 0, 0], ..Tally::default() }));
        } else {
            // In a loop of their own, the cache misses overlap.
            self.gathered.clear();
            self.gathered.extend(entries.iter().map(|entry| self.scores[entry.game as usize]));
            let mut last = None;
            for (entry, &score) in
                entries.iter().zip(&self.gathered).filter(|(entry, _)| last.replace(entry.game) != Some(entry.game))
            {
                let place = self.totals.add(entry.game.into(), next_move(entry.next), score, entry.white_to_move);
                if place == self.lists.len() {
                    self.lists.push(Vec::new());
                }
                self.lists[place].push(entry.game);
            }
        }
        let mut games = Vec::with_capacity(entries.len() * 2 + 16);
        let mut bits = BitWriter::new(&mut games);
        for list in &mut self.lists[..self.totals.moves.len()] {
            let (k, mut least) = (rice_parameter(self.segment.span.into(), list.len()), 0);
            for game in list.drain(..) {
                bits.put_rice(game - std::mem::replace(&mut least, game + 1), k, 0, 0);
            }
        }
        bits.finish();
        let seed = self.segment.seed(id);
        self.part.common.push((id, seal(self.totals.encode(), seed), seal(games, !seed)));
    }
}
