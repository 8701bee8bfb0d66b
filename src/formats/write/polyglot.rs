//! An opening book in Polyglot's format: entries of 16 bytes, big-endian, in the order of their keys.
//! Each is a position's key, a move, a weight of 16 bits, and 32 bits that a book's user may learn in.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::io::{self, BufRead, BufReader, BufWriter, Seek, Write};

use rayon::slice::ParallelSliceMut;

use crate::game::{Game, Outcome};
use crate::rules::Move;

/// The entries that wait in memory, 24 bytes each. More go to temporary files.
pub(super) const MAX_ENTRIES: usize = 1 << 23;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct BookEntry {
    key: u64,
    code: u16,
    games: u32,
    /// Those of the side that played the move.
    half_points: u32,
}

/// The target, the origin, and the promotion from 1 for a knight. As with us, the king castles onto its rook.
fn code(m: Move) -> u16 {
    m.to() as u16 | (m.from() as u16) << 6 | m.promotion().map_or(0, |role| role as u16 - 1) << 12
}

/// Adds the move of a game's first visit to each position. An unfinished game weighs as a draw.
pub(super) fn add_game(entries: &mut Vec<BookEntry>, game: &Game, plies: usize) {
    let first = entries.len();
    for (position, &m) in game.positions().zip(game.mainline().moves()).take(plies) {
        let key = position.polyglot_key();
        // A position can come again only until the next capture or pawn move.
        let mut recent = entries[first..].iter().rev().take(position.halfmoves() as usize);
        if !m.is_null() && !m.is_free_castling() && !m.is_leap() && recent.all(|entry| entry.key != key) {
            let half_points = match game.result() {
                Outcome::Draw | Outcome::Unknown => 1,
                result => 2 * u32::from(result == Outcome::from_winner(Some(position.turn()))),
            };
            entries.push(BookEntry { key, code: code(m), games: 1, half_points });
        }
    }
}

impl BookEntry {
    /// Takes in another entry if it is of the same move.
    fn absorb(&mut self, other: &BookEntry) -> bool {
        let same = (self.key, self.code) == (other.key, other.code);
        if same {
            self.games = self.games.saturating_add(other.games);
            self.half_points = self.half_points.saturating_add(other.half_points);
        }
        same
    }

    fn write_to_run(&self, out: &mut impl Write) -> io::Result<()> {
        let sums = u128::from(self.key) << 64 | u128::from(self.games) << 32 | u128::from(self.half_points);
        out.write_all(&sums.to_le_bytes()).and_then(|()| out.write_all(&self.code.to_le_bytes()))
    }

    fn read_from_run(run: &mut impl BufRead) -> io::Result<Option<BookEntry>> {
        if run.fill_buf()?.is_empty() {
            return Ok(None);
        }
        let (mut sums, mut code) = ([0; 16], [0; 2]);
        run.read_exact(&mut sums).and_then(|()| run.read_exact(&mut code))?;
        let (sums, code) = (u128::from_le_bytes(sums), u16::from_le_bytes(code));
        Ok(Some(BookEntry { key: (sums >> 64) as u64, code, games: (sums >> 32) as u32, half_points: sums as u32 }))
    }
}

/// Sorts entries in bounded memory.
pub(super) struct Book {
    max_entries: usize,
    min_games: u32,
    entries: Vec<BookEntry>,
    /// Each sorted.
    runs: Vec<BufReader<std::fs::File>>,
}

impl Book {
    pub(super) fn new(max_entries: usize, min_games: u32) -> Book {
        Book { max_entries, min_games, entries: Vec::new(), runs: Vec::new() }
    }

    pub(super) fn take(&mut self, entries: Vec<BookEntry>) -> io::Result<()> {
        if self.entries.len() + entries.len() > self.max_entries {
            self.sort();
            if self.entries.len() + entries.len() > self.max_entries / 2 {
                self.spill().map_err(|cause| io::Error::other(format!("a temporary file for the book: {cause}")))?;
            }
        }
        self.entries.extend(entries);
        Ok(())
    }

    fn sort(&mut self) {
        self.entries.par_sort_unstable_by_key(|entry| (entry.key, entry.code));
        self.entries.dedup_by(|later, earlier| earlier.absorb(later));
    }

    fn spill(&mut self) -> io::Result<()> {
        let mut run = BufWriter::new(tempfile::tempfile()?);
        self.entries.drain(..).try_for_each(|entry| entry.write_to_run(&mut run))?;
        let mut file = run.into_inner()?;
        file.rewind()?;
        self.runs.push(BufReader::new(file));
        Ok(())
    }

    pub(super) fn finish(mut self, out: &mut dyn Write) -> io::Result<()> {
        self.sort();
        // The entries in memory are the run after the last file.
        let (count, mut in_memory) = (self.runs.len() + 1, self.entries.into_iter());
        let mut next = |run: usize| {
            let entry = self.runs.get_mut(run).map_or_else(|| Ok(in_memory.next()), BookEntry::read_from_run)?;
            io::Result::Ok(entry.map(|entry| Reverse((entry, run))))
        };
        let mut heads = (0..count).filter_map(|run| next(run).transpose()).collect::<io::Result<BinaryHeap<_>>>()?;
        let (mut moves, mut out) = (Vec::<BookEntry>::new(), BufWriter::new(out));
        while let Some(Reverse((entry, run))) = heads.pop() {
            heads.extend(next(run)?);
            if moves.last().is_some_and(|last| last.key != entry.key) {
                write_position(&mut out, &mut moves, self.min_games)?;
            }
            if !moves.last_mut().is_some_and(|last| last.absorb(&entry)) {
                moves.push(entry);
            }
        }
        write_position(&mut out, &mut moves, self.min_games).and_then(|()| out.flush())
    }
}

/// Writes one position's moves, the heaviest first, and leaves the list empty.
fn write_position(out: &mut impl Write, moves: &mut Vec<BookEntry>, min_games: u32) -> io::Result<()> {
    const HEAVIEST: u64 = u16::MAX as u64;
    // An engine would play any move of the book, so one that only ever lost is left out.
    moves.retain(|entry| entry.games >= min_games && entry.half_points > 0);
    moves.sort_by_key(|entry| Reverse((entry.half_points, entry.games)));
    let scale = moves.first().map_or(0, |first| u64::from(first.half_points)).max(HEAVIEST);
    moves.drain(..).try_for_each(|entry| {
        // Readers take a weight of 0 for a deleted move.
        let weight = (u64::from(entry.half_points) * HEAVIEST / scale).max(1);
        out.write_all(
            &(u128::from(entry.key) << 64 | u128::from(entry.code) << 48 | u128::from(weight) << 32).to_be_bytes(),
        )
    })
}
