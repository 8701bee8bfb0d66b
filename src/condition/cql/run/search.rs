//! The filters that loop: over squares, over positions, and over the ways to match a pattern.

use foldhash::HashSet;

use super::{Run, Value};
use crate::condition::cql::filter::{Filter, Instruction, Kind, Op, Pattern};
use crate::rules::Bitboard;

/// What a fork costs in steps. It is also stored, so this bounds the memory of a search.
const FORK_STEPS: usize = 64;

/// What one `find`, `line` or `path` has learnt of the game.
#[derive(Default)]
pub(super) struct Memo {
    /// For `find`: how many positions match, up to and with each ply.
    counts: Vec<u32>,
    /// The forks that have been tried: the instruction, the ply and the generation of the variables.
    tried: HashSet<(u32, i32, u32)>,
    /// The generation in which all of `tried` is known to lead to no match.
    failed_in: Option<u32>,
    /// For `nestban`: the plies inside a match.
    banned: HashSet<usize>,
}

impl Run<'_> {
    /// `square` and `piece`: the squares for which the body holds, or `None` if the filter fails.
    /// Unless `complete`, it stops at the first.
    pub(super) fn each(&mut self, filter: &Filter, ply: usize, complete: bool) -> Option<Bitboard> {
        let (&Op::Each { variable, follows_piece, all }, [squares, body]) = (&filter.op, &filter.args[..]) else {
            return None;
        };
        let mut found = Bitboard::EMPTY;
        for square in self.set(squares, ply) {
            let value = match follows_piece {
                true => self.game.piece_on(square, ply).map(Value::Piece),
                false => Some(Value::Set(square.into())),
            };
            let Some(value) = value else { continue };
            self.bind(variable, value);
            if self.spend(body.size) && self.holds(body, ply) {
                found.add(square);
                if !complete && !all {
                    break;
                }
            } else if all || self.is_exhausted() {
                return None;
            }
        }
        (all || found.any()).then_some(found)
    }

    /// The ply of the nearest position that matches, or the number of them.
    pub(super) fn find(&mut self, filter: &Filter, ply: usize) -> Option<i64> {
        let (Op::Find { backward, count, memo }, [body]) = (&filter.op, &filter.args[..]) else { return None };
        let (nearest, total) = if body.reads_variables || body.has_effects {
            let (mut nearest, mut total, mut next) = (None, 0, Some(ply));
            while let Some(at) = next.filter(|&at| self.reaches(at) && self.spend(body.size)) {
                if self.holds(body, at) {
                    (nearest, total) = (nearest.or(Some(at)), total + 1);
                }
                let goes_on = count.is_some() || total == 0;
                next = at.checked_add_signed(if *backward { -1 } else { 1 }).filter(|_| goes_on);
            }
            (nearest, total)
        } else {
            self.find_in_counts(body, *memo, ply, *backward)
        };
        match count {
            Some(range) => Some(i64::from(total)).filter(|total| range.contains(total)),
            None => nearest.map(|at| at as i64),
        }
    }

    /// A body that depends on the position alone is run once for each, however often it is searched for.
    fn find_in_counts(&mut self, body: &Filter, memo: usize, ply: usize, backward: bool) -> (Option<usize>, u32) {
        let mut counts = std::mem::take(&mut self.memos[memo].counts);
        while (!backward || counts.len() <= ply) && self.reaches(counts.len()) {
            counts.push(counts.last().unwrap_or(&0) + u32::from(self.holds(body, counts.len())));
        }
        let earlier = ply.checked_sub(1).map_or(0, |before| counts[before]);
        let (total, nth) =
            if backward { (counts[ply], counts[ply]) } else { (counts[counts.len() - 1] - earlier, earlier + 1) };
        let nearest = (total > 0).then(|| counts.partition_point(|&count| count < nth));
        self.memos[memo].counts = counts;
        (nearest, total)
    }

    /// `line` and `path`. Unless `wants_value`, the value may be that of a match that is not the longest.
    #[inline]
    pub(super) fn sequence(&mut self, filter: &Filter, ply: usize, wants_value: bool) -> Option<i64> {
        let Op::Sequence { pattern, memo } = &filter.op else { return None };
        if pattern.nestban && self.memos[*memo].banned.contains(&ply) {
            return None;
        }
        // Nearly every start fails at a test before the first fork, and that needs no bookkeeping.
        let (mut next, mut at) = (0, ply as isize);
        while let Some(&Instruction::Test { step, advances }) = pattern.program.get(next) {
            if !self.passes(&filter.args[step], at) {
                return None;
            }
            (next, at) = (next + 1, at + pattern.stride * isize::from(advances));
        }
        if next < pattern.program.len() {
            let longest = !pattern.first_match && (wants_value || pattern.length.is_some() || filter.has_effects);
            at = self.backtrack(filter, pattern, *memo, (next, at), longest)?;
        }
        let length = (at - ply as isize) / pattern.stride;
        let last_step = if pattern.counts_moves { length } else { (length - 1).max(0) };
        let ply_of = |step: isize| ply.saturating_add_signed(step * pattern.stride);
        if pattern.length.as_ref().is_some_and(|range| !range.contains(&(length as i64))) {
            return None;
        }
        if pattern.nestban {
            self.memos[*memo].banned.extend((1..=last_step).map(ply_of));
        }
        match filter.kind {
            Kind::Position => self.reaches(ply_of(last_step)).then_some(ply_of(last_step) as i64),
            _ => Some(length as i64),
        }
    }

    #[inline(always)]
    fn passes(&mut self, step: &Filter, at: isize) -> bool {
        at >= 0 && self.reaches(at as usize) && self.spend(step.size) && self.holds(step, at as usize)
    }

    /// Runs a pattern from an instruction and a ply. Returns the ply at which its first or longest match ends.
    #[inline(never)]
    fn backtrack(
        &mut self,
        filter: &Filter,
        pattern: &Pattern,
        memo: usize,
        from: (usize, isize),
        longest: bool,
    ) -> Option<isize> {
        let mut tried = std::mem::take(&mut self.memos[memo].tried);
        if self.memos[memo].failed_in != Some(self.generation) {
            tried.clear();
        }
        let notes_before = self.notes.len();
        let (mut pending, mut best, mut best_notes) = (vec![(from, notes_before)], None, Vec::new());
        while let Some(((mut next, mut at), notes)) = pending.pop().filter(|_| longest || best.is_none()) {
            self.notes.truncate(notes);
            loop {
                match pattern.program.get(next) {
                    Some(&Instruction::Test { step, advances }) if self.passes(&filter.args[step], at) => {
                        (next, at) = (next + 1, at + pattern.stride * isize::from(advances));
                    }
                    Some(&Instruction::Fork(offset))
                        if self.spend(FORK_STEPS) && tried.insert((next as u32, at as i32, self.generation)) =>
                    {
                        pending.push(((next + offset, at), self.notes.len()));
                        next += 1;
                    }
                    Some(&Instruction::Back(offset)) => next -= offset,
                    None if best.is_none_or(|best| (at - best) * pattern.stride > 0) => {
                        (best, best_notes) = (Some(at), self.notes[notes_before..].to_vec());
                        break;
                    }
                    _ => break,
                }
            }
        }
        self.notes.truncate(notes_before);
        self.notes.append(&mut best_notes);
        // What failed from this start fails from the next, which keeps a search of the whole game linear.
        self.memos[memo].failed_in = (best.is_none() && !filter.has_effects).then_some(self.generation);
        self.memos[memo].tried = tried;
        best
    }
}
