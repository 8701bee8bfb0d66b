//! Packs a segment's entries. The keys are cut into parts, each small enough to stay in cache, and
//! each built on any thread.
//!
//! Entries come in the order of play, which is nearly the order of a block. So one pass counts the
//! keys' leading bits, a second deals the entries out, and little is left to sort.

use std::cell::Cell;
use std::hint::black_box;

use super::common::{CommonBlobs, Gatherer};
use super::rice::List;
use super::run::Entry;
use super::{COMMON, Run, top};
use crate::store::Segment;
use crate::store::bytes::{put_varint, seal};
use crate::store::columns::Score;

/// The rows for one range of keys, in order of id.
#[derive(Default)]
pub(in crate::store) struct Part {
    pub blocks: Vec<(i64, Vec<u8>)>,
    pub common: Vec<CommonBlobs>,
}

/// A block has this many bits of counters, which is one or two for each of its entries.
const COUNTER_BITS: u32 = 9;

/// What a thread keeps from one part to the next.
#[derive(Default)]
struct Buffers {
    /// How many entries start with the same bits. One that counts under `COMMON` is surely rare.
    counts: Vec<u8>,
    /// Those entries, block after block, each as its game above its short key.
    rare: Vec<u32>,
    /// One run's other entries.
    frequent: Vec<Entry>,
    gatherer: Gatherer,
}

thread_local! {
    static BUFFERS: Cell<Buffers> = Cell::default();
}

fn part_bits(segment: &Segment) -> u32 {
    segment.block_bits.saturating_sub(5).min(8)
}

pub(in crate::store) fn parts(segment: &Segment) -> usize {
    1 << part_bits(segment)
}

/// `runs` come with the offset of their first game, and `scores` are by offset.
pub(in crate::store) fn build_part(segment: &Segment, runs: &[(u32, Run)], scores: &[Score], part: usize) -> Part {
    let (width, blocks) = (256 >> part_bits(segment), 1 << (segment.block_bits - part_bits(segment)));
    let slices: Vec<_> =
        runs.iter().map(|(first, run)| (*first, run.with_top_bytes(part * width..(part + 1) * width))).collect();
    // The entries have long left the cache. A loop that does nothing else fetches many lines at once.
    black_box(slices.iter().flat_map(|(_, entries)| entries.iter().step_by(5)).fold(0, |all, entry| all ^ entry.key));
    let short_bits = segment.short_bits();
    let packed = |key: u64, game: u32| game << short_bits | segment.short_key(key);
    let mut buffers = BUFFERS.take();
    let Buffers { counts, rare, frequent, gatherer } = &mut buffers;

    counts.clear();
    counts.resize(blocks << COUNTER_BITS, 0);
    let (shift, mask) = (64 - segment.block_bits - COUNTER_BITS, counts.len() - 1);
    let (counts, counter) = (&mut counts[..=mask], |key: u64| (key >> shift) as usize & mask);
    for (_, entries) in &slices {
        for entry in *entries {
            let count = &mut counts[counter(entry.key)];
            *count += u8::from(*count < COMMON);
        }
    }

    // Each block has a place to spare, which takes the entries that it does not keep.
    let sizes =
        counts.chunks(1 << COUNTER_BITS).map(|counts| counts.iter().map(|&n| u16::from(n % COMMON)).sum::<u16>());
    let (mut starts, mut total) = (Vec::with_capacity(blocks), 0);
    for size in sizes {
        starts.push(total);
        total += usize::from(size) + 1;
    }
    rare.resize(rare.len().max(total), 0);
    let mut ends = starts.clone();
    for (first, entries) in &slices {
        frequent.resize(frequent.len().max(entries.len()), Entry::default());
        let (rare, frequent, mut found) = (&mut rare[..], &mut frequent[..entries.len()], 0);
        // Which way an entry goes cannot be predicted, so it is written to both, and kept in one.
        for entry in *entries {
            let counter = counter(entry.key);
            let (end, is_rare) = (&mut ends[counter >> COUNTER_BITS], counts[counter] < COMMON);
            rare[*end] = packed(entry.key, first + entry.game());
            frequent[found] = *entry;
            *end += usize::from(is_rare);
            found += usize::from(!is_rare);
        }
        gatherer.add(*first, &frequent[..found]);
    }

    let (mut built, mut keys, mut merged) = (Part::default(), Vec::new(), Vec::new());
    let mut gathered = gatherer.sorted().peekable();
    for (block, (start, end)) in (part * blocks..).zip(starts.into_iter().zip(ends)) {
        let id = segment.row_id((block as u64) << 20);
        keys.clear();
        merged.clear();
        merged.extend_from_slice(&rare[start..end]);
        if segment.block_bits < 8 {
            // The block spans several of a run's groups.
            merged.sort_unstable();
        }
        while let Some((key, visits)) = gathered.next_if(|(key, _)| top(*key, segment.block_bits) == block as u64) {
            if visits.len() >= COMMON.into() {
                built
                    .common
                    .push(CommonBlobs::new(segment, id + keys.len() as i64, visits, |game| scores[game as usize]));
                keys.push(key);
            } else {
                merged.extend(visits.iter().map(|visit| packed(key, visit.game)));
            }
        }
        settle(&mut merged);
        built.blocks.push((id, seal(encode_block(segment, &keys, &merged), segment.seed(id))));
    }
    drop(gathered);
    gatherer.clear();
    BUFFERS.set(buffers);
    built
}

/// Sorts entries of which few are out of place, and drops the repeated.
fn settle(entries: &mut Vec<u32>) {
    let mut from = 0;
    while let Some(step) = entries[from..].windows(2).position(|pair| pair[0] >= pair[1]) {
        from += step;
        match entries[..=from].binary_search(&entries[from + 1]) {
            Ok(_) => _ = entries.remove(from + 1),
            Err(place) => entries[place..from + 2].rotate_right(1),
        }
    }
}

pub(super) fn encode_block(segment: &Segment, common: &[u64], rare: &[u32]) -> Vec<u8> {
    let mut blob = Vec::with_capacity(32 + 8 * common.len() + 3 * rare.len());
    put_varint(&mut blob, common.len() as u64);
    blob.extend(common.iter().flat_map(|key| key.to_le_bytes()));
    put_varint(&mut blob, rare.len() as u64);
    List { length: rare.len(), span: segment.span, payload_bits: segment.short_bits() }
        .put(&mut blob, rare.iter().copied());
    blob
}
